"""Cut the gesture itself out of an example: without the rest, and the way to and from it."""

import numpy as np

from bimanual_ros.features.observations import Observations, is_sure, layout_for, observe
from bimanual_ros.features.packed import OCCLUDED
from bimanual_ros.features.ticks import TICK, resample
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.examples import Example

LEAST_LIFT = 0.9  # hand sizes; hands that rise less than this did not come from rest
REST_BAND = (0.4, 0.2)  # hand sizes, and share of the lift: the higher of them above the lowest point is still rest
TRAVEL_SPEED = (1.0, 0.25)  # hand sizes/s, and share of its top speed: a hand that rises or sinks faster is on its way
CHEST = 1.8  # face sizes below the face; a hand that is higher is not at rest, though it may be first seen there
BELOW_STROKE = 0.6  # hand sizes under most of the gesture, where a hand that halts is still on its way
LONGEST_DIP, LONGEST_LOSS = 0.7, 1.5  # s that a gesture may spend at the height of rest, and out of sight
SHORTEST_STROKE = 0.35  # s


def ticks_of(example: Example) -> tuple[Observations, Array]:
    """An example at the models' rate, and the packed frame at each tick."""
    rows, kind = example.packed.rows, example.packed.kind
    ticks, frames = resample(observe(rows, kind), rows["time"], layout_for(kind))
    steady = rows.copy()
    drift = np.cumsum(_camera_shift(rows), axis=0)
    steady["hands"]["box"] -= np.tile(drift, 2)[:, None]
    steady["face"] -= np.tile(drift, 2)
    return ticks, steady[frames]


def _camera_shift(rows: Array) -> Array:
    middle = np.column_stack([rows["frame_size"] / 2, np.ones(len(rows))])
    return (rows["camera_motion"] @ middle[..., None])[..., 0] - middle[:, :2]


def heights(rows: Array) -> Array:
    """Ticks x hands, in hand sizes upward; NaN where a hand is not seen."""
    hands = rows["hands"]
    # A hand that the detector only carries on drifts, most of all as it leaves the picture.
    seen = is_sure(hands) if is_sure(hands).any() else hands["state"] >= OCCLUDED
    return np.where(seen, -_downward(hands["box"], rows) / np.median(hands["size"][seen]), np.nan)


def _downward(boxes: Array, rows: Array) -> Array:
    """Of ticks x boxes, the centres' places down the upright picture, in pixels."""
    return ((boxes[..., :2] + boxes[..., 2:]) / 2 * rows["upright"][:, None, 1]).sum(axis=-1)


def _above_chest(rows: Array) -> Array:
    face = rows["face"][:, None]
    below = (_downward(rows["hands"]["box"], rows) - _downward(face, rows)) / (face[..., 2] - face[..., 0])
    return (is_sure(rows["hands"]) & (below < CHEST)).any(axis=1)


def stroke(ticks: Observations, rows: Array) -> slice:
    top = np.fmax.reduce(heights(rows), axis=1)
    in_view = longest_run(~np.isnan(top), LONGEST_LOSS)
    seen = np.flatnonzero(~np.isnan(top))
    height = np.interp(np.arange(len(top)), seen, top[seen])[in_view]
    run = _without_rest(height, ticks.engaged[in_view], rows[in_view], until_end=in_view.stop == len(top))
    spare = max(round(SHORTEST_STROKE / TICK) - (run.stop - run.start), 0)
    start, stop = max(run.start - spare // 2, 0), min(run.stop + (spare + 1) // 2, len(height))
    return slice(in_view.start + start, in_view.start + stop)


def _without_rest(height: Array, engaged: Array, rows: Array, until_end: bool) -> slice:
    """`height` is the higher hand's, while any is in view. `until_end`: that is until the example ends."""
    floor, lift = height.min(), np.ptp(height)
    level = floor + max(REST_BAND[0], REST_BAND[1] * lift)
    # With no face to show where rest is, hands that start high and stay in view may have sunk as their gesture.
    sinks = height[0] > level and until_end and np.isnan(rows["face"]).all()
    moving = engaged.max(axis=1) > 0.5
    if lift < LEAST_LIFT or min(height[0], height[-1]) > level or (sinks and not _done_before_sinking(height, moving)):
        run = longest_run(moving, LONGEST_LOSS) if moving.sum() * TICK >= SHORTEST_STROKE else slice(0, len(height))
        never = np.zeros(len(height), bool)
        return run if until_end or len(height) < 2 else _without_travel(height, run, never, never)
    raised = _above_chest(rows)
    at_work = (height > level) | raised
    at_work[: _resting(height, raised)] = False
    at_work[len(height) - _resting(height[::-1], raised[::-1]) :] = False
    run = longest_run(at_work, LONGEST_DIP)
    low = (height < np.percentile(height[run], 30) - BELOW_STROKE) & ~raised
    # A gesture may end low, as one that pushes down does. Only a halt that is nearly at rest is on the way there.
    return _without_travel(height, run, low, low & (height < floor + LEAST_LIFT))


def _done_before_sinking(height: Array, moving: Array) -> bool:
    """Whether the hands made a whole movement where they started, and only then sank and came to rest."""
    high = np.argmax(height < height[0] - REST_BAND[0])
    return bool(moving[:high].sum() * TICK > SHORTEST_STROKE and not moving[-round(SHORTEST_STROKE / TICK) :].any())


def _without_travel(height: Array, run: slice, on_way_up: Array, on_way_down: Array) -> slice:
    """The flags mark the ticks at which even a hand that halts is on its way."""
    rise = np.gradient(height, TICK)[run]
    rising, falling = _travel(rise, on_way_up[run]), _travel(-rise[::-1], on_way_down[run][::-1])
    if rising and falling and (len(rise) - rising - falling) * TICK <= SHORTEST_STROKE:
        # Next to nothing happens at the top, so the gesture is the rise or the fall itself: the more deliberate one.
        rising, falling = (0, falling) if rise[:rising].mean() < -rise[-falling:].mean() else (rising, 0)
    return slice(run.start + rising, max(run.stop - falling, run.start + rising))


def _resting(height: Array, raised: Array) -> int:
    """For how many ticks the hands stay at their first height, if that is rest. They may rest higher at one end."""
    if raised[0] or height.max() - height[0] < LEAST_LIFT:
        return 0
    return int(np.argmax(height > height[0] + REST_BAND[0]))


def longest_run(flags: Array, longest_gap: float) -> slice:
    indices = np.flatnonzero(flags)
    run = max(np.split(indices, np.flatnonzero(np.diff(indices) * TICK > longest_gap) + 1), key=len)
    return slice(int(run[0]), int(run[-1]) + 1)


def _travel(rise: Array, low: Array) -> int:
    """How many ticks the first ascent lasts."""
    fast = rise > np.maximum(TRAVEL_SPEED[0], TRAVEL_SPEED[1] * np.maximum.accumulate(rise))
    return int(np.argmin(fast | low))
