"""The thesis's detector: hands are the bright blobs before a dark background."""

from bimanual_ros.detection.blobs.masks import as_hand, borders_above, split_level, two_largest
from bimanual_ros.geometry import Array
from bimanual_ros.records.detections import HandDetection

LEAST_CONTRAST = 40.0  # grey levels between hands and background; an empty room has less
LARGEST_SHARE = 0.6  # of the picture; a brighter area than that is a lit wall
HISTOGRAM_STRIDE = 8  # rows


class ThresholdDetector:
    """`level` is the grey level above which a pixel is a hand; 0 finds it anew in each frame."""

    def __init__(self, level: int = 0) -> None:
        self._level = level

    def detect(self, grey: Array) -> list[HandDetection]:
        level = float(self._level)
        if not level:
            level, contrast = split_level(grey[::HISTOGRAM_STRIDE])
            if contrast < LEAST_CONTRAST:
                return []
        blobs = [blob for blob in borders_above(grey, level) if blob[0] <= LARGEST_SHARE * grey.size]
        return [as_hand(border) for border in two_largest(blobs)]
