"""Which detection continues which followed hand."""

import math
from collections.abc import Sequence

from bimanual_ros.records.detections import HandDetection
from bimanual_ros.tracking.blob_occlusion.cues import SIMILAR_SHAPE
from bimanual_ros.tracking.hand import CLEAR_SIDE, FollowedHand
from bimanual_ros.tracking.identity import probability
from bimanual_ros.tracking.rectangle import offset
from bimanual_ros.tracking.silhouettes import is_blob, unlikeness

SPREAD = 0.2  # hand sizes between a prediction and its detection
DRIFT = 4.0  # hand sizes/s by which the spread grows while the hand is unseen
WIDEST_SPREAD = 2.0  # hand sizes
SAME_TRACKLET = 5.0  # log odds that a detection of the same tracklet is the same hand
SUREST_WITHOUT_TRACKLET = 2.0  # log odds; when the networks have lost every hand, much may have happened
ANYWHERE = -3.0  # log likelihood of a hand that comes into view at no particular place
JUMPED = -4.0  # log likelihood of a hand that was in view elsewhere a frame ago
TWIN_GAP = 0.5  # hand sizes within which two detections may be of one hand
CLOSE_CALL = 12.0  # log odds below which shapes are compared too: fast hands can bounce between two frames
SHAPE_WEIGHT = 6.0  # log odds for an unchanged silhouette

Pairing = tuple[HandDetection | None, HandDetection | None]


def associate(
    hands: Sequence[FollowedHand | None], detections: Sequence[HandDetection], time: float
) -> tuple[Pairing, float]:
    """The likelier way to share out the detections, and the chance that the other way is right."""
    first, second, *_ = *detections, None, None
    straight = _fit(hands[0], first, time) + _fit(hands[1], second, time)
    crossed = _fit(hands[0], second, time) + _fit(hands[1], first, time)
    if first and second and hands[0] and hands[1] and is_blob(first) and abs(straight - crossed) < CLOSE_CALL:
        straight += _likeness(hands[0], first) + _likeness(hands[1], second)
        crossed += _likeness(hands[0], second) + _likeness(hands[1], first)
    pairing = (first, second) if straight >= crossed else (second, first)
    if not (detections and any(hands)):
        return pairing, 0.0
    margin = abs(straight - crossed)
    if detections[0].trail and not any(hand.continues_as(each) for hand in hands if hand for each in detections):
        margin = min(margin, SUREST_WITHOUT_TRACKLET)
    return pairing, probability(-margin)


def without_twin(detections: Sequence[HandDetection]) -> Sequence[HandDetection]:
    """Two boxes on one spot, where no hands were about to meet, are one hand unless one is right and one left."""
    if len(detections) != 2 or is_blob(detections[0]):
        return detections
    worse, better = sorted(detections, key=lambda each: each.score)
    least, most = sorted(each.right_evidence for each in detections)
    if math.hypot(*offset(worse.box, better.box)) > TWIN_GAP * better.size or min(most, -least) > CLEAR_SIDE:
        return detections
    return [better]


def without_stray(pairing: Pairing) -> Pairing:
    """Where hands meet, flow drifts off a hand that the network no longer sees: it is behind the other."""
    first, second = pairing
    if first and second and first.missed != second.missed:
        return (None, second) if first.missed else (first, None)
    return pairing


def _fit(hand: FollowedHand | None, detection: HandDetection | None, time: float) -> float:
    if detection is None:
        return 0.0
    if hand is None:
        return ANYWHERE
    variance = min(SPREAD + DRIFT * (time - hand.seen), WIDEST_SPREAD) ** 2
    x, y = offset(hand.box, detection.box)
    nearness = -4 * math.log1p((x * x + y * y) / (6 * variance * hand.size**2)) - math.log(variance)  # Student's t
    floor = JUMPED if hand.state == "visible" else ANYWHERE
    return max(nearness, floor) + SAME_TRACKLET * hand.continues_as(detection)


def _likeness(hand: FollowedHand, blob: HandDetection) -> float:
    return SHAPE_WEIGHT * max(1 - unlikeness(hand.detection, blob) / SIMILAR_SHAPE, 0)
