"""Join the cycles of a movement that repeats, so that the evidence for it grows as it goes on."""

import numpy as np

from bimanual_ros.features.ticks import TICK
from bimanual_ros.geometry import Array

LONGEST_CYCLE = 4.0  # s
MEMORY = 3.0  # s in which a cycle's evidence fades to 1/e
MOST_CARRIED = 8.0  # from one cycle to the next, so that a new movement soon overtakes a long one
NO_CYCLE = -1.5  # a run may outlast a stretch with less evidence than this, but does not count it
SLACK = np.arange(-1, 4)[:, None]  # ticks by which a cycle may start after the last one ended
LENGTH, CYCLES = 3, 4  # after the channels: the ticks and the cycles that a run spans


class Runs:
    """For each gesture and each recent tick, the best run of cycles that ended there."""

    def __init__(self, gestures: int) -> None:
        self._runs = np.zeros((round(LONGEST_CYCLE / TICK), gestures, CYCLES + 1), np.float32)
        self._totals = np.zeros(self._runs.shape[:2], np.float32)
        self._gestures = np.arange(gestures)
        self._tick = 0

    def clear(self) -> None:
        self._totals[:] = 0

    def extend(self, evidence: Array, ticks: Array) -> Array:
        """Given each gesture's cycle that ends now, its run: (the channels' evidence, LENGTH, CYCLES) x gestures."""
        depth = len(self._runs)
        self._tick += 1
        back = np.minimum(np.maximum(ticks.astype(int) + SLACK, 1), depth)
        choice = self._totals[(self._tick - back) % depth, self._gestures].argmax(axis=0)
        back = back[choice, self._gestures]
        before = (self._tick - back) % depth, self._gestures
        totals = self._totals[before]
        # All runs give up the same excess, which keeps the differences between them.
        carried = totals * np.exp(back * (-TICK / MEMORY)) - max(totals.max() - MOST_CARRIED, 0)
        goes_on = (totals > 0) & (carried > 0)
        runs = self._runs[before].T * goes_on
        runs[:LENGTH] = runs[:LENGTH] * (carried / np.maximum(totals, 1e-6)) + evidence
        runs[LENGTH] += np.where(goes_on, back, ticks)
        runs[CYCLES] += ~goes_on | (evidence.sum(axis=0) > NO_CYCLE)
        self._runs[self._tick % depth] = runs.T
        self._totals[self._tick % depth] = runs[:LENGTH].sum(axis=0)
        return runs
