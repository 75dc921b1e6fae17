"""Make dim, backlit and grey pictures look like those that the networks were trained on."""

import math

import cv2
import numpy as np

from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array, Box

REVIEW_TIME = 0.25  # s
BRIGHT_SHARE = 0.1  # of the picture, which the gain brings up to BRIGHT_LEVEL
BRIGHT_LEVEL = 210.0
# That level would burn out a hand before a dark backdrop. It shows as a small share that is far brighter.
BACKDROP_LEVEL, HIGHLIGHT_SHARE, HIGHLIGHT_RATIO = 170.0, 0.01, 1.6
SHADED_FACE, FACE_LEVEL = 80.0, 130.0  # a face that this leaves below the first level is brought up to the second
DEEP_SHADOW = 2.0  # times more gain; in lighter shadows the face network needs no help
GREATEST_GAIN = 6.0
LEAST_GAIN = 1.1  # a smaller one is not worth its time
GREY_CHROMA = 1.5  # mean levels between the colour channels, below which a picture is grey
SKIN_TINT = np.array([1.25, 0.95, 0.9])  # red, green and blue over grey


class Exposure:
    def __init__(self) -> None:
        self._reviewed = -math.inf
        self._correction: Array | None = None
        self.backlight = 1.0  # how many times more gain the person needs than the whole picture

    def review(self, picture: Picture, now: bool, face: Box | None = None) -> None:
        if not now and picture.time - self._reviewed < REVIEW_TIME:
            return
        self._reviewed = picture.time
        blue, green, red = cv2.split(picture.thumbnail[::4, ::4])
        self._levels = np.sort(np.maximum(green, red), axis=None)
        self._chroma = cv2.mean(cv2.absdiff(red, green))[0] + cv2.mean(cv2.absdiff(blue, green))[0]
        self._gain = _gain_for(self._levels)
        skin = picture.thumbnail[picture.thumbnail_part(face)] if face else np.empty(0)
        if now or skin.size:
            self.backlight = 1.0
        if skin.size and (level := max(*cv2.mean(skin), 1)) * self._gain < SHADED_FACE:
            self.backlight = min(FACE_LEVEL / level, GREATEST_GAIN) / self._gain
        self.set_backlight(self.backlight)

    def shadows(self) -> float:
        """The backlight if someone stands in the picture's dark part, or 1 if that is hardly darker than the rest."""
        split, _ = cv2.threshold(self._levels, 0, 255, cv2.THRESH_OTSU)
        dark = self._levels[self._levels <= split]
        backlight = _gain_for(dark) / self._gain if len(dark) else 1.0
        return backlight if backlight >= DEEP_SHADOW else 1.0

    def set_backlight(self, backlight: float) -> None:
        self.backlight, gain = backlight, min(self._gain * backlight, GREATEST_GAIN)
        if self._chroma * backlight < GREY_CHROMA:
            self._correction = np.outer(gain * SKIN_TINT, (0, 1, 0))
        else:
            self._correction = gain * np.eye(3)[::-1] if gain >= LEAST_GAIN else None

    def corrected(self, pixels: Array) -> Array:
        """BGR in, RGB out."""
        if self._correction is None:
            return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
        return cv2.transform(pixels, self._correction)


def _gain_for(levels: Array) -> float:
    """From sorted levels."""
    bright, highlight = (
        max(int(levels[int((1 - share) * len(levels))]), 1) for share in (BRIGHT_SHARE, HIGHLIGHT_SHARE)
    )
    wanted = BACKDROP_LEVEL if highlight > HIGHLIGHT_RATIO * bright else BRIGHT_LEVEL
    return min(max(wanted / bright, 1.0), GREATEST_GAIN)
