"""Cut movements out of a stream at pauses (chapter 5).

A hand that leaves its rest pauses briefly where the gesture begins. The thesis stops there; a gesture's end is
found in the same way, backward from where the hands come to rest again.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.events import Part
from bimanual_ros.segments.features import PAIR, Observations
from bimanual_ros.segments.packed import OCCLUDED
from bimanual_ros.segments.thesis.movement import Movement
from bimanual_ros.segments.ticks import TICK, ticks_between

PAUSE_SPEED = 1.0  # hand sizes/s: the threshold on equation 5.9
PAUSE_SHARE = 0.35  # of the speed on the way up; sampling seldom catches the instant at which a quick hand stands
RAISED = 0.6  # hand sizes above where the hands set out
REST_PAUSE = 0.25  # s that ends a movement when the hands are down
RAISED_PAUSE = 1.2  # s that ends one when they are not
HELD = 0.5  # s of such a pause that belong to the gesture
LOW_PERCENTILE = 35  # of a movement's heights; well below this, the hand is still on its way
SHORTEST, LONGEST = 0.3, 20.0  # s; of a longer movement the end is kept
TAKES_PART = 0.4  # of the movement's time that a hand must be raised or moving


class _Tick(NamedTuple):
    row: Array
    heights: list[float]  # px upward, with the camera's motion taken out; NaN for a hand that is not seen
    active: list[bool]  # raised or moving


class PauseCutter:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.part: Part = "rest"
        self._ticks: deque[_Tick] = deque(maxlen=round(LONGEST / TICK))
        self._time: float | None = None
        self._present = np.ones(PAIR, bool)

    def step(self, row: Array, seen: Observations, last: bool) -> Movement | None:
        """One packed frame and its features; the movement that this frame shows to be over, if any."""
        frame, time = row[0], float(row["time"][0])
        before, self._time = self._time, time
        hands, present = frame["hands"], seen.present[0, :PAIR] > 0
        moves = bool((np.hypot(*hands["velocity"].T) * present > PAUSE_SPEED).any())
        engaged, was_present, self._present = seen.engaged[0, :PAIR] > 0.5, self._present, present
        moves |= bool((engaged & ~was_present).any())  # a quick hand may be found only once it is up
        if self.part == "rest":
            if not moves:
                return None
            self.part, self._drift, self._floor = "begin", 0.0, np.nan
        middle = frame["frame_size"] / 2
        motion, down = frame["camera_motion"], frame["upright"][1]
        self._drift += float((motion[:, :2] @ middle + motion[:, 2] - middle) @ down)
        heights = np.where(present, self._drift - (hands["box"][:, :2] + hands["box"][:, 2:]) @ down / 2, np.nan)
        self._floor = np.fmin(self._floor, np.fmax(*heights))
        active = engaged | (heights > self._floor + RAISED * hands["size"])
        if before is not None:
            self._ticks.extend([_Tick(row, heights.tolist(), active.tolist())] * len(ticks_between(before, time)))
        if seen.engaged[0, PAIR]:
            self.part = "occlusion"
        elif self.part == "occlusion":
            self.part = "middle"
        if moves:
            self._moved = time
        if moves or active.any():
            self._active = time
        if not (last or time - self._active >= REST_PAUSE or time - self._moved >= RAISED_PAUSE):
            return None
        ticks = [tick for tick in self._ticks if tick.row["time"][0] <= min(self._active, self._moved + HELD)]
        self.part = "rest"
        self._ticks.clear()
        return _between_pauses(ticks)


def _between_pauses(ticks: list[_Tick]) -> Movement | None:
    if len(ticks) * TICK < SHORTEST:
        return None
    rows = np.concatenate([tick.row for tick in ticks])
    present = rows["hands"]["state"] >= OCCLUDED
    if not len(seen := np.flatnonzero(present.any(axis=1))):
        return None
    top = np.fmax.reduce([tick.heights for tick in ticks], axis=1) / np.median(rows["hands"]["size"][present])
    height = np.interp(np.arange(seen[0], seen[-1] + 1), seen, top[seen])
    start, stop = first_pause(height), len(height) - first_pause(height[::-1])
    if (missing := round(SHORTEST / TICK) - (stop - start)) > 0:
        if start == 0 or stop == len(height):  # only the way up, or down
            return None
        start, stop = max(start - missing // 2, 0), min(stop + (missing + 1) // 2, len(height))
    kept = slice(seen[0] + start, seen[0] + stop)
    shares = (np.array([tick.active for tick in ticks]) & present)[kept].mean(axis=0)
    if not shares.any():
        return None
    return Movement.of(rows[kept], shares >= TAKES_PART * shares.max())


def first_pause(height: Array) -> int:
    """The tick at which a hand that comes up from rest stops rising; 0 if it does not come from there."""
    lifted = height > height[0] + RAISED
    if height[0] > height.min() + RAISED or not lifted.any():
        return 0
    lifted &= height > np.percentile(height[lifted], LOW_PERCENTILE) - RAISED  # a hand lost on its way seems to stand
    rise = np.gradient(height, TICK)
    paused = lifted & (rise < np.maximum(PAUSE_SPEED, PAUSE_SHARE * np.maximum.accumulate(rise)))
    return int(paused.argmax())
