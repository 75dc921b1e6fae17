"""Each gesture's best recent account, held so that rivals which end a moment apart are weighed together."""

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.accounts import NO_ACCOUNT
from bimanual_ros.records.segments import SegmentEvent

HOLD = 0.5  # s that an account stays in the running after its end
SAME_START = 0.02  # s
NEW_SHARE = 0.7  # of an account, or of its last cycle, that no other gesture may have explained
BETTER = 0.2  # by which a later account must beat the one held; less is a held pose creeping upward


class Candidates:
    """Every array has an entry a gesture."""

    def __init__(self, gestures: int) -> None:
        self.evidence = np.full((3, gestures), NO_ACCOUNT / 3)
        self.totals = self.evidence.sum(axis=0)
        self._peaks = self.totals.copy()
        self.starts, self.ends, self.cycles = np.zeros((3, gestures))

    def expire(self, now: float, but: int | None) -> None:
        """A cycle is held until the next is overdue."""
        cycle = np.where(self.cycles > 0, (self.ends - self.starts) / np.maximum(self.cycles, 1), 0)
        stale = now - self.ends > np.maximum(HOLD, 1.3 * cycle)
        if but is not None:
            stale[but] = False
        self.drop(stale)

    def drop(self, which: Array) -> None:
        self.evidence[:, which] = NO_ACCOUNT / 3
        self.totals[which] = NO_ACCOUNT

    def offer(self, event: SegmentEvent, earliest: Array) -> None:
        """Take the accounts that are better, unless they mostly lie before `earliest`."""
        ends = event.moment.time - event.ago.astype(float)
        starts = ends - event.duration
        totals = event.left + event.right + event.pair
        cycle = event.duration / np.maximum(event.cycles, 1)
        # A path lingers after its movement has ended. It must not come back as news once it has expired.
        same = (np.abs(starts - self.starts) < SAME_START) & (event.cycles <= self.cycles)
        better = totals > np.where(same, self._peaks, self.totals) + BETTER
        next_cycle = (self.cycles > 0) & ~same & (ends - self.ends > 0.8 * cycle) & (totals > 0)
        taken = (better | next_cycle) & (ends - NEW_SHARE * cycle > earliest)
        if taken.any():
            self.evidence[:, taken] = event.left[taken], event.right[taken], event.pair[taken]
            self.totals[taken] = self._peaks[taken] = totals[taken]
            self.starts[taken], self.ends[taken], self.cycles[taken] = starts[taken], ends[taken], event.cycles[taken]
