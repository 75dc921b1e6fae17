"""Carry a hand's landmarks into the next frame by sparse optical flow, on a small patch at the hand's own scale."""

from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segmentation.picture import Picture, Window

PATCH = 64  # px a side
PATCH_SPAN = 2.2  # hand sizes
FOLLOWED = np.array([0, 2, 4, 5, 8, 9, 10, 12, 13, 17, 20])  # landmarks
FLOW_WINDOW, FLOW_LEVELS = (9, 9), 2
FLOW_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
LEAST_CONTRAST = 4.0  # grey levels
STILL_MISMATCH = 0.06  # a patch that differs less is not worth the flow


@dataclass(frozen=True, slots=True)
class Flow:
    shift: tuple[float, float]  # px
    scatter: float  # hand sizes by which the landmarks did not move as one
    mismatch: float  # how unlike the last frame's the pixels at the landmarks are, in the patch's own contrast


class Patch:
    """How a hand looked in one frame."""

    def __init__(self, picture: Picture, points: Array, centre: tuple[float, float], size: float) -> None:
        self._window = Window(*centre, PATCH_SPAN * size)
        self._scale = self._window.side / PATCH
        self._grey = _grey(picture, self._window)
        self._places = ((points[FOLLOWED] - centre) / self._scale + (PATCH - 1) / 2).astype(np.float32)

    def flow(self, picture: Picture, guess: tuple[float, float]) -> Flow:
        """`guess` is the expected shift, in px."""
        window = self._window
        grey = _grey(picture, Window(window.x + guess[0], window.y + guess[1], window.side))
        moved, found, errors = cv2.calcOpticalFlowPyrLK(
            self._grey, grey, self._places, None, winSize=FLOW_WINDOW, maxLevel=FLOW_LEVELS, criteria=FLOW_CRITERIA
        )
        steps = zip((moved - self._places).tolist(), found.ravel().tolist(), errors.ravel().tolist(), strict=True)
        kept = [(x, y, error) for (x, y), is_found, error in steps if is_found]
        if len(kept) < len(FOLLOWED) / 3:
            return Flow(guess, 1.0, 1.0)
        x, y, error = map(median, zip(*kept, strict=True))
        scatter = sum(min(abs(across - x) + abs(down - y), PATCH / 8) for across, down, _ in kept) / len(kept)
        middle = self._grey[PATCH // 4 : -PATCH // 4, PATCH // 4 : -PATCH // 4]
        contrast = max(cv2.meanStdDev(middle)[1].item(), LEAST_CONTRAST)
        shift = guess[0] + self._scale * x, guess[1] + self._scale * y
        return Flow(shift, scatter * PATCH_SPAN / PATCH, error / contrast)


def _grey(picture: Picture, window: Window) -> Array:
    return cv2.cvtColor(picture.cut(window, PATCH, cv2.BORDER_REPLICATE), cv2.COLOR_BGR2GRAY)
