"""Where the picture changed since it was last searched."""

import functools
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from bimanual_ros.detection.landmarks.faces import Face
from bimanual_ros.detection.picture import Picture, square
from bimanual_ros.geometry import Array, Box

SMALLEST_CHANGE = 0.02  # hand sizes²
SPECK = np.ones((2, 2), np.uint8)  # thumbnail px; thinner changes are edges that tremble
RIM = np.ones((5, 5), np.uint8)  # thumbnail px around a searched change, in which its edges go on trembling
SEARCHED_TIME, FACELESS_SEARCHED_TIME = 0.6, 0.3  # s for which a search in vain answers for its place
FRESH_SHARE, FACELESS_FRESH_SHARE = 0.2, 0.4  # of a change, which must be in new places
FRESH_AREA = 0.1  # hand sizes², the same; half a hand covers more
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
        mask = self._take_mask(picture, hand_size, within, ignored, like)
        return None if mask is None else _box_of(mask, picture)

    def _take_mask(
        self, picture: Picture, hand_size: float, within: Box | None, ignored: Sequence[Box], like: Face | None
    ) -> Array | None:
        least = SMALLEST_CHANGE * _hand_area(hand_size, picture)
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
        return None if cv2.countNonZero(mask) < least else mask


class FreshChanges(Changes):
    """A body sways and an arm swings in one place. A hand that rises keeps entering new ones."""

    def __init__(self) -> None:
        super().__init__()
        self._searched: deque[tuple[float, Array]] = deque()  # when, and which change
        self._unsettled: Box | None = None

    def take(
        self, picture: Picture, hand_size: float, within: Box | None, ignored: Sequence[Box], like: Face | None = None
    ) -> Box | None:
        """The change, unless most of it was just searched. Once it stops, the same place again: it is now sharp."""
        mask = self._take_mask(picture, hand_size, within, ignored, like)
        if mask is None:
            settled, self._unsettled = self._unsettled, None
            return settled
        memory = SEARCHED_TIME if like else FACELESS_SEARCHED_TIME
        while self._searched and self._searched[0][0] < picture.time - memory:
            self._searched.popleft()
        fresh = functools.reduce(cv2.subtract, (searched for _, searched in self._searched), mask)
        self._unsettled = box = _box_of(mask, picture)
        # With no face, the hand may be much smaller than assumed.
        area, share = (FRESH_AREA, FRESH_SHARE) if like else (SMALLEST_CHANGE, FACELESS_FRESH_SHARE)
        if cv2.countNonZero(fresh) < max(area * _hand_area(hand_size, picture), share * cv2.countNonZero(mask)):
            return None
        self._searched.append((picture.time, cv2.dilate(mask, RIM)))
        return box

    def look_again(self) -> None:
        """Let change count again where it was just searched."""
        self._searched.clear()


def _hand_area(hand_size: float, picture: Picture) -> float:
    """A hand size squared, in the thumbnail's pixels."""
    return (hand_size / picture.thumbnail_scale) ** 2


def _box_of(mask: Array, picture: Picture) -> Box:
    left, top, width, height = (picture.thumbnail_scale * side for side in cv2.boundingRect(mask))
    return left, top, left + width, top + height


def _could_be_skin(picture: Picture, face: Face) -> Array:
    """Lenient: it only spares the search sleeves and walls. In a grey picture it goes by brightness alone."""
    colours = cv2.cvtColor(picture.thumbnail, cv2.COLOR_BGR2YCrCb)
    cheeks = colours[picture.thumbnail_part(square(face.x, face.y, CHEEKS * face.size))]
    brightness, redness = cv2.mean(cheeks)[:2] if cheeks.size else (0.0, 0.0)
    palest = redness - max((1 - PALEST_SKIN) * abs(redness - NEUTRAL), REDNESS_NOISE)
    return cv2.inRange(colours, np.array([DARKEST_SKIN * brightness, palest, 0]), np.full(3, 255.0))
