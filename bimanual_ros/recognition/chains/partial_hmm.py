"""Baum-Welch for one chain of partial HMMs, on hmmlearn, with the emissions that the stream is scored by."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from hmmlearn.base import BaseHMM

from bimanual_ros.features.observations import Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chain, Chains
from bimanual_ros.recognition.chains.emissions import ALONG, Emissions
from bimanual_ros.recognition.chains.estimation import estimate
from bimanual_ros.recognition.chains.viterbi import GO_ON, SKIP, STAY, TOLL

SHARPENING = 2.0  # keeps neighbouring states from blurring into each other


class ChainHMM(BaseHMM):
    """The chain between two filler states, which take the ticks before and after the gesture.

    hmmlearn is given the indices of the ticks in `seen`, whose rows are more than vectors. One `fit` is one round.
    """

    def __init__(self, chain: Chain, seen: Observations, layout: Layout, sharpening: float = SHARPENING) -> None:
        count = len(chain.states.means) + 2
        super().__init__(count, n_iter=1, params="", init_params="")
        self.chain, self.seen, self.layout, self.sharpening = chain, seen, layout, sharpening
        steps = STAY * np.eye(count) + GO_ON * np.eye(count, k=1) + SKIP * np.eye(count, k=2)
        steps[0, 2] = steps[1, 1] = steps[-3, -1] = steps[-2, -2] = 0  # the chain's first and last state take one tick
        # What is left of each row leads to a dead end, so that a step costs the same everywhere.
        self.n_components = count + 1
        self.transmat_ = np.pad(steps, (0, 1))
        self.transmat_[:, -1] = 1 - self.transmat_.sum(axis=1)
        self.startprob_ = np.pad([0.5, 0.5], (0, count - 1))

    def _init(self, indices: Array, lengths: Sequence[int] | None = None) -> None:
        emissions = Emissions(Chains.of([self.chain]), self.layout)
        ratios = emissions.terms(self.seen)[:, :ALONG].sum(axis=1) - TOLL * emissions.gains.sum(axis=0).mean()
        self._log_ratios = np.pad(self.sharpening * ratios.astype(float), ((0, 0), (1, 2)))
        self._log_ratios[:, -1] = -np.inf

    def _compute_log_likelihood(self, indices: Array) -> Array:
        ratios = self._log_ratios[indices[:, 0]]
        ratios[-1, :-3] = -np.inf  # the chain must have been gone through
        return ratios

    def _initialize_sufficient_statistics(self) -> dict[str, Any]:
        return {"takes": 0, "occupancy": np.zeros((len(self.seen), self.n_components))}

    def _accumulate_sufficient_statistics(
        self, stats: dict[str, Any], indices: Array, lattice: Array, posteriors: Array, *lattices: Array
    ) -> None:
        stats["occupancy"][indices[:, 0]] = posteriors
        stats["takes"] += 1

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        self.chain = estimate(self.seen, stats["occupancy"][:, 1:-2], stats["takes"], self.chain.periodic, self.layout)
