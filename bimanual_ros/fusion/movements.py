"""Notice movements that end with no gesture, and say why."""

from collections import deque
from dataclasses import replace

import numpy as np

from bimanual_ros.fusion.weighing import Weighed, what_was_missing
from bimanual_ros.geometry import Array, Box, enclosing
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.outcomes import Reason, Rejection
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.sources.clock import SECOND

SHORTEST, LONGEST = 0.5, 5.0  # s; a longer movement is reported in pieces
REST = 0.4  # s with no hand taking part, which ends a movement
MEMORY = 10.0  # s for which the hands' places are kept
AFTERMATH = 1.0  # s after a gesture, in which the hands are on their way down
SMALLEST_HAND = 24  # px
LOST_SHARE = 0.25  # of a movement, that may pass with a hand lost or with no frame
WELL_BEGUN, BROKEN_OFF = 3.0, -6.0  # evidence that an unfinished gesture is heading for, and has if it never ends
RIVAL_BELIEF = 0.5  # that the gestures must share, for the doubt to be which one it was


class Movements:
    def __init__(self, joined: float) -> None:
        """A movement that starts before `joined` may have begun unseen."""
        self._joined = joined
        self._boxes: deque[tuple[float, Box]] = deque(maxlen=round(MEMORY * 60))
        self._quiet_until = -np.inf
        self._start: float | None = None
        self._sizes: list[float] = []

    def hands_between(self, start: float, end: float) -> Box:
        during = [box for time, box in self._boxes if start <= time <= end]
        return enclosing(*during) if during else self._boxes[-1][1] if self._boxes else (0, 0, 0, 0)

    def explain(self, until: float) -> None:
        """The movement up to `until` was a gesture."""
        self._start, self._quiet_until = None, until + AFTERMATH

    def step(self, event: SegmentEvent, found: Weighed | None, belief: Array, waiting: bool) -> Rejection | None:
        now = event.moment.time
        if event.hands:
            self._boxes.append((now, event.hands))
            if self._start is None and now > self._quiet_until:
                self._start, self._frames, self._lost, self._sizes = now, 0, 0, []
                self._nearest, self._nearest_evidence, self._belief, self._missing = 0, -np.inf, belief, ""
                self._event, self._shortest_step, self._longest_step = event, np.inf, 0.0
        if self._start is None:
            return None
        self._note(event, found, belief)
        over = now - self._boxes[-1][0] > REST or now - self._start > LONGEST
        return self._close(SHORTEST) if event.moment.last or (over and not waiting) else None

    def interrupt(self, moment: Moment) -> Rejection | None:
        """The movement under way cannot be followed to this frame, on whose clock the rejection is."""
        if not (rejection := self._close(shortest=0)):
            return None
        last = rejection.moment
        passed = moment.time - last.time if moment.stream == last.stream else (moment.stamp - last.stamp) / SECOND
        shift = moment.time - max(passed, 0) - last.time
        start, end = rejection.start + shift, rejection.end + shift
        return replace(rejection, moment=moment, reason="interrupted", start=start, end=end)

    def _close(self, shortest: float) -> Rejection | None:
        start, self._start = self._start, None
        if start is None or (end := self._boxes[-1][0]) - start < shortest:
            return None
        label, confidence = self._event.labels[self._nearest], float(self._belief[self._nearest])
        return Rejection(self._event.moment, label, confidence, self._reason(start, end), start, end, self._missing)

    def _note(self, event: SegmentEvent, found: Weighed | None, belief: Array) -> None:
        if step := event.moment.time - self._event.moment.time:
            self._shortest_step, self._longest_step = min(self._shortest_step, step), max(self._longest_step, step)
        self._event = event
        self._frames += 1
        self._lost += event.hand_lost
        if event.hands:
            self._sizes.append(event.hand_size)
        if found and found.totals.max() > self._nearest_evidence:
            nearest = int(found.totals.round(2).argmax())  # of equals, the first, whatever the rounding errors
            self._nearest, self._nearest_evidence, self._belief = nearest, found.totals.max(), belief
            self._missing = what_was_missing(event, found, self._nearest)
        if not self._missing and self._nearest_evidence < BROKEN_OFF and event.unfinished.max(initial=0) > WELL_BEGUN:
            # Unless a hypothesis that is weighed to its end says more.
            self._nearest, self._nearest_evidence, self._missing = int(event.unfinished.argmax()), BROKEN_OFF, "end"

    def _reason(self, start: float, end: float) -> Reason:
        if np.sort(self._belief[:-1])[:-1].sum() > self._belief[-1] and self._belief[-1] < 1 - RIVAL_BELIEF:
            return "ambiguous"
        if np.median(self._sizes) < SMALLEST_HAND:
            return "too small"
        if start < self._joined:
            return "start missed"
        if self._longest_step - self._shortest_step > LOST_SHARE * (end - start):
            return "interrupted"
        if self._lost > LOST_SHARE * self._frames:
            return "hand lost"
        return "incomplete" if self._missing else "unlike anything taught"
