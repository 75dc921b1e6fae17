"""Where a gesture was made, as a direction from the camera."""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from sensor_msgs.msg import CameraInfo

from bimanual_ros.errors import InputError, naming
from bimanual_ros.geometry import centre
from bimanual_ros.records.detections import View
from bimanual_ros.records.outcomes import Gesture

_FISHEYE = "equidistant"
_PINHOLE_COEFFICIENTS = (4, 5, 8, 12, 14)


@dataclass(frozen=True, slots=True)
class LocatedGesture(Gesture):
    has_bearing: bool = False
    bearing: float = 0.0  # rad, positive to the left (REP 103)
    direction: tuple[float, float, float] = (0.0, 0.0, 0.0)  # unit vector in the optical frame


def locate(gesture: Gesture, view: View, info: CameraInfo | None) -> LocatedGesture:
    known = {field.name: getattr(gesture, field.name) for field in fields(gesture)} | {"person": view.person}
    if info is None or not (info.k[0] and info.k[4]):  # a driver with no calibration publishes zeros
        return LocatedGesture(**known)
    x, y = _undistorted(_calibrated_pixel(centre(gesture.hands), view, info), info)
    rightward = (view.upright @ (x, y))[0]
    length = math.hypot(x, y, 1)
    direction = x / length, y / length, 1 / length
    return LocatedGesture(**known, has_bearing=True, bearing=-math.atan(rightward), direction=direction)


def _calibrated_pixel(pixel: tuple[float, float], view: View, info: CameraInfo) -> tuple[float, float]:
    """The frame may be a binned, resized or cropped part of the picture that was calibrated."""
    window = info.roi
    width, height = window.width or info.width or view.width, window.height or info.height or view.height
    return window.x_offset + pixel[0] * width / view.width, window.y_offset + pixel[1] * height / view.height


def _undistorted(pixel: tuple[float, float], info: CameraInfo) -> tuple[float, float]:
    point, matrix, distortion = np.array([[pixel]], float), np.reshape(info.k, (3, 3)), np.array(info.d)
    if info.distortion_model == _FISHEYE and len(distortion) >= 4:
        x, y = cv2.fisheye.undistortPoints(point, matrix, distortion[:4]).ravel()
    else:
        usable = distortion if len(distortion) in _PINHOLE_COEFFICIENTS else np.zeros(4)
        x, y = cv2.undistortPoints(point, matrix, usable).ravel()
    return float(x), float(y)


def info_for_topic(message: Any, image_topic: str) -> CameraInfo:
    """What describes the pixels of that topic, from rclpy's CameraInfo or rosbags' of ROS 1 or 2."""
    k, d, p = (np.array(getattr(message, name if hasattr(message, name) else name.upper()), float) for name in "kdp")
    if "image_rect" in image_topic and p[0]:
        k, d = p.reshape(3, 4)[:, :3].ravel(), np.zeros(0)
    info = CameraInfo(width=message.width, height=message.height, k=k, d=d.tolist(), p=p)
    info.header.frame_id, info.distortion_model = message.header.frame_id, message.distortion_model
    for name in ("x_offset", "y_offset", "width", "height"):
        setattr(info.roi, name, getattr(message.roi, name))
    return info


def read_calibration(path: Path) -> CameraInfo:
    """The YAML that ROS's camera_calibration writes."""
    with naming(path), path.open("rb") as file:
        try:
            content = yaml.safe_load(file)
            return CameraInfo(
                width=abs(int(content["image_width"])),
                height=abs(int(content["image_height"])),
                k=np.array(content["camera_matrix"]["data"], float).reshape(9),
                d=[float(value) for value in content["distortion_coefficients"]["data"]],
                distortion_model=str(content.get("distortion_model", "plumb_bob")),
            )
        except KeyError as error:
            raise InputError(f"is not a ROS camera calibration: it has no {error}") from None
        except (yaml.YAMLError, TypeError, ValueError):
            raise InputError("is not a ROS camera calibration") from None
