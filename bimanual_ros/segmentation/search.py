"""Where to pay for the palm network: where the picture changed, zoomed to the size that a hand would have."""

from collections.abc import Sequence

import cv2
import numpy as np

from bimanual_ros.geometry import Array, Box
from bimanual_ros.segmentation.faces import Face
from bimanual_ros.segmentation.networks import PALM_RESOLUTIONS
from bimanual_ros.segmentation.picture import Picture, Window

HAND_IN_WINDOW = 30.0  # px that a hand should measure in the network's input; below 20 it is often missed
SMALLEST_SPAN = 2.8  # hand sizes across a window
CHANGE_MARGIN = 0.8  # hand sizes added to what changed
SMALLEST_CHANGE = 0.03  # hand sizes²
SPECK = np.ones((2, 2), np.uint8)  # thumbnail px; thinner changes are edges that tremble
BODY_SPAN, BODY_DROP = 7.0, 2.6  # face sizes: the side of a window on the body, and its centre below the face
QUARTER_SPAN = 0.56  # of the picture's longest side


class Changes:
    """What has changed since the last search."""

    def __init__(self) -> None:
        self._mask: Array | None = None

    def add(self, changed: Array) -> None:
        self._mask = changed if self._mask is None else cv2.max(self._mask, changed)

    def take(self, picture: Picture, hand_size: float, within: Box | None, ignored: Sequence[Box]) -> Window | None:
        """A window around it, if it is enough to be a hand."""
        scale = picture.thumbnail_scale
        least = SMALLEST_CHANGE * (hand_size / scale) ** 2
        if self._mask is None or cv2.countNonZero(self._mask) < least:
            return None
        mask = cv2.erode(self._mask, SPECK) if least > SPECK.size else self._mask.copy()
        for box in ignored:
            mask[_pixels(box, scale)] = 0
        if within:
            whole, mask = mask, np.zeros_like(mask)
            mask[_pixels(within, scale)] = whole[_pixels(within, scale)]
        if cv2.countNonZero(mask) < least / 2:
            return None
        self._mask = None
        left, top, width, height = (scale * side for side in cv2.boundingRect(mask))
        side = max(max(width, height) + CHANGE_MARGIN * hand_size, SMALLEST_SPAN * hand_size)
        return picture.fitted(left + width / 2, top + height / 2, side)


def survey(picture: Picture, face: Face | None) -> list[Window]:
    """Windows for the hands that are already there, and still, when a scene begins."""
    if face is None:
        side = QUARTER_SPAN * picture.whole.side
        corners = [picture.fitted(x, y, side) for y in (picture.height, 0) for x in (0, picture.width)]
        return [picture.whole, *(dict.fromkeys(corners))]
    body = picture.fitted(face.x, face.y + BODY_DROP * face.size, BODY_SPAN * face.size)
    before_face = picture.fitted(face.x, face.y, SMALLEST_SPAN * face.size)  # skin on skin takes a close look
    return list(dict.fromkeys([body, before_face, picture.whole]))


def resolution_for(window: Window, hand_size: float) -> int:
    wanted = HAND_IN_WINDOW * window.side / hand_size
    return min(PALM_RESOLUTIONS, key=lambda resolution: abs(resolution - wanted))


def _pixels(box: Box, scale: float) -> tuple[slice, slice]:
    left, top, right, bottom = (max(round(side / scale), 0) for side in box)
    return slice(top, bottom), slice(left, right)
