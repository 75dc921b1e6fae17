"""Each gesture's best recent hypothesis, held so that rivals which end a moment apart are weighed together."""

import numpy as np

from bimanual_ros.fusion.weighing import Weighed
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.hypotheses import NO_EVIDENCE
from bimanual_ros.records.segments import PARTS, SegmentEvent

HOLD = 0.6  # s that a hypothesis stays in the running after its end
SAME_START = 0.02  # s
NEW_SHARE = 0.7  # of a hypothesis, or of its last cycle, that no other gesture may have explained
BETTER = 0.2  # by which a later hypothesis must beat the one held; less is a held pose creeping upward
LONGER = 1.3  # times a gesture's duration, from which another can hold it as a part
WHOLE_OVER_PART = 3.0  # evidence by which a gesture may fall short of its own part, and still explain it


class Candidates:
    """Every array has an entry a gesture."""

    def __init__(self, gestures: int) -> None:
        self.evidence = np.full((3, gestures), NO_EVIDENCE / 3)
        self.totals = self.evidence.sum(axis=0)
        self.parts = np.full((len(PARTS), gestures), -np.inf)
        self._peaks = self.totals.copy()
        self.starts, self.ends, self.cycles, self.held = np.zeros((4, gestures))

    def expire(self, now: float, but: int | None) -> None:
        """A cycle is held until the next is overdue."""
        cycle = np.where(self.cycles > 0, (self.ends - self.starts) / np.maximum(self.cycles, 1), 0)
        stale = now - self.ends > np.maximum(HOLD, 1.3 * cycle)
        if but is not None:
            stale[but] = False
        self.drop(stale)

    def drop(self, which: Array) -> None:
        self.evidence[:, which] = NO_EVIDENCE / 3
        self.totals[which] = NO_EVIDENCE
        self.parts[:, which] = -np.inf

    def offer(self, event: SegmentEvent, found: Weighed, earliest: Array, spent: Array) -> None:
        """Take the hypotheses that are better, unless they mostly lie before `earliest`, or start before `spent`."""
        ends = event.moment.time - event.ago.astype(float)
        starts, totals = ends - event.duration, found.totals
        cycle = event.duration / np.maximum(event.cycles, 1)
        # A hypothesis may linger after its movement has ended. It must not come back as news once it has expired.
        same = (np.abs(starts - self.starts) < SAME_START) & (event.cycles <= self.cycles)
        better = totals > np.where(same, self._peaks, self.totals) + BETTER
        next_time = ~same & (ends - self.ends > 0.8 * cycle) & (totals > 0)
        taken = (better | next_time) & (ends - NEW_SHARE * cycle > earliest) & (starts > spent)
        if taken.any():
            self.evidence[:, taken], self.parts[:, taken] = found.channels[:, taken], found.parts[:, taken]
            self.totals[taken] = self._peaks[taken] = totals[taken]
            self.starts[taken], self.ends[taken] = starts[taken], ends[taken]
            self.cycles[taken], self.held[taken] = event.cycles[taken], event.held[taken]
            self._explain_parts()

    def _explain_parts(self) -> None:
        """A gesture that was made as a part of a longer one is no rival to it."""
        durations = self.ends - self.starts
        middles = self.starts + durations / 2
        for whole in np.flatnonzero((self.totals > 0) & (self.cycles == 0)):
            within = (middles > self.starts[whole]) & (middles < self.ends[whole]) & (self.cycles == 0)
            shorter = durations * LONGER < durations[whole]
            self.drop(within & shorter & (self.totals < self.totals[whole] + WHOLE_OVER_PART))
