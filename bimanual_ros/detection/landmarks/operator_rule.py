"""Whose hands are followed.

The operator is at first the nearest person inside the region: the one with the largest face. A nearer person takes over
by raising a hand. Anyone else can do so once the operator's hands have been idle or out of sight for a second. What
never moves, such as a poster, yields to what does.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bimanual_ros.detection.landmarks.faces import Face
from bimanual_ros.detection.picture import Picture

HANDOVER_TIME = 1.0  # s
NEARER = 1.1  # ratio of two faces' sizes; one face's size varies less between measurements
SHOULDER = 1.5  # face sizes sideways; further out, nobody holds up a hand without having moved it there
CHEST = 1.8  # face sizes below the face's centre
REACH = 6.0  # face sizes from the chest
OWN_SIDE = 2.0  # face sizes sideways; a hand further out may be a neighbour's
HAND_IN_FACES = (0.45, 3.0)  # a hand that is held out to the camera looks large
SIZE_WEIGHT = 2.0  # face sizes of distance that count as much as a hand e times too large or small
CLEARLY_NEARER = 1.5  # face sizes by which another person must be nearer to claim a followed hand
WAIST, RIBS = 4.0, 2.8  # face sizes below the face: a hand is idle below the first, or hanging below the second
HANGING = math.radians(135)  # from fingers up
ARM_SPAN = 10.0  # hand sizes between one person's hands, at most
PAIR_SIZE_RATIO = 2.2  # between the sizes of one person's hands, at most
CERTAIN_SIDE = 3.5  # log odds; two hands that are this surely of one side belong to two people
BESIDE = 1.5  # hand sizes within which touching hands mislead the network about their sides


@dataclass(frozen=True, slots=True)
class Hand:
    """As much of a hand as the rule needs."""

    x: float  # px
    y: float
    size: float  # px
    angle: float  # rad from fingers up
    right_evidence: float = 0.0
    lively: bool = True  # it has been seen to move
    frozen: bool = False  # it is stiller now than anyone can hold a hand


class Operator:
    def __init__(self, region: tuple[float, ...]) -> None:
        self.region = region
        self.face: Face | None = None  # none while the camera sees only hands
        self._raised = -math.inf  # s: when the operator last had a hand up
        self._commanded = -math.inf  # s: the same, of a lively hand

    def review(self, hands: Sequence[Hand], faces: Sequence[Face], picture: Picture) -> list[bool]:
        """Bring the choice up to date, and say which of the followed hands are still the operator's."""
        if self.face not in faces or (self.face and not self._inside(self.face, picture)):
            self.face = None
        if self.face is None and hands:
            self.face = owner(hands[0], faces)
        elif not hands and self.is_free(picture.time):
            present = (face for face in faces if self._inside(face, picture))
            self.face = max(present, key=lambda face: (_is_lively(face, picture), face.size), default=None)
        if not any(self._inside(place, picture) for place in ([self.face] if self.face else hands)):
            self.face = None
            return [False] * len(hands)
        kept = [self._still_owns(hand, faces) and not self._is_scenery(hand, picture) for hand in hands]
        if self.face is None and len(hands) == 2 and not could_pair(*hands):
            kept[1] = False
        raised = [hand for hand, keep in zip(hands, kept, strict=True) if keep and not is_idle(hand, self.face)]
        if raised:
            self._raised = picture.time
        if any(hand.lively and not hand.frozen for hand in raised):
            self._commanded = picture.time
        return kept

    def is_free(self, time: float) -> bool:
        return time - self._commanded >= HANDOVER_TIME

    def rivals(self, faces: Sequence[Face], picture: Picture) -> list[Face]:
        """Those who take over as soon as they raise a hand."""
        return [face for face in faces if _is_nearer(face, self.face) and self._inside(face, picture)]

    def hand_over(self, face: Face | None) -> None:
        self.face, self._raised, self._commanded = face, -math.inf, -math.inf

    def owns(self, hand: Hand, others: Sequence[Hand], faces: Sequence[Face], picture: Picture) -> bool:
        """Whether a new hand is the operator's, who already has the `others`."""
        if owner(hand, faces) is not self.face or not all(could_pair(hand, other) for other in others):
            return False
        return not self._is_scenery(hand, picture) and (bool(self.face or others) or self._inside(hand, picture))

    def yields_to(self, hand: Hand, faces: Sequence[Face], picture: Picture) -> bool:
        face = owner(hand, faces)
        if is_idle(hand, face) or not self._inside(face or hand, picture):
            return False
        if hand.lively:
            return self.is_free(picture.time) or _is_nearer(face, self.face)
        outranked = _is_lively(self.face, picture) or _is_nearer(self.face, face)
        return picture.time - self._raised >= HANDOVER_TIME and not outranked

    def _is_scenery(self, hand: Hand, picture: Picture) -> bool:
        """Whether it hangs beside a person who moves, and has never moved itself."""
        if hand.lively or not self.face or is_idle(hand, self.face):
            return False
        return _is_lively(self.face, picture) and abs(hand.x - self.face.x) > SHOULDER * self.face.size

    def _still_owns(self, hand: Hand, faces: Sequence[Face]) -> bool:
        nearest = owner(hand, faces)
        if nearest is None or nearest is self.face:
            return True
        return self.face is not None and _distance(hand, self.face) - _distance(hand, nearest) < CLEARLY_NEARER

    def _inside(self, place: Face | Hand, picture: Picture) -> bool:
        left, top, right, bottom = self.region
        # A hand's centre may be beyond the picture's edge.
        x, y = min(max(place.x / picture.width, 0), 1), min(max(place.y / picture.height, 0), 1)
        return left <= x <= right and top <= y <= bottom


def owner(hand: Hand, faces: Sequence[Face]) -> Face | None:
    least, most = HAND_IN_FACES
    able = (face for face in faces if least < hand.size / face.size < most and _from_chest(hand, face) < REACH)
    return min(able, key=lambda face: _distance(hand, face), default=None)


def is_idle(hand: Hand, face: Face | None) -> bool:
    hanging = abs(hand.angle) > HANGING
    return hanging if face is None else (hand.y - face.y) / face.size > (RIBS if hanging else WAIST)


def could_pair(first: Hand, second: Hand) -> bool:
    """One person's hands are within an arm span, of about one size, and not both right or both left."""
    smaller, larger = sorted((first.size, second.size))
    apart = math.hypot(first.x - second.x, first.y - second.y) / larger
    weaker, stronger = sorted((first.right_evidence, second.right_evidence))
    same_side = weaker > CERTAIN_SIDE or stronger < -CERTAIN_SIDE
    return apart < BESIDE or (apart < ARM_SPAN and larger < PAIR_SIZE_RATIO * smaller and not same_side)


def _is_nearer(face: Face | None, other: Face | None) -> bool:
    return face is not None and other is not None and face.size > NEARER * other.size


def _is_lively(face: Face | None, picture: Picture) -> bool:
    return face is not None and picture.time < face.lively_until


def _from_chest(hand: Hand, face: Face) -> float:
    return math.hypot(hand.x - face.x, hand.y - face.y - CHEST * face.size) / face.size


def _distance(hand: Hand, face: Face) -> float:
    """Arms hang and rise a long way, so it is mostly the distance sideways that tells two neighbours apart."""
    sideways = abs(hand.x - face.x) / face.size
    return sideways + _from_chest(hand, face) / 4 + SIZE_WEIGHT * abs(math.log(hand.size / face.size))
