"""Where the picture changed since it was last searched."""

from collections.abc import Sequence

import cv2
import numpy as np

from bimanual_ros.detection.landmarks.faces import Face
from bimanual_ros.detection.picture import Picture, square
from bimanual_ros.geometry import Array, Box

SMALLEST_CHANGE = 0.02  # hand sizes²
SPECK = np.ones((2, 2), np.uint8)  # thumbnail px; thinner changes are edges that tremble
CHEEKS = 0.25  # face sizes around the centre, from which the skin's colour is taken
DARKEST_SKIN = 0.4  # of the face's brightness
PALEST_SKIN = 0.35  # of the face's redness
REDNESS_NOISE = 3.0  # levels
NEUTRAL = 128.0  # the redness of grey


class Changes:
    def __init__(self) -> None:
        self._mask: Array | None = None

    def add(self, changed: Array) -> None:
        self._mask = changed if self._mask is None else cv2.max(self._mask, changed)

    def take(
        self, picture: Picture, hand_size: float, within: Box | None, ignored: Sequence[Box], like: Face | None = None
    ) -> Box | None:
        """Forget the changes, and return their box if they are large enough to be a hand.

        With `like`, only changes that have the colour of that face count.
        """
        scale = picture.thumbnail_scale
        least = SMALLEST_CHANGE * (hand_size / scale) ** 2
        mask, self._mask = self._mask, None
        if mask is None or cv2.countNonZero(mask) < least:
            return None
        allowed = np.full_like(mask, 0 if within else 255)
        if within:
            allowed[picture.thumbnail_part(within)] = 255
        for box in ignored:
            allowed[picture.thumbnail_part(box)] = 0
        mask = cv2.bitwise_and(mask, cv2.bitwise_and(allowed, _could_be_skin(picture, like)) if like else allowed)
        if least > SPECK.size / 2:
            mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, SPECK)
        if cv2.countNonZero(mask) < least:
            return None
        left, top, width, height = (scale * side for side in cv2.boundingRect(mask))
        return left, top, left + width, top + height


def has_changed(box: Box, changed: Array, picture: Picture) -> bool:
    return bool(changed[picture.thumbnail_part(box)].any())


def _could_be_skin(picture: Picture, face: Face) -> Array:
    """Lenient: it only spares the search sleeves and walls. In a grey picture it goes by brightness alone."""
    colours = cv2.cvtColor(picture.thumbnail, cv2.COLOR_BGR2YCrCb)
    cheeks = colours[picture.thumbnail_part(square(face.x, face.y, CHEEKS * face.size))]
    brightness, redness = cv2.mean(cheeks)[:2] if cheeks.size else (0.0, 0.0)
    palest = redness - max((1 - PALEST_SKIN) * abs(redness - NEUTRAL), REDNESS_NOISE)
    return cv2.inRange(colours, np.array([DARKEST_SKIN * brightness, palest, 0]), np.full(3, 255.0))
