"""The networks at work on windows of the present picture."""

import cv2

from bimanual_ros.detection.landmarks.exposure import Exposure
from bimanual_ros.detection.landmarks.networks.inference import LANDMARK_RESOLUTION, Find, Networks
from bimanual_ros.detection.landmarks.sightings import Sighting, paint_over
from bimanual_ros.detection.picture import Picture, Window
from bimanual_ros.geometry import Array

LEAST_PALM = 0.28  # low, since the landmark network has the last word
LEAST_FACE = 0.6


class Sight:
    """`hiding` are the landmarks of a hand that the network is not to see."""

    def __init__(self, networks: Networks, picture: Picture, exposure: Exposure) -> None:
        self._networks, self.picture, self._exposure = networks, picture, exposure

    def palms(self, window: Window, resolution: int, hiding: Array | None = None) -> list[Find]:
        return self._networks.palms.find(self._pixels(window, resolution, hiding), window, LEAST_PALM)

    def faces(self, window: Window, resolution: int) -> list[Find]:
        return self._networks.faces.find(self._pixels(window, resolution), window, LEAST_FACE)

    def hand(self, window: Window, careful: bool, hiding: Array | None = None) -> Sighting:
        """`careful` pays for the larger network."""
        network = self._networks.full_landmarks if careful else self._networks.lite_landmarks
        return network.sight(self._pixels(window, LANDMARK_RESOLUTION, hiding), window)

    def _pixels(self, window: Window, resolution: int, hiding: Array | None = None) -> Array:
        pixels = self._exposure.corrected(self.picture.cut(window, resolution))
        if hiding is not None:
            into_window = cv2.invertAffineTransform(window.placement(resolution))
            paint_over(pixels, cv2.transform(hiding[None], into_window)[0])
        return pixels
