"""Any number of distinct gestures from a seed."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.scenes.gestures import GestureScript, along, key, mirrored
from bimanual_ros.scenes.hand_model import PLACE, POSES

Kind = Literal["two-handed", "periodic", "one-handed"]
KINDS: tuple[Kind, ...] = ("two-handed", "periodic", "one-handed")

REACH = np.array([(-2.3, -1.5), (-0.6, 0.9)])  # hand sizes: the corners of the right hand's own space
STROKE = (0.9, 2.0)  # hand sizes from one key to the next
CONTACT_SHARE = 0.6  # of two-handed gestures
LEAST_DIFFERENCE = 0.55  # between two gestures: root mean square, in hand sizes, radians and curls
SAMPLES = 12  # moments at which two gestures are compared


def vocabulary(count: int, seed: int = 0, kinds: Sequence[Kind] = KINDS) -> list[GestureScript]:
    """The kinds take turns. A longer vocabulary begins with the shorter, so its further gestures are untaught ones."""
    rng = np.random.default_rng(seed)
    gestures: list[GestureScript] = []
    known = np.empty((0, SAMPLES, 2, 9))
    while len(gestures) < count:
        gesture = _invent(f"g{len(gestures):03}", kinds[len(gestures) % len(kinds)], rng)
        course = _course(gesture)
        phases = [np.roll(course, shift, axis=0) for shift in range(SAMPLES if gesture.periodic else 1)]
        moving = (gesture.right is not None) + (gesture.left is not None)
        differences = (((known - phase) ** 2).sum(axis=(1, 2, 3)) / SAMPLES / moving for phase in phases)
        if all((difference > LEAST_DIFFERENCE**2).all() for difference in differences):
            gestures.append(gesture)
            known = np.concatenate([known, course[None]])
    return gestures


def _invent(label: str, kind: Kind, rng: np.random.Generator) -> GestureScript:
    count = int(rng.integers(3, 5))
    duration = count * rng.uniform(0.3, 0.42)
    right = _strokes(count, rng)
    if kind == "one-handed":
        return GestureScript(label, duration, right, None)
    # People mostly move both hands as mirror images (thesis 7.3.1).
    left = mirrored(right if rng.random() < 0.5 else _strokes(count, rng))
    if rng.random() < CONTACT_SHARE:
        meeting = int(rng.integers(1, count - 1))
        height = (right[meeting, 1] + left[meeting, 1]) / 2
        right[meeting, PLACE], left[meeting, PLACE] = (-0.15, height), (0.15, height)
    return GestureScript(label, duration, right, left, kind == "periodic")


def _strokes(count: int, rng: np.random.Generator) -> Array:
    places = [rng.uniform(*REACH)]
    while len(places) < count:
        place = rng.uniform(*REACH)
        if STROKE[0] < np.linalg.norm(place - places[-1]) < STROKE[1]:
            places.append(place)
    first, last = rng.choice(list(POSES), 2)
    change = rng.integers(1, count + 1)
    leans = np.linspace(rng.uniform(-0.8, 0.8), rng.uniform(-0.8, 0.8), count)
    return np.array([key(x, y, first if n < change else last, leans[n]) for n, (x, y) in enumerate(places)])


def _course(gesture: GestureScript) -> Array:
    """Moments x hands x state, wherever in the picture the gesture is made."""
    progress = np.linspace(0, 1, SAMPLES, endpoint=not gesture.periodic)
    hands = [keys for keys in (gesture.right, gesture.left) if keys is not None]
    course = np.zeros((SAMPLES, 2, 9))
    course[:, : len(hands)] = np.stack([along(keys, progress, gesture.periodic) for keys in hands], axis=1)
    course[:, : len(hands), PLACE] -= course[:, : len(hands), PLACE].mean(axis=(0, 1))
    return course
