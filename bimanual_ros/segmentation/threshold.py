"""The thesis's detector: hands are the bright blobs before a dark background."""

import cv2

from bimanual_ros.geometry import Array
from bimanual_ros.segmentation.blobs import as_hand, largest_borders, split_level, working_picture
from bimanual_ros.segmentation.detections import HandDetection

LEAST_CONTRAST = 40.0  # grey levels between hands and background; an empty room has less
HISTOGRAM_SIDE = 160  # px; enough pixels to choose a level from


class ThresholdDetector:
    """`level` is the grey level above which a pixel is a hand; 0 finds it anew in each frame."""

    def __init__(self, level: int = 0) -> None:
        self._level = level

    def detect(self, image: Array, time: float) -> list[HandDetection]:
        picture, stride = working_picture(image)
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        level = float(self._level)
        if not level:
            sample, _ = working_picture(grey, HISTOGRAM_SIDE)
            level, contrast = split_level(cv2.calcHist([sample], [0], None, [256], [0, 256]).ravel())
            if contrast < LEAST_CONTRAST:
                return []
        _, mask = cv2.threshold(grey, level, 255, cv2.THRESH_BINARY)
        return [as_hand(border, stride) for border in largest_borders(mask)]
