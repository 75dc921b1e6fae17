"""What has just moved. It tells a hand from the picture of one."""

import cv2

from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array, Box

MEMORY = 0.5  # s; a hand is found within this time of coming to rest
MOVING_SHARE = 0.15  # of a box; under a shaking camera the edges of a still thing cover less


class Activity:
    def __init__(self) -> None:
        self._recent: Array | None = None  # 255 at a change, fading to 0
        self._time = 0.0  # s

    def add(self, changed: Array, picture: Picture) -> None:
        faded, self._time, self._picture = 255 * (picture.time - self._time) / MEMORY, picture.time, picture
        self._recent = changed if self._recent is None else cv2.max(cv2.subtract(self._recent, faded), changed)

    def fills(self, box: Box, share: float = MOVING_SHARE) -> bool:
        if self._recent is None:
            return False
        part = self._recent[self._picture.thumbnail_part(box)]
        return part.size > 0 and cv2.countNonZero(part) > share * part.size
