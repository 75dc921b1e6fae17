"""Gestures as a person makes them: one after another, and never twice quite the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.scenes.gestures import GestureScript, along, key, minimum_jerk, mirrored
from bimanual_ros.scenes.hand_model import PLACE, RELAXED

RATE = 120  # states a second
REST = key(-1.5, 1.9, RELAXED, 0.2)
OUT_OF_VIEW = 3.5  # hand sizes further down
REACH_TIME, REACH_SPEED = 0.2, 8.0  # s, and hand sizes/s beyond that, to get from one place to the next
# How takes differ, at a variation of 1.
PLACE_RANGE = (0.5, 0.25)  # hand sizes either way
SIZE_RANGE, EXTENT_RANGE, SPEED_RANGE = 1.12, 1.12, 1.25  # factors either way
KEY_SPREAD = np.array([0.07, 0.07, 0.07, *[0.04] * 6])  # standard deviations of each key's state
PACE_RANGE = 0.05  # of the gesture's duration, by which its middle comes early or late
TREMOR = 0.012  # hand sizes


@dataclass(frozen=True)
class Span:
    label: str
    start: float  # s; the hands have arrived at the gesture's first key
    end: float
    repetitions: int = 1


@dataclass(frozen=True)
class Performance:
    states: Array  # moments at RATE x (right, left) x state
    spans: tuple[Span, ...] = ()
    size: float = 1.0  # of this person's hands and movements, against the usual

    @property
    def duration(self) -> float:
        return (len(self.states) - 1) / RATE

    def at(self, time: float) -> Array:
        position = min(max(time * RATE, 0), len(self.states) - 1)
        index = min(int(position), len(self.states) - 2)
        return self.states[index] + (position - index) * (self.states[index + 1] - self.states[index])


def perform(
    gestures: Sequence[GestureScript],
    seed: int = 0,
    *,
    rest: float = 0.5,
    repetitions: int | Sequence[int] = 3,
    variation: float = 1.0,
    hands_leave: bool = False,
) -> Performance:
    """With a `rest` of 0 s the hands go straight from one gesture to the next.

    `repetitions` counts the cycles of the periodic gestures: one number for all, or one for each gesture.
    With `hands_leave`, a hand at rest is below the picture.
    """
    rng = np.random.default_rng(seed)
    resting = np.stack([REST, mirrored(REST)])
    resting[:, 1] += OUT_OF_VIEW * hands_leave
    pause = np.repeat(resting[None], max(round(rest * RATE), 2), axis=0)
    parts, spans, moments = [pause], [], len(pause)
    for gesture, count in zip(gestures, np.broadcast_to(repetitions, len(gestures)), strict=True):
        cycles = int(count) if gesture.periodic else 1
        take = _take(gesture, cycles, resting, variation, rng)
        moves = [_reach(parts[-1][-1], take[0]), take]
        start = moments + len(moves[0])
        spans.append(Span(gesture.label, start / RATE, (start + len(take)) / RATE, cycles))
        if rest:
            moves += [_reach(take[-1], resting), pause]
        parts += moves
        moments += sum(map(len, moves))
    if not rest:
        parts += [_reach(parts[-1][-1], resting), pause]
    states = np.concatenate(parts)
    states[..., PLACE] += variation * tremor(len(states), rng)
    return Performance(states, tuple(spans), SIZE_RANGE ** (variation * rng.uniform(-1, 1)))


def fidget(duration: float, seed: int = 0) -> Performance:
    """Aimless movement of loosely held hands, which is no gesture."""
    rng = np.random.default_rng(seed)
    count = max(round(duration / 0.9), 2)
    progress = np.linspace(0, 1, round(duration * RATE) + 1)
    keys = np.tile(key(-1.5, 0.8, RELAXED), (2, count, 1)) + rng.normal(0, [0.45, 0.6, 0.4, *[0.2] * 6], (2, count, 9))
    return Performance(np.stack([along(keys[0], progress, False), along(mirrored(keys[1]), progress, False)], axis=1))


def tremor(moments: int, rng: np.random.Generator) -> Array:
    """Moments x hands x (x, y): nobody holds quite still."""
    angle = 2 * np.pi * np.arange(moments)[:, None, None, None] / RATE * rng.uniform(0.3, 2.5, (2, 2, 3))
    return TREMOR * np.sin(angle + rng.uniform(0, 2 * np.pi, (2, 2, 3))).sum(axis=-1) / np.sqrt(1.5)


def _take(gesture: GestureScript, cycles: int, resting: Array, variation: float, rng: np.random.Generator) -> Array:
    speed, extent = np.array([SPEED_RANGE, EXTENT_RANGE]) ** (variation * rng.uniform(-1, 1, 2))
    shift = variation * rng.uniform(-1, 1, 2) * PLACE_RANGE
    progress = np.linspace(0, 1, round(gesture.duration * cycles / speed * RATE))
    progress += variation * rng.uniform(-1, 1) * PACE_RANGE * np.sin(np.pi * progress)
    if not gesture.periodic:
        progress = (progress + minimum_jerk(progress)) / 2
    states = np.repeat(resting[None], len(progress), axis=0)
    for hand, keys in enumerate((gesture.right, gesture.left)):
        if keys is not None:
            keys = np.tile(keys, (cycles, 1))
            keys = keys + variation * rng.normal(0, KEY_SPREAD, keys.shape)
            keys[:, PLACE] = keys[:, PLACE] * extent + shift
            states[:, hand] = along(keys, progress, gesture.periodic)
    return states


def _reach(start: Array, end: Array) -> Array:
    distance = np.linalg.norm((end - start)[:, PLACE], axis=1).max()
    progress = np.linspace(0, 1, round((REACH_TIME + distance / REACH_SPEED) * RATE))
    return start + minimum_jerk(progress)[:, None, None] * (end - start)
