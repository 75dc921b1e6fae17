"""Take out the dots that a depth camera's infrared projector casts. The networks see no hand under them."""

import math

import cv2
import numpy as np

from bimanual_ros.geometry import Array

REVIEW_TIME = 2.0  # s
TILE, TILES = 32, 4  # px a side, and how many are sampled across and down
WIDTHS = (3, 5, 7, 9)  # px; a dot is narrower than one of these
DOT_CONTRAST = 15  # levels
REPLACED_CONTRAST = 25  # levels; the ridge of a finger has less
RIM = np.ones((3, 3), np.uint8)
DOT_AREA = 3  # px; a tile with less has no dot
DOTTED_TILES = 0.75  # the share that must have one; a patterned shirt fills fewer
BRIGHT_TO_DARK = 3.0  # noise and texture have as many dark specks as bright ones
REMOVED = 0.75  # of the dots' light, which the chosen width must take out


class ProjectorDots:
    def __init__(self) -> None:
        self._reviewed = -math.inf  # s
        self._width = 0  # px; 0 when there are no dots

    def removed(self, image: Array, time: float) -> Array:
        if time - self._reviewed >= REVIEW_TIME:
            self._reviewed, self._width = time, _dot_width(image)
        if not self._width:
            return image
        # Opening the whole picture would blunt the fingers, so only the dots and their rims are replaced.
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        _, dots = cv2.threshold(_above_surroundings(grey, self._width), REPLACED_CONTRAST, 255, cv2.THRESH_BINARY)
        return cv2.copyTo(_opened(image, self._width, self._width), cv2.dilate(dots, RIM), image.copy())

    @property
    def seen(self) -> bool:
        return self._width > 0


def _dot_width(image: Array) -> int:
    if min(image.shape[:2]) < TILE * TILES:
        return 0
    rows, columns = (
        ((2 * np.arange(TILES)[:, None] + 1) * side // (2 * TILES) + np.arange(TILE) - TILE // 2).ravel()
        for side in image.shape[:2]
    )
    tiles = cv2.cvtColor(image[rows][:, columns], cv2.COLOR_BGR2GRAY)
    bright = _specks(tiles)
    if (bright.reshape(TILES, TILE, TILES, TILE).sum(axis=(1, 3)) >= DOT_AREA).mean() < DOTTED_TILES:
        return 0
    light, shade = (_light(each, WIDTHS[-1], specks) for each, specks in ((tiles, bright), (~tiles, _specks(~tiles))))
    if light < BRIGHT_TO_DARK * shade:
        return 0
    return next(width for width in WIDTHS if _light(tiles, width, bright) >= REMOVED * light)


def _specks(grey: Array) -> Array:
    """Where it is bright and narrow both ways, as a line is not."""
    lines = cv2.max(_opened(grey, WIDTHS[-1], 1), _opened(grey, 1, WIDTHS[-1]))
    return cv2.subtract(grey, lines) > DOT_CONTRAST


def _light(grey: Array, width: int, specks: Array) -> float:
    return float(_above_surroundings(grey, width)[specks].sum())


def _above_surroundings(grey: Array, width: int) -> Array:
    return cv2.subtract(grey, _opened(grey, width, width))


def _opened(image: Array, width: int, height: int) -> Array:
    return cv2.morphologyEx(image, cv2.MORPH_OPEN, np.ones((height, width), np.uint8))
