"""The geometry of a hand's 21 landmarks, numbered as MediaPipe does: the wrist, then four along each finger."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from bimanual_ros.detection.picture import Window
from bimanual_ros.features.landmarks import WRIST, hand_size
from bimanual_ros.geometry import Array, Box

INDEX_BASE, MIDDLE_BASE, RING_BASE = 5, 9, 13
FINGER_WIDTH = 0.2  # palm lengths
PALM_AND_FIRST_JOINTS = np.array([0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18])
WINDOW_SCALE, WINDOW_SHIFT = 2.0, 0.1  # of the landmarks' extent: the window's side, and its shift towards the tips


@dataclass(frozen=True, slots=True)
class Measurement:
    """What the landmark network saw in one window."""

    points: Array  # 21 x (x, y): px in the upright picture
    depths: Array  # 21: px beyond the wrist
    score: float  # that there is a hand at all
    right_evidence: float  # log odds
    appearance: Array  # empty from the smaller network

    @property
    def size(self) -> float:
        return hand_size(self.points, self.depths)


def direction(x: float, y: float) -> float:
    """Radians clockwise from up."""
    return math.atan2(x, -y)


def pointing(points: Array) -> float:
    knuckles = (points[INDEX_BASE] + points[RING_BASE] + 2 * points[MIDDLE_BASE]) / 4
    return direction(*(knuckles - points[WRIST]).tolist())


def palm_centre(points: Array) -> tuple[float, float]:
    x, y = ((points[WRIST] + points[MIDDLE_BASE]) / 2).tolist()
    return x, y


def paint_over(pixels: Array, points: Array) -> None:
    """Hide the hand whose landmarks, in these pixels, are `points`. A patch with fingers would still be a hand."""
    colour = float(pixels[0].mean()), 0.0, 0.0  # a pure red, at the window's brightness
    thickness = max(round(FINGER_WIDTH * math.dist(points[WRIST], points[MIDDLE_BASE])), 1)
    outline = cv2.convexHull(np.rint(points).astype(np.int32))
    cv2.fillConvexPoly(pixels, outline, colour)
    cv2.polylines(pixels, [outline], True, colour, thickness)


def bounds(points: Array) -> Box:
    xs, ys = points.T.tolist()
    return min(xs), min(ys), max(xs), max(ys)


def window_around(points: Array, least_side: float = 0.0) -> Window:
    """Where the landmark network expects this hand."""
    angle = pointing(points)
    cos, sin = math.cos(angle), math.sin(angle)
    left, top, right, bottom = bounds(points[PALM_AND_FIRST_JOINTS] @ np.array([[cos, -sin], [sin, cos]]))
    x, y = (left + right) / 2, (top + bottom) / 2 - WINDOW_SHIFT * (bottom - top)
    side = max(WINDOW_SCALE * max(right - left, bottom - top), least_side)
    return Window(cos * x - sin * y, sin * x + cos * y, side, angle)


def separation(first: Array, second: Array) -> float:
    """The mean distance between the same landmarks of two hands, px."""
    offsets = first - second
    return float(np.hypot(offsets[:, 0], offsets[:, 1]).sum()) / len(offsets)
