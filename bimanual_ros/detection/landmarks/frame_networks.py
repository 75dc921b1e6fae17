"""Run the networks on windows of one picture."""

import cv2

from bimanual_ros.detection.landmarks.exposure import Exposure
from bimanual_ros.detection.landmarks.measurement import Measurement, paint_over
from bimanual_ros.detection.landmarks.networks.inference import LANDMARK_RESOLUTION, BoxDetection, Networks
from bimanual_ros.detection.picture import Picture, Window
from bimanual_ros.geometry import Array

LEAST_PALM = 0.28  # score; it is low, since the landmark network checks each palm
LEAST_FACE = 0.6  # score


class FrameNetworks:
    """`mask` gives the landmarks of a hand to paint over first."""

    def __init__(self, networks: Networks, picture: Picture, exposure: Exposure) -> None:
        self._networks, self.picture, self.exposure = networks, picture, exposure

    def palms(self, window: Window, resolution: int, mask: Array | None = None) -> list[BoxDetection]:
        return self._networks.palms.find(self._pixels(window, resolution, mask), window, LEAST_PALM)

    def faces(self, window: Window, resolution: int) -> list[BoxDetection]:
        return self._networks.faces.find(self._pixels(window, resolution), window, LEAST_FACE)

    def hand(self, window: Window, full_network: bool, mask: Array | None = None) -> Measurement:
        """The full network is more accurate than the lite one, and slower."""
        network = self._networks.full_landmarks if full_network else self._networks.lite_landmarks
        return network.measure(self._pixels(window, LANDMARK_RESOLUTION, mask), window)

    def _pixels(self, window: Window, resolution: int, mask: Array | None = None) -> Array:
        pixels = self.exposure.corrected(self.picture.cut(window, resolution))
        if mask is not None:
            into_window = cv2.invertAffineTransform(window.placement(resolution))
            paint_over(pixels, cv2.transform(mask[None], into_window)[0])
        return pixels
