"""Cut movements out of a stream at pauses (chapter 5).

A hand that leaves its rest pauses briefly where the gesture begins. The thesis stops there; a gesture's end is
found in the same way, backward from where the hands come to rest again.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from bimanual_ros.features.observations import PAIR, Observations
from bimanual_ros.features.packed import OCCLUDED
from bimanual_ros.features.ticks import TICK, ticks_between
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.records.segments import Part

PAUSE_SPEED = 1.0  # hand sizes/s: the threshold on equation 5.9
PAUSE_SHARE = 0.35  # of the speed on the way up; sampling seldom catches the instant at which a quick hand stands
RAISED = 0.6  # hand sizes above where the hands set out
LANDED = 0.4  # and on their return
LANDING_PAUSE = 0.11  # s that ends a movement when the hands are back where they rose from
REST_PAUSE = 0.25  # s that ends one when no hand is raised or moves
RAISED_PAUSE = 1.2  # s that ends any
HELD = 0.5  # s of such a pause that belong to the gesture
ON_THE_WAY = 0.8  # hand sizes below three quarters of a movement, where a halt is not its pause
SHORTEST, LONGEST = 0.3, 20.0  # s; of a longer movement the end is kept
TAKES_PART = 0.4  # of the movement's time that a hand must be raised or moving


class _Tick(NamedTuple):
    row: Array
    heights: list[float]  # px upward, with the camera's motion taken out; NaN for a hand that is not seen
    active: list[bool]  # raised or moving


class _Outing:
    """The hands' time away from rest. Its times are the last at which each thing was so."""

    def __init__(self, time: float) -> None:
        self.ticks: deque[_Tick] = deque(maxlen=round(LONGEST / TICK))
        self._moved = self._active = self._aloft = time
        self._drift = self._fastest = 0.0
        self._floor = self._peak = np.nan

    def note(self, row: Array, present: Array, engaged: Array, speed: float, ticks: int) -> None:
        frame, time = row[0], float(row["time"][0])
        hands, middle = frame["hands"], frame["frame_size"] / 2
        motion, down = frame["camera_motion"], frame["upright"][1]
        self._drift += float((motion[:, :2] @ middle + motion[:, 2] - middle) @ down)
        heights = np.where(present, self._drift - (hands["box"][:, :2] + hands["box"][:, 2:]) @ down / 2, np.nan)
        top, size = np.fmax(*heights), hands["size"].max()
        self._floor, self._peak = np.fmin(self._floor, top), np.fmax(self._peak, top)
        self._fastest = max(self._fastest, speed)
        active = engaged | (heights > self._floor + RAISED * size)
        self.ticks.extend([_Tick(row, heights.tolist(), active.tolist())] * ticks)
        if speed >= PAUSE_SPEED:
            self._moved = time
        if speed >= PAUSE_SPEED or active.any():
            self._active = time
        landed = top < self._floor + LANDED * size and self._peak > self._floor + 2 * RAISED * size
        if not (landed and speed < PAUSE_SHARE * self._fastest):
            self._aloft = time

    def is_over(self, time: float) -> bool:
        return time > min(self._aloft + LANDING_PAUSE, self._active + REST_PAUSE, self._moved + RAISED_PAUSE)

    def movement(self) -> Movement | None:
        end = min(self._active, self._moved + HELD)
        return _between_pauses([tick for tick in self.ticks if tick.row["time"][0] <= end])


class PauseCutter:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.part: Part = "rest"
        self._outing: _Outing | None = None
        self._before: tuple[float, Array] | None = None

    def step(self, row: Array, seen: Observations, last: bool) -> Movement | None:
        """One packed frame and its features; the movement that this frame shows to be over, if any."""
        time, present, engaged = float(row["time"][0]), seen.present[0, :PAIR] > 0, seen.engaged[0, :PAIR] > 0.5
        (before, was_present), self._before = self._before or (time, present), (time, present)
        speed = float((np.hypot(*row["hands"]["velocity"][0].T) * present).max())
        if (engaged & ~was_present).any():  # a quick hand may be found only once it is up
            speed = max(speed, PAUSE_SPEED)
        if not self._outing:
            if speed < PAUSE_SPEED:
                return None
            self.part, self._outing = "begin", _Outing(time)
        outing = self._outing
        outing.note(row, present, engaged, speed, len(ticks_between(before, time)))
        if last or outing.is_over(time):
            self.part, self._outing = "rest", None
            return outing.movement()
        if seen.engaged[0, PAIR]:
            self.part = "occlusion"
        elif self.part == "occlusion":
            self.part = "middle"
        return None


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
    lifted &= height > np.percentile(height[lifted], 25) - ON_THE_WAY  # a hand that is lost there seems to stand
    rise = np.gradient(height, TICK)
    paused = lifted & (rise < np.maximum(PAUSE_SPEED, PAUSE_SHARE * np.maximum.accumulate(rise)))
    return int(paused.argmax())
