"""One Viterbi step a tick through every chain, each free to start at any tick.

Every state counts once, at the tick at which the path enters it, and none can be left out. So a path gains nothing by
lingering in a state that happens to fit, and cannot pass over those that do not.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains

STAY_COST = 0.006  # a tick
STAY_MISFIT, FAIR_FIT = (
    0.4,
    0.3,
)  # of its shortfall from that fit, a tick costs so much while the path stays in its state
BRISK_COST = 0.08  # for leaving a state after one tick, since it stands for two
HURRY_COST = 0.3  # for entering two states in one tick
SLOWEST, PAUSE = 2.2, 6  # a path may take so many times the example's ticks, and so many more
SCORE, TICKS, DWELT = range(3)


class Step(NamedTuple):
    """One tick. The arrays have an entry a state, and speak of the best path that enters it now."""

    terms: Array  # of Emissions
    dwelt: Array  # ticks that the path spent in the state before
    hurried: Array  # or else, whether it entered that one in this tick too


class Paths:
    """The best path that enters each state, and the best that stays in it."""

    def __init__(self, chains: Chains) -> None:
        self._chains = chains
        # A pose has a state for each tick that it must be held.
        moving = ((chains.places > 0) & ~chains.held[chains.chain_of_state])[1:]
        self._hurry = np.where(moving, -HURRY_COST, -np.inf).astype(np.float32)
        self._brisk = np.append(BRISK_COST * moving, 0).astype(np.float32)
        self._counts = (chains.places + 1).astype(np.float32)
        usual = chains.ticks[chains.chain_of_state] * chains.completion
        self._most_ticks = np.where(chains.held[chains.chain_of_state], 0, SLOWEST * usual + PAUSE)
        self.steps: deque[Step] = deque(maxlen=round(self._most_ticks.max() + chains.lengths.max()) + PAUSE)
        self.clear()

    def clear(self) -> None:
        # Each has a column a state: the path's score, the ticks that it has taken, and those in this state.
        self._entering, self._staying = np.zeros((2, 3, len(self._counts)), np.float32)
        self._entering[SCORE] = self._staying[SCORE] = -np.inf
        self._best = self._staying.copy()
        self.steps.clear()

    @property
    def ticks(self) -> Array:
        """That the best path into each state has taken."""
        return self._best[TICKS]

    def fits(self) -> Array:
        """That path's mean over the states that it has entered; -inf where there is no path."""
        return self._best[SCORE] / self._counts

    def end_fits(self) -> Array:
        """The same, for the path that enters each chain's last state now."""
        return self._entering[SCORE, self._chains.lasts] / self._chains.lengths

    def step(self, terms: Array) -> None:
        fits, leaving = terms[0] + terms[1] + terms[2], self._entering
        staying = self._best  # a new one is made below
        staying[SCORE] += STAY_MISFIT * np.minimum(fits - FAIR_FIT, 0) - STAY_COST
        staying[TICKS:] += 1
        staying[SCORE, staying[TICKS] > self._most_ticks] = -np.inf  # or it would keep out the paths that start later

        leaving[SCORE] -= self._brisk
        entering = np.empty_like(leaving)
        entering[:, 1:] = np.where(leaving[SCORE] > self._staying[SCORE], leaving, self._staying)[:, :-1]
        entering[:, self._chains.firsts] = 0
        dwelt = entering[DWELT].copy()
        entering[SCORE] += fits
        entering[TICKS] += 1
        entering[DWELT] = 1

        hurrying = entering[SCORE, :-1] + fits[1:] + self._hurry
        hurried = np.append(False, hurrying > entering[SCORE, 1:])
        entering[TICKS, 1:] = np.where(hurried[1:], entering[TICKS, :-1], entering[TICKS, 1:])
        np.maximum(entering[SCORE, 1:], hurrying, out=entering[SCORE, 1:])
        self._entering, self._staying = entering, staying
        self._best = np.where(entering[SCORE] >= staying[SCORE], entering, staying)
        self.steps.append(Step(terms, dwelt, hurried))

    def trace(self, chain: int, ago: int) -> list[int] | None:
        """For the path that ended `ago` steps back: how many steps back it entered each state. None if too old."""
        state, first = int(self._chains.lasts[chain]), int(self._chains.firsts[chain])
        entered: list[int] = []
        while state >= first:
            if ago >= len(self.steps):
                return None
            step = self.steps[-1 - ago]
            count = 1 + int(step.hurried[state])
            entered += [ago] * count
            state, ago = state - count, ago + int(step.dwelt[state + 1 - count])
        return entered[::-1]
