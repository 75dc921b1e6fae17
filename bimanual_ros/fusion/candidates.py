"""Each gesture's best recent account, held so that rivals which end a moment apart are weighed together."""

import numpy as np

from bimanual_ros.segments.accounts import NO_ACCOUNT
from bimanual_ros.segments.events import SegmentEvent

HOLD = 0.5  # s that an account stays in the running after its end
BETTER = 0.2  # by which a later account must beat the one held; less is a held pose creeping upward


class Candidates:
    """Every array has an entry a gesture."""

    def __init__(self, gestures: int) -> None:
        self.evidence = np.full((3, gestures), NO_ACCOUNT / 3)
        self.totals = self.evidence.sum(axis=0)
        self.starts, self.ends, self.cycles = np.zeros((3, gestures))

    def expire(self, now: float, but: int | None) -> None:
        """A cycle is held until the next is overdue."""
        cycle = np.where(self.cycles > 0, (self.ends - self.starts) / np.maximum(self.cycles, 1), 0)
        stale = now - self.ends > np.maximum(HOLD, 1.3 * cycle)
        if but is not None:
            stale[but] = False
        self.drop(stale)

    def drop(self, which: np.ndarray) -> None:
        self.evidence[:, which] = NO_ACCOUNT / 3
        self.totals[which] = NO_ACCOUNT

    def offer(self, event: SegmentEvent, earliest: np.ndarray) -> None:
        """Take the accounts that are better, unless they mostly lie before `earliest`."""
        ends = event.moment.time - event.ago.astype(float)
        starts = ends - event.duration
        totals = event.left + event.right + event.pair
        last_cycle = event.duration / np.maximum(event.cycles, 1)
        next_cycle = (self.cycles > 0) & (ends - self.ends > 0.8 * last_cycle) & (totals > 0)
        taken = ((totals > self.totals + BETTER) | next_cycle) & (ends - 0.7 * last_cycle > earliest)
        if taken.any():
            self.evidence[:, taken] = event.left[taken], event.right[taken], event.pair[taken]
            self.totals[taken], self.cycles[taken] = totals[taken], event.cycles[taken]
            self.starts[taken], self.ends[taken] = starts[taken], ends[taken]
