"""Gestures as key states of the two hands, and a few that a person would know by name."""

import math
from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.scenes.hand_model import LEAN, POSE, POSES, Pose


@dataclass(frozen=True, eq=False)
class GestureScript:
    """Each hand passes through its keys at even intervals. A hand without keys stays at rest."""

    label: str
    duration: float  # s; of one cycle, if periodic
    right: Array | None  # keys x state; the person faces the camera, so this hand belongs at negative x
    left: Array | None
    periodic: bool = False  # the last key leads back to the first


def key(x: float, y: float, pose: str | Pose = "open", lean: float = 0.0) -> Array:
    return np.array([x, y, lean, *(POSES[pose] if isinstance(pose, str) else pose)], float)


def mirrored(keys: Array) -> Array:
    other = keys.copy()
    other[..., [0, LEAN]] *= -1
    return other


def symmetric(label: str, duration: float, *right: Array, periodic: bool = False) -> GestureScript:
    return GestureScript(label, duration, np.array(right), mirrored(np.array(right)), periodic)


def held(label: str, pose: str | Pose, duration: float = 1.5) -> GestureScript:
    """The right hand keeps still in one pose."""
    return GestureScript(label, duration, np.array([key(-1.0, -0.3, pose)] * 2), None)


def minimum_jerk(progress: Array) -> Array:
    return progress**3 * (10 - 15 * progress + 6 * progress**2)


def along(keys: Array, progress: Array, periodic: bool) -> Array:
    """States on a Catmull-Rom curve through the keys. `progress` runs from 0 to 1, or counts cycles."""
    position = progress * (len(keys) if periodic else len(keys) - 1)
    index = np.floor(position).astype(int)
    t = (position - index)[:, None]
    before, start, end, after = (keys.take(index + n, 0, mode="wrap" if periodic else "clip") for n in range(-1, 3))
    bend = 2 * before - 5 * start + 4 * end - after + t * (3 * (start - end) + after - before)
    states = start + t * (end - before + t * bend) / 2
    states[:, POSE] = states[:, POSE].clip(0, 1)
    return states


_CIRCLE = [key(-1.2 + 0.7 * math.cos(a), -0.3 + 0.7 * math.sin(a), "pointing") for a in np.arange(8) * math.pi / 4]

DEMO_GESTURES = (
    symmetric("clap", 0.7, key(-1.2, 0, "flat", -0.2), key(-0.15, -0.1, "flat", 0.1), periodic=True),
    symmetric("cross", 1.2, key(-1.7, 0.6, "flat", 0.5), key(0, -0.2, "flat", 0.6), key(1.4, -1.0, "flat", 0.7)),
    symmetric("spread", 1.0, key(-0.55, 0, "fist"), key(-1.3, -0.3, "open", -0.2), key(-2.2, -0.4, "open", -0.5)),
    symmetric("pull down", 1.1, key(-1.2, -1.4, "open"), key(-1.2, -1.3, "fist"), key(-1.0, 0.7, "fist")),
    GestureScript("wave", 0.7, np.array([key(-2.0, -0.8, "open", -0.5), key(-0.9, -0.9, "open", 0.4)]), None, True),
    GestureScript("circle", 1.1, np.array(_CIRCLE), None, periodic=True),
)
