"""One Viterbi step a tick through every chain, each free to start at any tick."""

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.chains import STEP_CHANCES, Chains

TOLL = 1.5  # a tick; without it a path would gain by lingering in a state that happens to fit
TICKS = 3  # the row of a path's sums that counts its ticks, after one for each channel


class Paths:
    """The best path into each state."""

    def __init__(self, chains: Chains) -> None:
        count = len(chains.chain_of_state)
        self._states = np.arange(count)
        self._firsts = chains.firsts
        place = self._states - chains.firsts[chains.chain_of_state]
        steps = np.arange(len(STEP_CHANCES))[:, None]
        self._sources = np.maximum(self._states - steps, 0)
        self._costs = np.where(place >= steps, np.log(np.array(STEP_CHANCES) / STEP_CHANCES[1])[:, None], -np.inf)
        self._costs[0, chains.firsts] = self._costs[0, chains.lasts] = -np.inf
        self.scores = np.full(count, -np.inf)
        self.sums = np.zeros((TICKS + 1, count), np.float32)

    def step(self, log_ratios: Array) -> None:
        """`log_ratios` is channels x states."""
        stay, go_on, skip = self.scores[self._sources] + self._costs
        best = np.maximum(np.maximum(stay, go_on), skip)
        self.sums = self.sums.take(self._states - (best > stay) - (skip > np.maximum(stay, go_on)), axis=1)
        best[self._firsts] = 0
        self.sums[:, self._firsts] = 0
        self.scores = best + (log_ratios.sum(axis=0) - TOLL)
        self.sums[:TICKS] += log_ratios
        self.sums[TICKS] += 1
