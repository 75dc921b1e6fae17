"""A generated hand as 21 landmarks in space. Lengths are hand sizes; x is to the right, y down and z away."""

from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.records.tracks import Side

Vector = tuple[float, float, float]

# In the hand's own axes: toward the thumb, along the fingers, and out of the palm.
_KNUCKLES = np.array([(0.14, 0.48, 0), (0.03, 0.5, 0), (-0.07, 0.47, 0), (-0.16, 0.41, 0)])
_BONES = np.outer((0.43, 0.48, 0.44, 0.35), (0.45, 0.3, 0.25))
_FAN = np.array((0.12, 0.0, -0.1, -0.24))  # rad
_FULL_CURL = np.cumsum((1.3, 1.7, 0.8))  # rad by which each bone has turned in a fist
_THUMBS = {
    "beside": ((0.11, 0.08, 0.02), (0.21, 0.2, 0.04), (0.28, 0.33, 0.05), (0.33, 0.44, 0.05)),
    "out": ((0.12, 0.1, 0.02), (0.25, 0.22, 0.04), (0.4, 0.29, 0.04), (0.55, 0.3, 0.04)),
    "folded": ((0.11, 0.08, 0.04), (0.18, 0.2, 0.12), (0.12, 0.32, 0.2), (0.0, 0.38, 0.22)),
}


@dataclass(frozen=True)
class Shape:
    curls: tuple[float, float, float, float]  # 0 to 1, from the index finger
    thumb: str


OPEN, FIST = Shape((0, 0, 0, 0), "beside"), Shape((1, 1, 1, 1), "folded")
THUMB_OUT, INDEX_OUT = Shape((1, 1, 1, 1), "out"), Shape((0, 1, 1, 1), "folded")


def landmarks(shape: Shape, side: Side, along: Vector, palm: Vector) -> Array:
    """From the wrist. The hand reaches `along` one direction, and its `palm` faces as near another as it can."""
    bends = np.outer(shape.curls, _FULL_CURL)
    flat = _BONES * np.cos(bends)
    bones = np.stack([flat * np.sin(_FAN)[:, None], flat * np.cos(_FAN)[:, None], _BONES * np.sin(bends)], axis=-1)
    fingers = np.concatenate([_KNUCKLES[:, None], bones], axis=1).cumsum(axis=1)
    own = np.concatenate([np.zeros((1, 3)), _THUMBS[shape.thumb], fingers.reshape(-1, 3)])
    forward = np.divide(along, np.linalg.norm(along))
    across = np.cross(forward, palm)
    across /= np.linalg.norm(across)
    return own @ np.array([across if side == "right" else -across, forward, np.cross(across, forward)])
