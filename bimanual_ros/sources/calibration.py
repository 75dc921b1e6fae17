"""A calibration from a CameraInfo or from a file, and onto the frames."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import yaml

from bimanual_ros.errors import InputError, naming
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.frames import Frame
from bimanual_ros.records.tracks import HandTracks

_FISHEYE_MODELS = ("equidistant", "fisheye", "kannala_brandt")
_PINHOLE_COEFFICIENTS = (4, 5, 8, 12, 14)

Item = TypeVar("Item", Frame, HandTracks, Frame | HandTracks)


def from_camera_info(message: Any, image_topic: str) -> Calibration | None:
    """For the pixels of that topic, from rclpy's CameraInfo or rosbags' of ROS 1 or 2. None if it is uncalibrated."""
    k, d, p = (getattr(message, name if hasattr(message, name) else name.upper()) for name in "kdp")
    if "image_rect" in image_topic and p[0]:
        k, d = [*p[0:3], *p[4:7], *p[8:11]], ()
    if not (whole := _calibration(message.width, message.height, k, d, message.distortion_model)):
        return None
    window = message.roi
    width, height = window.width or whole.width, window.height or whole.height
    return replace(whole, width=width, height=height, cx=whole.cx - window.x_offset, cy=whole.cy - window.y_offset)


def read_calibration(name: str | Path) -> Calibration:
    """The YAML that ROS's camera_calibration writes."""
    path = Path(name).expanduser()
    with naming(path), path.open("rb") as file:
        try:
            content = yaml.safe_load(file)
            size = abs(int(content["image_width"])), abs(int(content["image_height"]))
            k, d = content["camera_matrix"]["data"], content["distortion_coefficients"]["data"]
            calibration = _calibration(*size, k, d, str(content.get("distortion_model")))
        except KeyError as error:
            raise InputError(f"is not a ROS camera calibration: it has no {error}") from None
        except (yaml.YAMLError, TypeError, ValueError, OverflowError):
            raise InputError("is not a ROS camera calibration") from None
        if not calibration:
            raise InputError("is not a usable calibration: it needs finite numbers, and focal lengths above 0")
        return calibration


def calibrated(item: Item, calibration: Calibration | None) -> Item:
    """A calibration that the user gives wins over the source's own."""
    if calibration is None:
        return item
    if isinstance(item, Frame):
        return replace(item, calibration=calibration)
    return replace(item, view=replace(item.view, calibration=calibration))


def is_usable(calibration: Calibration) -> bool:
    """A driver with no calibration publishes zeros."""
    numbers = calibration.fx, calibration.fy, calibration.cx, calibration.cy, *calibration.distortion
    counts = (4,) if calibration.fisheye else (0, *_PINHOLE_COEFFICIENTS)
    return all(map(math.isfinite, numbers)) and min(numbers[:2]) > 0 and len(calibration.distortion) in counts


def _calibration(width: int, height: int, k: Iterable[float], d: Iterable[float], model: str) -> Calibration | None:
    fx, _, cx, _, fy, cy, _, _, _ = map(float, k)
    distortion = tuple(map(float, d))
    if fisheye := model in _FISHEYE_MODELS and len(distortion) >= 4:
        distortion = distortion[:4]
    elif len(distortion) not in _PINHOLE_COEFFICIENTS:
        distortion = ()
    calibration = Calibration(int(width), int(height), fx, fy, cx, cy, distortion, fisheye)
    return calibration if is_usable(calibration) else None
