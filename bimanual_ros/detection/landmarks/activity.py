"""What has just moved. It tells a hand from the picture of one."""

from collections import deque

import numpy as np

from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array, Box

MEMORY = 0.5  # s; a hand is found within this time of coming to rest
MOVING_SHARE = 0.15  # of a box; under a shaking camera the edges of a still thing cover less


class Activity:
    def __init__(self) -> None:
        self._changes: deque[tuple[float, Array]] = deque()  # a time and a mask for each frame

    def add(self, changed: Array, picture: Picture) -> None:
        self._picture = picture
        self._changes.append((picture.time, changed))
        while self._changes[0][0] < picture.time - MEMORY:
            self._changes.popleft()

    def fills(self, box: Box, share: float = MOVING_SHARE) -> bool:
        part = self._picture.thumbnail_part(box)
        changed = np.maximum.reduce([mask[part] for _, mask in self._changes])
        return bool(np.count_nonzero(changed) > share * changed.size)
