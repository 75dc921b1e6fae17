"""Carry a hand's landmarks into the next frame by sparse optical flow, on a small patch at the hand's own scale."""

import math
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from bimanual_ros.detection.landmarks.measurement import bounds
from bimanual_ros.detection.picture import Picture, Window
from bimanual_ros.geometry import Array, centre

PATCH = 64  # px a side
PATCH_SPAN = 2.2  # hand sizes
MIDDLE = np.s_[PATCH // 4 : -PATCH // 4, PATCH // 4 : -PATCH // 4]  # where the hand is
OFF_CENTRE = 0.08  # of a patch's side: a hand that is further from the centre gets a new one
FOLLOWED = np.array([0, 2, 4, 5, 8, 9, 10, 12, 13, 17, 20])  # landmarks
FLOW_WINDOW, FLOW_LEVELS = (8, 8), 2
FLOW_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
LEAST_CONTRAST = 4.0  # grey levels
LOST_MISMATCH = 0.5  # flow that matches worse than this has lost the hand
FARTHEST_STRAY = 4.0  # patch px; a landmark that strays further from the rest has caught the background
STILL_MISMATCH = 0.04  # a patch that differs less is not worth the flow


@dataclass(frozen=True, slots=True)
class Flow:
    shift: tuple[float, float]  # px
    scatter: float  # hand sizes by which the landmarks did not move as one
    mismatch: float  # how unlike the last frame's the pixels at the landmarks are, in the patch's own contrast
    turn: complex = 1  # the hand's rotation and growth about its box's centre, as a factor


class Patch:
    """How a hand looked when it last moved."""

    def __init__(self, picture: Picture, centre: tuple[float, float], size: float) -> None:
        self._window = Window(*centre, PATCH_SPAN * size)
        self._keep(_grey(picture, self._window))

    def holds(self, centre: tuple[float, float], size: float) -> bool:
        window = self._window
        return math.dist(centre, (window.x, window.y)) + abs(PATCH_SPAN * size - window.side) < OFF_CENTRE * window.side

    def follow(self, picture: Picture, points: Array, guess: tuple[float, float]) -> Flow:
        """Move on to this picture. `points` are the landmarks in the last one, and `guess` their expected shift."""
        last, last_grey, contrast = self._window, self._grey, self._contrast
        self._window = Window(last.x + guess[0], last.y + guess[1], last.side)
        grey = _grey(picture, self._window)
        if cv2.mean(cv2.absdiff(grey[MIDDLE], last_grey[MIDDLE]))[0] < STILL_MISMATCH * contrast:
            return Flow(guess, 0.0, 0.0)
        self._keep(grey)
        scale = last.side / PATCH
        places = ((points[FOLLOWED] - (last.x, last.y)) / scale + (PATCH - 1) / 2).astype(np.float32)
        moved, found, errors = cv2.calcOpticalFlowPyrLK(
            last_grey, grey, places, places.copy(), winSize=FLOW_WINDOW, maxLevel=FLOW_LEVELS, criteria=FLOW_CRITERIA
        )
        rows = np.concatenate([places, moved - places, errors], axis=1)[found.ravel() > 0]
        if len(rows) < len(FOLLOWED) / 3:
            return Flow(guess, math.inf, math.inf)
        xs, ys, acrosses, downs, errors = rows.T.tolist()
        starts, steps = list(map(complex, xs, ys)), list(map(complex, acrosses, downs))
        shift, mismatch, turn = complex(median(acrosses), median(downs)), median(errors) / contrast, complex(1)
        strays = [step - shift for step in steps]
        scatter = sum([min(abs(stray.real) + abs(stray.imag), PATCH / 8) for stray in strays]) / len(strays)
        if mismatch < LOST_MISMATCH:
            turn = _turn(starts, strays)
            pivot = (complex(*centre(bounds(points))) - complex(last.x, last.y)) / scale + (1 + 1j) * (PATCH - 1) / 2
            unturned = [step - (turn - 1) * (start - pivot) for start, step in zip(starts, steps, strict=True)]
            shift = complex(median([step.real for step in unturned]), median([step.imag for step in unturned]))
        whole_shift = guess[0] + scale * shift.real, guess[1] + scale * shift.imag
        return Flow(whole_shift, scatter * PATCH_SPAN / PATCH, mismatch, turn)

    def _keep(self, grey: Array) -> None:
        self._grey = grey
        self._contrast = max(cv2.meanStdDev(grey[MIDDLE])[1].item(), LEAST_CONTRAST)


def _turn(places: list[complex], strays: list[complex]) -> complex:
    """Least squares, from how each place moved beyond the common shift."""
    middle = sum(places) / len(places)
    arms = [place - middle for place in places]
    limited = (stray * FARTHEST_STRAY / max(abs(stray), FARTHEST_STRAY) for stray in strays)
    moment = sum([arm.conjugate() * stray for arm, stray in zip(arms, limited, strict=True)])
    return 1 + moment / (sum([abs(arm) ** 2 for arm in arms]) + FARTHEST_STRAY**2)


def _grey(picture: Picture, window: Window) -> Array:
    return cv2.cvtColor(picture.cut(window, PATCH, cv2.BORDER_REPLICATE), cv2.COLOR_BGR2GRAY)
