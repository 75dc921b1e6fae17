"""Notice movements that end with no gesture, and say why."""

from collections import deque

import numpy as np

from bimanual_ros.fusion.outcomes import Reason, Rejection
from bimanual_ros.geometry import Array, Box, enclosing
from bimanual_ros.segments.events import SegmentEvent

SHORTEST, LONGEST = 0.5, 5.0  # s; a longer movement is reported in pieces
REST = 0.4  # s with no hand taking part, which ends a movement
TRAIL = 10.0  # s for which the hands' places are kept
AFTERMATH = 1.0  # s after a gesture, in which the hands are on their way down
SMALLEST_HAND = 24  # px
LOST_SHARE = 0.25  # of a movement's frames
RIVAL_BELIEF = 0.5  # that the gestures must share, for the doubt to be which one it was


class Movements:
    def __init__(self) -> None:
        self._trail: deque[tuple[float, Box]] = deque(maxlen=round(TRAIL * 60))
        self._quiet_until = -np.inf
        self._start: float | None = None
        self._sizes: list[float] = []

    def hands_between(self, start: float, end: float) -> Box:
        during = [box for time, box in self._trail if start <= time <= end]
        return enclosing(*during) if during else self._trail[-1][1] if self._trail else (0, 0, 0, 0)

    def explain(self, until: float) -> None:
        """The movement up to `until` was a gesture."""
        self._start, self._quiet_until = None, until + AFTERMATH

    def step(self, event: SegmentEvent, belief: Array, waiting: bool) -> Rejection | None:
        now = event.moment.time
        if event.hands:
            self._trail.append((now, event.hands))
            if self._start is None and now > self._quiet_until:
                self._start, self._frames, self._lost, self._sizes = now, 0, 0, []
                self._nearest, self._nearest_evidence, self._belief = 0, -np.inf, belief
        if self._start is None:
            return None
        self._note(event, belief)
        start, end = self._start, self._trail[-1][0]
        if waiting or not (event.moment.last or now - end > REST or now - start > LONGEST):
            return None
        self._start = None
        if end - start < SHORTEST:
            return None
        confidence = float(self._belief[self._nearest])
        return Rejection(event.moment, event.labels[self._nearest], confidence, self._reason(), start, end)

    def _note(self, event: SegmentEvent, belief: Array) -> None:
        self._frames += 1
        self._lost += event.hand_lost
        if event.hands:
            self._sizes.append(event.hand_size)
        if len(event.left) and (totals := event.left + event.right + event.pair).max() > self._nearest_evidence:
            self._nearest, self._nearest_evidence, self._belief = int(totals.argmax()), totals.max(), belief

    def _reason(self) -> Reason:
        if np.sort(self._belief[:-1])[:-1].sum() > self._belief[-1] and self._belief[-1] < 1 - RIVAL_BELIEF:
            return "ambiguous"
        if np.median(self._sizes) < SMALLEST_HAND:
            return "too small"
        return "hand lost" if self._lost > LOST_SHARE * self._frames else "unlike anything taught"
