"""Resample frames to the models' own steady rate, so that no frame rate changes a score."""

import numpy as np

from bimanual_ros.features.observations import Layout, Observations
from bimanual_ros.geometry import Array

TICK = 0.05  # s
ROUNDING = 5e-6  # s by which a frame may seem to come before the tick that it falls on


def ticks_between(after: float, until: float) -> Array:
    """The multiples of TICK in (after, until]."""
    return np.arange(int((after + ROUNDING) / TICK) + 1, int((until + ROUNDING) / TICK) + 1) * TICK


def resample(frames: Observations, times: Array, layout: Layout) -> tuple[Observations, Array]:
    """The ticks after the first frame, and the frame that completes each. A missing group pulls no neighbour."""
    ticks = ticks_between(times[0], times[-1])
    earlier = times[1:-1].searchsorted(ticks - ROUNDING)
    later = earlier + 1
    share = ((ticks - times[earlier]) / (times[later] - times[earlier]))[:, None].astype(np.float32)
    before, after = frames[earlier], frames[later]
    late = after.weights * share
    weights = before.weights * (1 - share) + late
    pull = (late / (weights + 1e-9))[:, layout.group_of_value]
    blended = Observations(
        before.values + pull * (after.values - before.values),
        weights,
        before.present + share * (after.present - before.present),
        before.engaged + share * (after.engaged - before.engaged),
        after.appearances,
    )
    return blended, later
