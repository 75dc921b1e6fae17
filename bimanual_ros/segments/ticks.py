"""Resample frames to the models' own steady rate, so that no frame rate changes a score."""

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.features import Layout, Observations

TICK = 0.05  # s


def ticks_between(after: float, until: float) -> Array:
    """The multiples of TICK in (after, until], with a margin for rounding."""
    return np.arange(int(after / TICK + 1e-4) + 1, int(until / TICK + 1e-4) + 1) * TICK


def blend(before: Observations, after: Observations, share: Array, layout: Layout) -> Observations:
    """What was seen `share` of the way from one frame to the next. A missing group does not pull its neighbour."""
    share = share[:, None].astype(np.float32)
    late = after.weights * share
    weights = before.weights * (1 - share) + late
    pull = (late / (weights + 1e-9))[:, layout.group_of_value]
    return Observations(
        before.values + pull * (after.values - before.values),
        weights,
        before.present + share * (after.present - before.present),
        before.engaged + share * (after.engaged - before.engaged),
    )


def resample(frames: Observations, times: Array, layout: Layout) -> tuple[Observations, Array]:
    """A whole recording at once: its ticks, and the frame that completes each."""
    ticks = ticks_between(times[0], times[-1])
    later = np.searchsorted(times, ticks - 1e-6).clip(1, len(times) - 1)
    share = (ticks - times[later - 1]) / (times[later] - times[later - 1])
    return blend(frames[later - 1], frames[later], share, layout), later
