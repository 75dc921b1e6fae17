"""The networks at work on windows of the present picture."""

import cv2

from bimanual_ros.geometry import Array
from bimanual_ros.segmentation.exposure import Exposure
from bimanual_ros.segmentation.landmarks import Sighting, paint_over
from bimanual_ros.segmentation.networks import LANDMARK_RESOLUTION, Find, Networks
from bimanual_ros.segmentation.picture import Picture, Window

LEAST_PALM = 0.28
LEAST_FACE = 0.6


class Sight:
    def __init__(self, networks: Networks, picture: Picture, exposure: Exposure) -> None:
        self._networks, self.picture, self._exposure = networks, picture, exposure

    def palms(self, window: Window, resolution: int) -> list[Find]:
        return self._networks.palms.find(self._pixels(window, resolution), window, LEAST_PALM)

    def faces(self, window: Window, resolution: int) -> list[Find]:
        return self._networks.faces.find(self._pixels(window, resolution), window, LEAST_FACE)

    def hand(self, window: Window, careful: bool, hiding: Array | None = None) -> Sighting:
        """`careful` pays for the larger network. `hiding` are the landmarks of a hand that it is not to see."""
        pixels = self._pixels(window, LANDMARK_RESOLUTION)
        if hiding is not None:
            into_window = cv2.invertAffineTransform(window.placement(LANDMARK_RESOLUTION))
            paint_over(pixels, cv2.transform(hiding[None], into_window)[0])
        network = self._networks.full_landmarks if careful else self._networks.lite_landmarks
        return network.sight(pixels, window)

    def _pixels(self, window: Window, resolution: int) -> Array:
        return self._exposure.corrected(self.picture.cut(window, resolution))
