"""What one frame says about which hand is the right one."""

import math
from collections.abc import Sequence

from bimanual_ros.geometry import Box
from bimanual_ros.segmentation.detections import View
from bimanual_ros.tracking.hand import FollowedHand
from bimanual_ros.tracking.rectangle import offset

NETWORK_TIME = 0.1  # s between two opinions of the network that count as independent
NETWORK_LIMIT = 3.0  # log odds; it is sometimes sure and wrong
PLACE_TIME = 1.0  # s between two looks at the hands' places that count as independent
PAIR_PLACE = 1.5  # log odds that hands well apart are not crossed
LONE_PLACE = 1.0  # log odds that a single hand is on its own side of the body


def first_is_right(hands: Sequence[FollowedHand | None], fresh: Sequence[bool], view: View, step: float) -> float:
    """Log odds. A hand that is `fresh` was not in sight before, so all that is seen of it is news."""
    visible = [
        (sign, hand, new)
        for sign, hand, new in zip((1, -1), hands, fresh, strict=True)
        if hand and hand.state == "visible"
    ]
    if not visible:
        return 0.0
    network = 0.0
    for sign, hand, new in visible:
        opinion = max(-NETWORK_LIMIT, min(hand.detection.right_evidence, NETWORK_LIMIT))
        network += sign * opinion * (1 if new else min(step / NETWORK_TIME, 1))
    sign, hand, _ = visible[0]
    if len(visible) == 2:
        place = PAIR_PLACE * _to_own_right(hand, visible[1][1].box, view)
    else:
        place = sign * LONE_PLACE * _to_own_right(hand, view.face or (0, 0, view.width, view.height), view)
    return network + place * (1 if any(fresh) else min(step / PLACE_TIME, 1))


def _to_own_right(hand: FollowedHand, reference: Box, view: View) -> float:
    """-1 to 1. The right of a person who faces the camera is the picture's left."""
    x, y = offset(hand.box, reference)
    return math.tanh((view.upright[0, 0] * x + view.upright[0, 1] * y) / hand.size)
