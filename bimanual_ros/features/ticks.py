"""Resample frames to the models' own steady rate, so that no frame rate changes a score."""

from dataclasses import replace

import numpy as np

from bimanual_ros.features.observations import CHANGE, PACE, PAIR, TRAJECTORY, Layout, Observations
from bimanual_ros.geometry import Array, lengths

TICK = 0.05  # s
ROUNDING = 5e-6  # s by which a frame may seem to come before the tick that it falls on
LONGEST_GUESS = 0.15  # s from the nearest frame, beyond which a tick is unknown
CHANGE_LAG = 3  # ticks over which the fingers' change is taken
BRISK_CHANGE = 0.4  # hand sizes; well above this, only the change's direction counts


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
        weights * (np.minimum(ticks - times[earlier], times[later] - ticks) < LONGEST_GUESS)[:, None],
        before.present + share * (after.present - before.present),
        before.engaged + share * (after.engaged - before.engaged),
        after.appearances,
    )
    return blended, later


class Motion:
    """Adds to a stream of ticks what needs the earlier ones: the fingers' change, and each hand's trajectory."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        (self._change_groups, self._changes), (_, self._trajectories) = layout.find(CHANGE), layout.find(TRAJECTORY)
        self.clear()

    def clear(self) -> None:
        self._fingers = np.zeros((CHANGE_LAG, len(self._changes)), np.float32)
        self._finger_weights = np.zeros((CHANGE_LAG, len(self._change_groups)), np.float32)
        self._travelled = np.zeros((PAIR, 2), np.float32)

    def added(self, ticks: Observations) -> Observations:
        values, weights, count = ticks.values.copy(), ticks.weights.copy(), len(ticks)
        if not count:
            return ticks
        # Summed velocities, not places: they need no face, and the camera's motion is out of them.
        headings = values[:, self._layout.headings].reshape(count, PAIR, 2)
        steps = headings * (PACE * TICK * ticks.present[:, :PAIR, None] / (1 - lengths(headings)))
        travelled = self._travelled + np.cumsum(steps, axis=0)
        self._travelled = travelled[-1]
        values[:, self._trajectories] += travelled.reshape(count, -1)
        if len(self._changes):
            fingers = np.concatenate([self._fingers, values[:, self._changes]])
            known = np.concatenate([self._finger_weights, weights[:, self._change_groups]])
            self._fingers, self._finger_weights = fingers[count:], known[count:]
            change = (fingers[CHANGE_LAG:] - fingers[:count]).reshape(count, PAIR, -1)
            values[:, self._changes] = (change / (lengths(change) + BRISK_CHANGE)).reshape(count, -1)
            weights[:, self._change_groups] *= known[:count]
        return replace(ticks, values=values, weights=weights)
