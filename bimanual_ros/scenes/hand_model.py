"""An articulated hand as a silhouette: a palm, four fingers and a thumb of three bones each."""

import math

import cv2
import numpy as np

from bimanual_ros.geometry import Array

# A hand's state is one vector: the palm's x and y in hand sizes, the lean of the fingers from upright in
# radians (clockwise), then its pose. A pose is the fingers' spread and five curls, thumb first, each 0 to 1.
PLACE, LEAN, POSE = slice(0, 2), 2, slice(3, 9)
Pose = tuple[float, float, float, float, float, float]
POSES: dict[str, Pose] = {
    "open": (1, 0, 0, 0, 0, 0),
    "fist": (0, 1, 1, 1, 1, 1),
    "pointing": (0.2, 1, 0, 1, 1, 1),
    "flat": (0, 0.2, 0, 0, 0, 0),
    "victory": (1, 1, 0, 0, 1, 1),
    "thumb": (1, 0, 1, 1, 1, 1),
    "corner": (1, 0, 0, 1, 1, 1),
    "horns": (0.7, 1, 0, 1, 1, 0),
    "phone": (1, 0, 1, 1, 1, 0),
}
RELAXED: Pose = (0.3, 0.4, 0.3, 0.35, 0.4, 0.4)

# A right hand, palm to the camera, in hand sizes from the palm's centre; y points down.
PALM = np.array([(-0.13, 0.24), (0.14, 0.24), (0.22, 0.08), (0.2, -0.22), (0.05, -0.26), (-0.2, -0.2), (-0.21, 0.08)])
KNUCKLES = np.array([(0.15, 0.13), (0.16, -0.21), (0.055, -0.24), (-0.05, -0.22), (-0.155, -0.18)])
BONES = np.outer((0.4, 0.44, 0.48, 0.44, 0.36), (0.45, 0.3, 0.25))
FAN_CLOSED = np.array((0.45, 0.0, 0.0, 0.0, 0.0))  # rad from upright
FAN_OPEN = np.array((1.15, 0.3, 0.0, -0.27, -0.6))
FULL_CURL = np.cumsum((1.35, 1.6, 0.9))  # rad by which each bone has turned toward the camera in a fist
FULL_THUMB_CURL = np.cumsum((-0.6, -0.7, -0.6))  # the thumb folds across the palm instead
FINGER_WIDTH = 0.105
SUBPIXEL_BITS = 4


def outline(state: Array, right: bool) -> Array:
    """The palm's corners, then four joints for each of the five fingers, as points in hand sizes."""
    spread, curls = state[POSE][0], state[POSE][1:]
    heading = np.repeat((FAN_CLOSED + spread * (FAN_OPEN - FAN_CLOSED))[:, None], 3, axis=1)
    heading[0] += curls[0] * FULL_THUMB_CURL
    lengths = BONES.copy()
    lengths[1:] *= np.cos(np.outer(curls[1:], FULL_CURL))
    bones = np.stack([lengths * np.sin(heading), -lengths * np.cos(heading)], axis=-1)
    joints = np.concatenate([KNUCKLES[:, None], bones], axis=1).cumsum(axis=1)
    points = np.concatenate([PALM, joints.reshape(-1, 2)])
    cos, sin, mirror = math.cos(state[LEAN]), math.sin(state[LEAN]), 1 if right else -1
    return points @ np.array([[mirror * cos, mirror * sin], [-sin, cos]]) + state[PLACE]


def draw_hand(image: Array, points: Array, size: float, colour: tuple[int, ...]) -> None:
    """`points` is an outline in pixels, and `size` the hand's length in pixels."""
    fixed = np.rint(points * 2**SUBPIXEL_BITS).astype(np.int32)
    palm, fingers = fixed[: len(PALM)], list(fixed[len(PALM) :].reshape(5, 4, 2))
    # OpenCV draws a line of even thickness one pixel wider than asked.
    thickness = max(round(FINGER_WIDTH * size) - 1, 1)
    cv2.fillConvexPoly(image, palm, colour, cv2.LINE_8, SUBPIXEL_BITS)
    cv2.polylines(image, [np.concatenate([palm, palm[:1]]), *fingers], False, colour, thickness, shift=SUBPIXEL_BITS)
