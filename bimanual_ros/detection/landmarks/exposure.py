"""Make dim and grey pictures look like those that the networks were trained on."""

import math

import cv2
import numpy as np

from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array

REVIEW_TIME = 0.25  # s
BRIGHT_SHARE = 0.1  # of the picture, which the gain brings up to BRIGHT_LEVEL
BRIGHT_LEVEL = 170.0
GREATEST_GAIN = 6.0
LEAST_GAIN = 1.1  # a smaller one is not worth its time
GREY_CHROMA = 1.5  # mean levels between the colour channels, below which a picture is grey
SKIN_TINT = np.array([1.25, 0.95, 0.9])  # red, green and blue over grey


class Exposure:
    def __init__(self) -> None:
        self._reviewed = -math.inf
        self._correction: Array | None = None

    def review(self, picture: Picture, now: bool) -> None:
        if not now and picture.time - self._reviewed < REVIEW_TIME:
            return
        self._reviewed = picture.time
        blue, green, red = cv2.split(picture.thumbnail[::4, ::4])
        levels = np.sort(np.maximum(green, red), axis=None)
        gain = min(max(BRIGHT_LEVEL / max(levels[int((1 - BRIGHT_SHARE) * len(levels))], 1), 1.0), GREATEST_GAIN)
        if cv2.mean(cv2.absdiff(red, green))[0] + cv2.mean(cv2.absdiff(blue, green))[0] < GREY_CHROMA:
            self._correction = np.outer(gain * SKIN_TINT, (0, 1, 0))
        else:
            self._correction = gain * np.eye(3)[::-1] if gain >= LEAST_GAIN else None

    def corrected(self, pixels: Array) -> Array:
        """BGR in, RGB out."""
        if self._correction is None:
            return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
        return cv2.transform(pixels, self._correction)
