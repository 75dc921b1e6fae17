"""What one frame says about which hand is the right one."""

import math
from collections.abc import Sequence

from bimanual_ros.geometry import Box
from bimanual_ros.records.detections import View
from bimanual_ros.tracking.hand import FollowedHand
from bimanual_ros.tracking.rectangle import offset

NETWORK_TIME = 0.3  # s for which the network must hold an opinion for it to count once more
NEW_MEASUREMENT = 0.25  # weight that each new measurement of the hand adds
NETWORK_GUESS = 1.0  # log odds up to which its opinion is no better than chance
NETWORK_LIMIT = 3.0  # log odds that one opinion counts at most; the network is sometimes sure and wrong
PLACE_TIME = 1.0  # s between two looks at the hands' places that count as independent
PLACE_ODDS = 3.0  # log odds that a hand well to one side of the face, or of the other hand, belongs there
FACELESS_PLACE_ODDS = 1.5  # the same with no face in view, when the person may not be facing the camera
PICTURE_ODDS = 0.7  # the same for a single hand, with only the picture's middle to go by


def first_is_right(hands: Sequence[FollowedHand | None], view: View, step: float, afresh: bool) -> float:
    """Log odds. With `afresh` the evidence counts in full; otherwise only `step` seconds' worth of it."""
    visible = [(sign, hand) for sign, hand in zip((1, -1), hands, strict=True) if hand and hand.state == "visible"]
    if not visible:
        return 0.0
    network = 0.0
    for sign, hand in visible:
        weight = 1 if afresh else min(step / NETWORK_TIME + NEW_MEASUREMENT * hand.detection.measured, 1)
        network += sign * weight * _trusted(hand.detection.right_evidence)
    sign, hand = visible[0]
    if len(visible) == 2:
        reference, odds = visible[1][1].box, PLACE_ODDS if view.face else FACELESS_PLACE_ODDS
    else:
        reference, odds = (view.face, PLACE_ODDS) if view.face else ((0, 0, view.width, view.height), PICTURE_ODDS)
    place = sign * odds * _to_own_right(hand, reference, view)
    return network + place * (1 if afresh else min(step / PLACE_TIME, 1))


def _trusted(opinion: float) -> float:
    return math.copysign(min(max(abs(opinion) - NETWORK_GUESS, 0), NETWORK_LIMIT), opinion)


def _to_own_right(hand: FollowedHand, reference: Box, view: View) -> float:
    """-1 to 1. The right of a person who faces the camera is the picture's left."""
    x, y = offset(hand.box, reference)
    return math.tanh((view.upright[0, 0] * x + view.upright[0, 1] * y) / hand.size)
