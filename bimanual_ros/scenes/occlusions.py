"""Hands that meet, in the thesis's four classes of movement (7.3), and whether a tracker kept them apart."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.geometry import Array, Box, centre
from bimanual_ros.records.detections import HandDetections
from bimanual_ros.records.tracks import Side
from bimanual_ros.scenes.gestures import key, minimum_jerk
from bimanual_ros.scenes.hand_model import LEAN, PLACE, POSES
from bimanual_ros.scenes.performance import KEY_SPREAD, RATE, Performance, tremor
from bimanual_ros.scenes.scene import Scene, VirtualCamera

STILL = 0.2  # s before and after the movement
LEG_TIMES = (0.25, 1.0)  # s from one waypoint to the next: fast to slow
HALF_DISTANCES = (1.3, 1.9)  # hand sizes from each hand's start to the meeting point
RATES = (15.0, 30.0, 60.0)  # frames/s
FRAME = (320, 240)  # px; hands are 40 px long
SHAPE_CHANGE_SHARE = 0.5
SHAPE_CHANGE_TIME = 0.15  # s
CENTRED = 0.4  # hand sizes within which a box is on a hand


@dataclass(frozen=True)
class Encounter:
    """Each hand's waypoints along the line of approach. The hands meet at 0, and a repeat is a pause."""

    name: str
    thesis_class: int
    right: tuple[float, ...]
    left: tuple[float, ...]
    bounces: bool = False  # turns round at full speed
    pauses_then_passes: bool = False  # moves like a return, so the hands keep their shape: it is the only cue
    obstacle: bool = False  # stands at the right hand's second waypoint


MOVEMENTS = (
    Encounter("pass", 1, (-1, 1), (1, -1)),
    Encounter("pass and pass back", 1, (-1, 1, -1), (1, -1, 1)),
    Encounter("pass a still hand", 1, (-1, 1), (0, 0)),
    Encounter("pause, then pass", 1, (-1, 0, 0, 1), (1, 0, 0, -1), pauses_then_passes=True),
    Encounter("collide", 2, (-1, -0.12, -1), (1, 0.12, 1), bounces=True),
    Encounter("touch a still hand", 2, (-1, -0.15, -1), (0, 0, 0)),
    Encounter("overlap and return", 3, (-1, -0.04, -1), (1, 0.04, 1)),
    Encounter("pause, then return", 3, (-1, 0, 0, -1), (1, 0, 0, 1)),
    Encounter("go behind an obstacle", 4, (-1.1, 0, 0, -1.1), (1.1, 1.05, 1.05, 1.1), obstacle=True),
    Encounter("leave and come back", 4, (-1, -4, -4, -0.6), (1, 0.3, -0.5, 1)),
)


def occlusion_scene(number: int) -> tuple[Encounter, Scene]:
    """Scene `number` is its own seed. Any 60 in a row hold each movement at each rate, with either camera."""
    rng = np.random.default_rng(number)
    rest, which = divmod(number, len(MOVEMENTS))
    movement, rate, moving = MOVEMENTS[which], RATES[rest % 3], rest // 3 % 2
    camera = (
        VirtualCamera(*FRAME, rate, pan=1.0, approach=0.25, exposure=1 / 100) if moving else VirtualCamera(*FRAME, rate)
    )
    places = _places(movement, rng)
    states = _shapes(movement, places, rng)
    states[..., PLACE] = places + tremor(len(places), rng)
    obstacle = (-0.8, -0.8, 0.8, 0.8) if movement.obstacle else None
    return movement, Scene(Performance(states), camera, number, obstacle)


def detect(scene: Scene) -> list[HandDetections]:
    segmentation = Segmentation(SegmentationSettings(detector="threshold"))
    return [segmentation.step(frame) for frame in scene.frames()]


def swapped(scene: Scene, boxes: Sequence[dict[int, Box]]) -> bool:
    """Whether a hand ends without the id that it began with. `boxes` holds each frame's boxes by id."""
    count = round(STILL * scene.camera.rate)
    frames = range(len(boxes))
    for side in ("right", "left"):
        first, last = (_id_on(scene, boxes, side, part) for part in (frames[:count], frames[-count:]))
        if first is None or first != last:
            return True
    return False


def is_on(scene: Scene, box: Box, side: Side, time: float) -> bool:
    return math.dist(centre(box), centre(scene.boxes(time)[side])) < CENTRED * scene.hand_size


def _id_on(scene: Scene, boxes: Sequence[dict[int, Box]], side: Side, frames: range) -> int | None:
    votes = Counter(
        number
        for frame in frames
        for number, box in boxes[frame].items()
        if is_on(scene, box, side, frame / scene.camera.rate)
    )
    return max(votes, key=votes.__getitem__, default=None)


def _places(movement: Encounter, rng: np.random.Generator) -> Array:
    waypoints = np.array([movement.right, movement.left], float).T
    pace = np.exp(rng.uniform(*np.log(LEG_TIMES)))
    legs = []
    for index, (start, end) in enumerate(pairwise(waypoints)):
        stride = max(np.abs(end - start).max(), 1) ** 0.5
        time = np.linspace(0, 1, round(pace * stride * rng.uniform(0.8, 1.25) * RATE))[:, None]
        # A bounce cuts the stroke off before it has slowed down.
        struck = minimum_jerk(0.65 * (1 - time if index else time)) / minimum_jerk(np.array(0.65))
        progress = (1 - struck if index else struck) if movement.bounces else minimum_jerk(time)
        legs.append(start + (end - start) * progress)
    along = np.concatenate(legs) * rng.uniform(*HALF_DISTANCES)
    # Across that line the hands keep a little apart, and half the time travel together (positive synchronisation).
    together = rng.uniform(-0.7, 0.7) * rng.integers(2) * (2 * minimum_jerk(np.linspace(0, 1, len(along))) - 1)
    across = together[:, None] + rng.uniform(-0.17, 0.17, 2)
    places = (along + 1j * across) * np.exp(1j * rng.uniform(0, 2 * np.pi))
    still = round(STILL * RATE)
    return np.pad(np.stack([places.real, places.imag], axis=-1), ((still, still), (0, 0), (0, 0)), mode="edge")


def _shapes(movement: Encounter, places: Array, rng: np.random.Generator) -> Array:
    before = _pair_of_shapes(rng)
    changes = not movement.pauses_then_passes and rng.random() < SHAPE_CHANGE_SHARE
    after = _pair_of_shapes(rng) if changes else before + rng.normal(0, KEY_SPREAD, before.shape)
    closest = np.linalg.norm(places[:, 0] - places[:, 1], axis=1).argmin()
    progress = ((np.arange(len(places)) - closest) / RATE / SHAPE_CHANGE_TIME + 0.5).clip(0, 1)
    return before + minimum_jerk(progress)[:, None, None] * (after - before)


def _pair_of_shapes(rng: np.random.Generator) -> Array:
    right, left = rng.choice(list(POSES), 2)
    pair = np.array([key(0, 0, right), key(0, 0, right if rng.random() < 0.5 else left)])
    pair[:, LEAN] = rng.uniform(-0.8, 0.8, 2)
    return pair
