"""How the whole picture moved since the last frame, and what changed besides. All of it on a thumbnail."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array, Box

NO_MOTION = np.eye(2, 3)
NO_MOTION.flags.writeable = False

CELL = 24  # thumbnail px; each cell gives one corner at most, so that no single object outvotes the room
CORNER_LIFE = 0.5  # s after which the corners are chosen anew
LEAST_CORNER = 1e-5  # smaller eigenvalue, on OpenCV's scale
FEWEST_CORNERS = 5
STILL_SHARE = 0.5  # the camera is still if this share of the corners did not change
STILL_LEVEL = 1.5  # grey levels by which a still picture may change
FAINT_CORNER = 4e-4  # a fainter corner changes little even as it moves, so it is still only if it is unchanged
FLOW_WINDOW, FLOW_LEVELS = (8, 8), 2
FLOW_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.02)
AGREEMENT = 0.4  # thumbnail px within which a corner moves with the camera
AGREEING_SHARE = 0.4  # of the corners must move with the camera, or its motion is unknown
CHANGE_CONTRAST = 0.09  # a pixel has changed if it differs by this share of the picture's mean level
USUAL_SCALE = 4.0  # px in a thumbnail px, up to which CHANGE_CONTRAST applies in full
LEAST_CHANGE = 4.0  # grey levels; noise stays below
CUT_SHARE = 0.18  # at a cut, the changed share of the picture exceeds its recent peak by this much
CUT_MEMORY = 0.7  # s in which that peak falls to 1/e


@dataclass(frozen=True, slots=True)
class Motion:
    camera: Array  # 2 x 3, in the upright picture: a still point's last place to its new one
    changed: Array  # a mask of the thumbnail's size: what the camera's motion does not explain
    cut: bool  # nothing of the last frame carries over


class CameraMotion:
    def __init__(self) -> None:
        self._last: Array | None = None
        self._corners = np.empty((0, 2), np.float32)
        self._still_levels = np.empty(0)
        self._corners_found = -math.inf
        self._most_changed = CUT_SHARE  # of the picture, lately; fades
        self._time = 0.0  # s

    def step(self, picture: Picture, hands: Sequence[Box], backlight: float = 1.0) -> Motion:
        """`hands` are where they were in the last frame. The person is `backlight` times darker than the picture."""
        grey = cv2.GaussianBlur(picture.grey_thumbnail, (3, 3), 0)
        last, self._last = self._last, grey
        elapsed, self._time = max(picture.time - self._time, 0), picture.time
        if last is None or last.shape != grey.shape:
            return self._cut(grey)
        scale = picture.thumbnail_scale
        if picture.time - self._corners_found >= CORNER_LIFE:
            (self._corners, self._still_levels), self._corners_found = _corners(last), picture.time
        level, last_level = cv2.mean(grey)[0], cv2.mean(last)[0]
        if abs(level - last_level) > STILL_LEVEL:  # a lamp, or the camera's own exposure
            last = cv2.convertScaleAbs(last, alpha=level / max(last_level, 1))
        difference = cv2.absdiff(last, grey)
        camera = self._estimate(last, grey, difference, [tuple(side / scale for side in box) for box in hands])
        if camera is not None:
            difference = cv2.absdiff(_moved(last, camera, onto=grey), grey)
        # The more of the picture a thumbnail pixel stands for, the fainter a small hand is in it.
        threshold = max(CHANGE_CONTRAST * level / backlight / math.sqrt(max(scale / USUAL_SCALE, 1)), LEAST_CHANGE)
        changed = cv2.threshold(difference, threshold, 255, cv2.THRESH_BINARY)[1]
        share = cv2.countNonZero(changed) / changed.size
        usual = self._most_changed * math.exp(-elapsed / CUT_MEMORY)
        self._most_changed = max(usual, share)
        if share > usual + CUT_SHARE:
            return self._cut(grey)
        if camera is None:
            return Motion(NO_MOTION, changed, cut=False)
        camera[:, 2] = scale * (camera[:, 2] + (1 - camera[:, 0] - camera[:, 1]) / 2)
        return Motion(camera, changed, cut=False)

    def _cut(self, grey: Array) -> Motion:
        self._corners_found = -math.inf
        return Motion(NO_MOTION, np.zeros_like(grey), cut=True)

    def _estimate(self, last: Array, grey: Array, difference: Array, hands: list[tuple[float, ...]]) -> Array | None:
        """None for a still camera, and where the picture gives no answer."""
        corners = self._corners
        if len(corners) < FEWEST_CORNERS:
            return None
        columns, rows = corners.astype(np.intp).T
        still = cv2.blur(difference, (5, 5)).take(rows * grey.shape[1] + columns, mode="clip") <= self._still_levels
        if np.count_nonzero(still) >= STILL_SHARE * len(corners):
            return None
        for left, top, right, bottom in hands:
            reach = np.array([right - left + FLOW_WINDOW[0], bottom - top + FLOW_WINDOW[1]]) / 2
            corners = corners[(np.abs(corners - ((left + right) / 2, (top + bottom) / 2)) > reach).any(axis=1)]
        if len(corners) < FEWEST_CORNERS:
            return None
        moved, _, _ = cv2.calcOpticalFlowPyrLK(
            last, grey, corners, None, winSize=FLOW_WINDOW, maxLevel=FLOW_LEVELS, criteria=FLOW_CRITERIA
        )
        camera, agreeing = cv2.estimateAffinePartial2D(
            corners, moved, ransacReprojThreshold=AGREEMENT, maxIters=50, refineIters=2
        )
        if camera is None or np.count_nonzero(agreeing) < max(AGREEING_SHARE * len(corners), FEWEST_CORNERS):
            return None
        self._corners = cv2.transform(self._corners[None], camera)[0]
        return camera


def _corners(grey: Array) -> tuple[Array, Array]:
    """Their places, and the change that each may show under a still camera."""
    strength = cv2.cornerMinEigenVal(grey, 5)
    margin = FLOW_WINDOW[0] // 2
    rows, columns = ((side - 2 * margin) // CELL for side in grey.shape)
    top, left = (grey.shape[0] - rows * CELL) // 2, (grey.shape[1] - columns * CELL) // 2
    grid = strength[top : top + rows * CELL, left : left + columns * CELL].reshape(rows, CELL, columns, CELL)
    cells = grid.transpose(0, 2, 1, 3).reshape(rows, columns, CELL * CELL)
    strongest = cells.max(axis=2)
    row, column = np.nonzero(strongest > LEAST_CORNER)
    down, across = np.divmod(cells.argmax(axis=2)[row, column], CELL)
    places = np.column_stack([left + column * CELL + across, top + row * CELL + down]).astype(np.float32)
    return places, STILL_LEVEL * (strongest[row, column] > FAINT_CORNER)


def _moved(last: Array, camera: Array, onto: Array) -> Array:
    """What newly came into view is taken from `onto`, and so is no change."""
    return cv2.warpAffine(last, camera, last.shape[::-1], onto.copy(), borderMode=cv2.BORDER_TRANSPARENT)
