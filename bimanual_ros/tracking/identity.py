"""Which followed hand carries which id, and which is the right hand: one belief over both questions.

Filters follow pixels, and now and then end up on each other's hand. Such an exchange turns both answers
round, whereas a mistaken side turns only one. So side evidence that changes just after a crossing corrects
the ids, and side evidence that changes in the open corrects only the sides.
"""

import math

from bimanual_ros.tracking.tracks import Side

SIDE_ERROR_RATE = 0.02  # 1/s; bounds the certainty, so that a wrong side never lasts
FRESH_SIDE_ERROR = 0.02  # the chance that the sides are wrong when they are weighed afresh, as hands come or go
DOUBT = 0.01  # the chance of an exchange from which the ids are open to correction
DOUBT_TIME = 0.8  # s for which they stay open
STEADINESS = 0.03  # by which the other answer must exceed one half to replace the one given


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


class Identity:
    def __init__(self) -> None:
        # The first followed hand has id 1 and is right, id 1 and left, id 2 and right, id 2 and left.
        self._belief = [0.5, 0.5, 0.0, 0.0]
        self._doubt_left = 0.0
        self.ids = (1, 2)
        self.sides: tuple[Side, Side] = ("right", "left")

    def wait(self, step: float) -> None:
        self._doubt_left -= step
        if self._doubt_left <= 0:
            right, left = self._belief[0] + self._belief[2], self._belief[1] + self._belief[3]
            self._belief = [right, left, 0.0, 0.0] if self.ids[0] == 1 else [0.0, 0.0, right, left]

    def exchange(self, chance: float) -> None:
        """The two filters may have changed hands."""
        self._mix((3, 2, 1, 0), chance)
        if chance > DOUBT:
            self._doubt_left = DOUBT_TIME

    def weigh_sides(self, first_is_right: float, step: float, afresh: bool) -> None:
        """Take in the evidence of `step` seconds, as log odds."""
        if not first_is_right:
            return
        self._mix((1, 0, 3, 2), FRESH_SIDE_ERROR if afresh else SIDE_ERROR_RATE * step)
        right = probability(first_is_right)
        weighed = [belief * weight for belief, weight in zip(self._belief, (right, 1 - right) * 2, strict=True)]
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
