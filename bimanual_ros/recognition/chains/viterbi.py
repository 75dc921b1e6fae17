"""One Viterbi step a tick through every chain, each free to start at any tick."""

import numpy as np

from bimanual_ros.features.observations import PAIR
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.emissions import ALONG, TO_GO

STAY = GO_ON = 0.495  # so a state lasts two ticks
SKIP = 0.01
TOLL = 0.3  # a tick and group; without it a path would gain by lingering in a state that happens to fit
PACE_COST = 0.15  # a group, for the squared log of a path's duration over the examples'
MOST_PACE_COST = 0.2  # a pose may be held for any time
LEAST_TRAVEL = 0.5  # of the examples' heading, that the hands must show to pay nothing
STILL_COST = 2.5  # a group, for hands that show none of it: a still hand is no wave
STILL = 0.02  # a tick; in a gesture with less squared heading than this, there is no travel to show
WRONG_HAND = -0.6  # a hand that fits worse than this throughout is doing something else
WRONG_HAND_COST = 1.0  # for each unit below, so that the other hand cannot make up for it
TICKS = TO_GO + 1  # the row of a path's sums that counts its ticks


class Paths:
    """The best path into each state."""

    def __init__(self, chains: Chains, gains: Array) -> None:
        self._firsts = chains.firsts
        self._states = np.arange(len(chains.places))
        self._stay = np.where((chains.places > 0) & (chains.completion < 1), 0, -np.inf).astype(np.float32)
        self._skip = np.where(chains.places > 1, np.log(SKIP / GO_ON), -np.inf).astype(np.float32)
        self.gains = chains.chain_means(gains.sum(axis=0))[chains.chain_of_state].astype(np.float32)
        self._hand_gains = np.maximum(chains.chain_means(gains[:PAIR]), 1)[:, chains.chain_of_state].astype(np.float32)
        self._tolls = TOLL * self.gains
        self._usual_ticks = chains.ticks[chains.chain_of_state] * chains.completion
        self._padded = np.empty(len(self._states) + 2, np.float32)
        self.scores = self._padded[2:]
        self.clear()

    def clear(self) -> None:
        self._padded[:] = -np.inf
        self.sums = np.zeros((TICKS + 1, len(self._states)), np.float32)

    def step(self, terms: Array) -> None:
        """`terms` is one instant of Emissions.terms."""
        stay, go_on, skip = self.scores + self._stay, self._padded[1:-1], self._padded[:-2] + self._skip
        short = np.maximum(stay, go_on)
        self.sums = self.sums.take(self._states - np.where(skip > short, 2, go_on > stay), axis=1)
        np.maximum(short, skip, out=self.scores)
        self.scores[self._firsts] = 0
        self.sums[:, self._firsts] = 0
        self.scores += terms[0] + terms[1] + terms[2] - self._tolls
        self.sums[:TICKS] += terms
        self.sums[TICKS] += 1

    def fits(self) -> Array:
        """Each path's log ratio a tick and group, less its costs; -inf where there is no path."""
        sums, ticks = self.sums, self.sums[TICKS]
        travel = (sums[ALONG] + STILL * ticks) / (sums[TO_GO] + STILL * ticks)
        fits = (sums[0] + sums[1] + sums[2]) / (ticks * self.gains)
        fits -= np.minimum(PACE_COST * np.log(ticks / self._usual_ticks) ** 2, MOST_PACE_COST)
        fits -= STILL_COST * np.maximum(LEAST_TRAVEL - travel, 0)
        worse_hand = np.minimum(*(sums[:PAIR] / self._hand_gains)) / ticks
        fits -= WRONG_HAND_COST * np.maximum(WRONG_HAND - worse_hand, 0)
        return np.where(self.scores > -np.inf, fits, -np.inf)
