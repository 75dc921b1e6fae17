"""Cut the gesture itself out of an example: without the rest, and the way to and from it."""

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.examples import Example
from bimanual_ros.segments.features import Observations, layout_for, observe
from bimanual_ros.segments.ticks import TICK, resample


def ticks_of(example: Example) -> tuple[Observations, Array]:
    rows, detector = example.packed.rows, example.packed.detector
    ticks, frames = resample(observe(rows, detector), rows["time"], layout_for(detector))
    return ticks, rows[frames]


def stroke(ticks: Observations, rows: Array) -> slice:
    engaged = np.flatnonzero(ticks.engaged.max(axis=1) > 0.5)
    if len(engaged) < 4:
        return slice(0, len(ticks))
    first, last = engaged[0], engaged[-1]
    rise = (-rows["hands"]["velocity"][..., 1] * ticks.engaged)[first : last + 1]

    def travel(upward: Array) -> int:
        peak = int(upward[: min(len(upward) // 3, int(0.6 / TICK)) + 1].argmax())
        return 0 if upward[peak] < 2 else peak + int(np.argmax(upward[peak:] < 0.5 * upward[peak]))

    begin, end = first + travel(rise.max(axis=1)), last + 1 - travel((-rise).max(axis=1)[::-1])
    return slice(begin, end) if end - begin >= 6 else slice(first, last + 1)
