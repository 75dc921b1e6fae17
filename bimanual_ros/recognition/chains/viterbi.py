"""One Viterbi step a tick through every chain, each free to start at any tick.

Every state counts once, at the tick at which the path enters it, and none can be left out. So a path gains nothing by
lingering in a state that happens to fit, and cannot pass over those that do not.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains

STAY_COST = 0.006  # for each tick that a path stays in its state
FAIR_FIT = 0.3
STAY_MISFIT = 0.4  # of a tick's shortfall from FAIR_FIT, which a path pays while it stays in its state
BRISK_COST = 0.08  # for leaving a state after one tick, since it stands for two
HURRY_COST = 0.3  # for entering two states in one tick
SLOWEST, PAUSE = 2.2, 6  # a path may take so many times the example's ticks, and so many more
SCORE, TICKS, DWELT = range(3)


class Step(NamedTuple):
    """One tick. The arrays have an entry a state, and speak of the best path that enters it now."""

    dwelt: Array  # ticks that the path spent in the state before
    hurried: Array  # or else, whether it entered that one in this tick too. The very first state has no entry


class Paths:
    """The best path that enters each state, and the best that stays in it."""

    def __init__(self, chains: Chains, batch: int = 1) -> None:
        """Paths are traced after each `batch` of ticks at the latest."""
        self._chains = chains
        # A pose has a state for each tick that it must be held.
        moving = ((chains.places > 0) & ~chains.held[chains.chain_of_state])[1:]
        self._hurry = np.where(moving, -HURRY_COST, -np.inf).astype(np.float32)
        self._brisk = np.append(BRISK_COST * moving, 0).astype(np.float32)
        self._counts = (chains.places + 1).astype(np.float32)
        usual = chains.ticks[chains.chain_of_state] * chains.completion
        self._most_ticks = np.where(chains.held[chains.chain_of_state], 0, SLOWEST * usual + PAUSE)
        self._lasts, self._firsts = chains.lasts.tolist(), chains.firsts.tolist()
        self.memory = round(self._most_ticks.max() + chains.lengths.max()) + PAUSE + batch
        self._steps: deque[Step] = deque(maxlen=self.memory)
        self.clear()

    def clear(self) -> None:
        # Each has a column a state: the path's score, the ticks that it has taken, and those in this state.
        self._entering, self._staying = np.zeros((2, 3, len(self._counts)), np.float32)
        self._entering[SCORE] = self._staying[SCORE] = -np.inf
        self._best = self._staying.copy()
        self._steps.clear()

    @property
    def ticks(self) -> Array:
        """That the best path into each state has taken."""
        return self._best[TICKS]

    def fits(self) -> Array:
        """That path's mean over the states that it has entered; -inf where there is no path."""
        return self._best[SCORE] / self._counts

    def advance(self, fits: Array) -> Array:
        """By ticks x states. Returns ticks x chains: the fit of the path that enters each chain's last state then."""
        stays = STAY_MISFIT * np.minimum(fits - FAIR_FIT, 0) - STAY_COST
        scores = [self._step(*tick) for tick in zip(fits, stays, fits[:, 1:] + self._hurry, strict=True)]
        return np.array(scores) / self._chains.lengths

    def _step(self, fits: Array, stays: Array, hurries: Array) -> Array:
        staying, leaving = self._best, self._entering  # new ones are made below
        staying[SCORE] += stays
        staying[TICKS:] += 1
        # A path that takes too long would keep out those that start later.
        np.putmask(staying[SCORE], staying[TICKS] > self._most_ticks, -np.inf)

        leaving[SCORE] -= self._brisk
        entering = np.empty_like(leaving)
        entering[:, 1:] = np.where(leaving[SCORE] > self._staying[SCORE], leaving, self._staying)[:, :-1]
        entering[:, self._chains.firsts] = 0
        score, ticks, dwelt = entering[SCORE], entering[TICKS], entering[DWELT].copy()
        score += fits
        ticks += 1
        entering[DWELT] = 1

        hurrying = score[:-1] + hurries
        hurried = hurrying > score[1:]
        ticks[1:] = np.where(hurried, ticks[:-1], ticks[1:])
        np.maximum(score[1:], hurrying, out=score[1:])
        self._entering, self._staying = entering, staying
        self._best = np.where(score >= staying[SCORE], entering, staying)
        self._steps.append(Step(dwelt, hurried))
        return score.take(self._chains.lasts)

    def trace(self, chain: int, ago: int) -> list[int] | None:
        """For the path that ended `ago` steps back: how many steps back it entered each state. None if too old."""
        state, first = self._lasts[chain], self._firsts[chain]
        entered: list[int] = []
        while state >= first:
            if ago >= len(self._steps):
                return None
            dwelt, hurried = self._steps[-1 - ago]
            count = 2 if state > first and hurried[state - 1] else 1
            entered += [ago] * count
            state, ago = state - count, ago + int(dwelt.item(state + 1 - count))
        return entered[::-1]
