"""Which followed hand carries which id, and which is the right hand: one belief over both questions.

Filters follow pixels, and now and then end up on each other's hand. Such an exchange turns both answers
round, whereas a mistaken side turns only one. So side evidence that changes just after a crossing corrects
the ids, and side evidence that changes in the open corrects only the sides.
"""

import math

from bimanual_ros.records.tracks import Side

SIDE_ERROR_RATE = 0.02  # 1/s; bounds the certainty, so that a wrong side never lasts
DOUBT_TIME = 0.8  # s in which doubt about the reported ids falls to 1/e, so that old ids never flip
STEADINESS = 0.03  # hysteresis: an answer changes only when its probability exceeds one half by this much


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


class Identity:
    def __init__(self) -> None:
        # The first followed hand has id 1 and is right, id 1 and left, id 2 and right, id 2 and left.
        self._belief = [0.5, 0.5, 0.0, 0.0]
        self.ids = (1, 2)
        self.sides: tuple[Side, Side] = ("right", "left")

    def wait(self, step: float) -> None:
        given, other = (0, 2) if self.ids[0] == 1 else (2, 0)
        share = -math.expm1(-step / DOUBT_TIME)
        for side in (0, 1):
            moved = share * self._belief[other + side]
            self._belief[given + side] += moved
            self._belief[other + side] -= moved

    def exchange(self, chance: float) -> None:
        """The two filters may have changed hands."""
        self._mix((3, 2, 1, 0), chance)

    def weigh_sides(self, first_is_right: float, step: float) -> None:
        """Take in the evidence of `step` seconds, as log odds."""
        if not first_is_right:
            return
        self._mix((1, 0, 3, 2), SIDE_ERROR_RATE * step)
        right = probability(first_is_right)
        self._weigh((right, 1 - right, right, 1 - right))

    def weigh_ids(self, ids: tuple[int, int], log_odds: float) -> None:
        """Take in evidence that the followed hands carry these ids."""
        has_id_one = probability(log_odds if ids[0] == 1 else -log_odds)
        self._weigh((has_id_one, has_id_one, 1 - has_id_one, 1 - has_id_one))

    def _weigh(self, likelihoods: tuple[float, ...]) -> None:
        weighed = [belief * likelihood for belief, likelihood in zip(self._belief, likelihoods, strict=True)]
        total = sum(weighed)
        self._belief = [belief / total for belief in weighed]

    def decide(self) -> None:
        has_id_one, is_right = self._belief[0] + self._belief[1], self._belief[0] + self._belief[2]
        if abs(has_id_one - 0.5) > STEADINESS:
            self.ids = (1, 2) if has_id_one > 0.5 else (2, 1)
        if abs(is_right - 0.5) > STEADINESS:
            self.sides = ("right", "left") if is_right > 0.5 else ("left", "right")

    def _mix(self, partners: tuple[int, ...], chance: float) -> None:
        old = self._belief
        self._belief = [own + chance * (old[partner] - own) for own, partner in zip(old, partners, strict=True)]
