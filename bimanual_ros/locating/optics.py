"""Between a frame's pixels and the camera's optical frame."""

import math

import cv2
import numpy as np

from bimanual_ros.geometry import Array, lengths
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.detections import View
from bimanual_ros.records.spatial import Vector

UNCALIBRATED = "the camera has no calibration: there is no CameraInfo, and `calibration` is not set"
SAME_PROPORTIONS = 0.02  # 848 x 480 passes for 16:9, and 16:10 does not

Projection = tuple[Calibration, int, int, int]  # all that decides what a pixel sees


class UnmeasurableError(Exception):
    """The message is the cause, for the user."""


def check_proportions(what: str, width: int, height: int, view: View) -> None:
    """A picture of other proportions was cropped or stretched, and nothing says which."""
    if abs(math.log(width * view.height / (height * view.width))) > SAME_PROPORTIONS:
        raise UnmeasurableError(
            f"{what} is {width}x{height}, of other proportions than the {view.width}x{view.height} images"
        )


class Optics:
    def __init__(self, view: View) -> None:
        if not (calibration := view.calibration):
            raise UnmeasurableError(UNCALIBRATED)
        width, height = calibration.width or view.width, calibration.height or view.height
        check_proportions("the calibration", width, height, view)
        self._calibration: Calibration = calibration
        self._scale = np.array([width / view.width, height / view.height])
        # A mirrored video has each of the sensor's rows reversed.
        (a, b), (c, d) = view.upright.tolist()
        sign = round(a * d - b * c)
        self._unmirror = np.array([sign, 1.0])
        self.right, self.down = np.array([[sign * a, b, 0], [sign * c, d, 0]])  # of the upright picture
        self.projection: Projection = calibration, view.width, view.height, sign

    def at_unit_depth(self, pixels: Array | list[tuple[float, float]]) -> Array:
        """n x 3: what these pixels see, at z = 1."""
        lens = self._calibration
        matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]], float)
        undistort = cv2.fisheye.undistortPoints if lens.fisheye else cv2.undistortPoints
        flat = undistort(
            np.multiply(pixels, self._scale)[:, None], matrix, np.array(lens.distortion or (0.0,) * 4, float)
        )
        return np.column_stack([flat[:, 0] * self._unmirror, np.ones(len(flat))])

    def sight(self, pixel: tuple[float, float]) -> Array:
        return self.at_unit_depth([pixel])[0]

    def sight_and_depth(self, pixel: tuple[float, float], size: float, metres: float) -> tuple[Array, float]:
        """Of a thing of `metres` that shows as `size` px. By angles, since a wide lens stretches its corners."""
        (x, y), half = pixel, size / 2
        sights = self.at_unit_depth([(x - half, y), (x + half, y), (x, y - half), (x, y + half), pixel])
        left, right, top, bottom, middle = (sights / lengths(sights)).tolist()
        return sights[-1], metres / math.sqrt(math.dist(left, right) * math.dist(top, bottom)) * middle[2]


def unit(vector: Array) -> Array:
    return vector / lengths(vector).clip(1e-9)


def angle_between(first: Array, second: Array) -> float:
    return math.acos(np.clip(unit(first) @ unit(second), -1, 1))


def as_vector(array: Array) -> Vector:
    x, y, z = array.tolist()
    return x, y, z
