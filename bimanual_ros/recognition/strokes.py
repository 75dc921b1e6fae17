"""Cut the gesture itself out of an example: without the rest, and the way to and from it."""

import numpy as np

from bimanual_ros.features.observations import Observations, layout_for, observe
from bimanual_ros.features.packed import OCCLUDED
from bimanual_ros.features.ticks import TICK, resample
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.examples import Example

LEAST_LIFT = 0.9  # hand sizes; hands that rise less than this did not come from rest
REST_BAND = (0.4, 0.2)  # hand sizes, and share of the lift: the higher of them above the lowest point is still rest
TRAVEL_SPEED = 1.5  # hand sizes/s; a hand that rises or sinks faster is still on its way
BELOW_STROKE = 0.6  # hand sizes under most of the gesture, where a hand that halts is still on its way
LONGEST_DIP = 0.3  # s that a gesture may spend at the height of rest, or out of sight
SHORTEST_STROKE = 0.35  # s


def ticks_of(example: Example) -> tuple[Observations, Array]:
    """An example at the models' rate, and the packed frame at each tick."""
    rows, kind = example.packed.rows, example.packed.kind
    ticks, frames = resample(observe(rows, kind), rows["time"], layout_for(kind))
    steady = rows.copy()
    drift = np.cumsum(_camera_shift(rows), axis=0)
    steady["hands"]["box"] -= np.tile(drift, 2)[:, None]
    return ticks, steady[frames]


def _camera_shift(rows: Array) -> Array:
    middle = np.column_stack([rows["frame_size"] / 2, np.ones(len(rows))])
    return (rows["camera_motion"] @ middle[..., None])[..., 0] - middle[:, :2]


def heights(rows: Array) -> Array:
    """Ticks x hands, in hand sizes upward; NaN where a hand is not seen."""
    hands = rows["hands"]
    present = hands["state"] >= OCCLUDED
    centres = (hands["box"][..., :2] + hands["box"][..., 2:]) / 2
    down = (centres * rows["upright"][:, None, 1]).sum(axis=-1)
    return np.where(present, -down / np.median(hands["size"][present]), np.nan)


def stroke(ticks: Observations, rows: Array) -> slice:
    top = np.fmax.reduce(heights(rows), axis=1)
    in_view = _longest_run(~np.isnan(top), 1.5)
    seen = np.flatnonzero(~np.isnan(top))
    height = np.interp(np.arange(len(top)), seen, top[seen])[in_view]
    floor, lift = height.min(), np.ptp(height)
    level = floor + max(REST_BAND[0], REST_BAND[1] * lift)
    if lift < LEAST_LIFT or min(height[0], height[-1]) > level:
        moving = ticks.engaged[in_view].max(axis=1) > 0.5
        run = _longest_run(moving, 1.5) if moving.sum() * TICK >= SHORTEST_STROKE else slice(0, len(height))
        return slice(in_view.start + run.start, in_view.start + run.stop)
    run = _longest_run(height > level, LONGEST_DIP)
    rise, low = np.gradient(height, TICK)[run], height[run] < np.percentile(height[run], 30) - BELOW_STROKE
    start, stop = run.start + _travel(rise, low), run.stop - _travel(-rise[::-1], low[::-1])
    spare = max(round(SHORTEST_STROKE / TICK) - (stop - start), 0)
    start, stop = max(start - spare // 2, 0), min(stop + (spare + 1) // 2, len(height))
    return slice(in_view.start + start, in_view.start + stop)


def _longest_run(flags: Array, longest_gap: float) -> slice:
    indices = np.flatnonzero(flags)
    run = max(np.split(indices, np.flatnonzero(np.diff(indices) * TICK > longest_gap) + 1), key=len)
    return slice(int(run[0]), int(run[-1]) + 1)


def _travel(rise: Array, low: Array) -> int:
    """How many ticks the first ascent lasts. A hand that is lost for a moment on its way seems to halt."""
    ahead = np.convolve(rise, np.ones(3) / 3)[2:]
    fast = np.maximum(rise, ahead) > np.maximum(TRAVEL_SPEED, 0.4 * np.maximum.accumulate(rise))
    return int(np.argmin(fast | low))
