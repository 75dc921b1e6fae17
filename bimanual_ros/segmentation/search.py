"""Where and when to pay for the palm network: where the picture changed, zoomed to the size a hand would have."""

import math
from collections.abc import Sequence

import cv2

from bimanual_ros.geometry import Array, Box
from bimanual_ros.segmentation.networks import PALM_RESOLUTIONS
from bimanual_ros.segmentation.picture import Picture, Window

HAND_IN_WINDOW = 28.0  # px that a hand should measure in the network's input; below 20 it is often missed
SMALLEST_SPAN = 2.6  # hand sizes across a window
CHANGE_MARGIN = 1.0  # hand sizes added around what changed
SMALLEST_CHANGE = 0.04  # hand sizes², of the mask
UNKNOWN_HAND = 0.08  # of the picture's longest side: the size assumed until a face or a hand has been seen


class PalmSearch:
    def __init__(self) -> None:
        self._unsearched: Array | None = None
        self.searched = -math.inf  # s

    def note(self, changed: Array) -> None:
        self._unsearched = changed.copy() if self._unsearched is None else cv2.max(self._unsearched, changed)

    def window(self, picture: Picture, hand_size: float, explained: Sequence[Box]) -> Window | None:
        """Around all that changed since the last search, outside the `explained` boxes."""
        mask, scale = self._unsearched, picture.thumbnail_scale
        if mask is None:
            return None
        for box in explained:
            left, top, right, bottom = (max(round(side / scale), 0) for side in box)
            mask[top:bottom, left:right] = 0
        if cv2.countNonZero(mask) * scale**2 < SMALLEST_CHANGE * hand_size**2:
            return None
        left, top, width, height = (scale * side for side in cv2.boundingRect(mask))
        self._unsearched, self.searched = None, picture.time
        side = max(max(width, height) + CHANGE_MARGIN * hand_size, SMALLEST_SPAN * hand_size)
        return picture.fitted(left + width / 2, top + height / 2, side)


def resolution_for(window: Window, hand_size: float) -> int:
    wanted = HAND_IN_WINDOW * window.side / hand_size
    return min(PALM_RESOLUTIONS, key=lambda resolution: abs(resolution - wanted))
