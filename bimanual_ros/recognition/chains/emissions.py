"""How well each state explains a tick, as a log ratio against what hands ordinarily do.

A group's density falls off as a Cauchy's around the state's mean, as widely as people differ. A group that is unknown
speaks for neither; a hand that is missing speaks against, and so does one that should keep out.
"""

import numpy as np

from bimanual_ros.features.observations import PAIR, Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.background import background_for
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.distances import Points

BEST = 0.77  # a group's log ratio at the state's mean
# Anything fits a steady kind of hand better, and the right gesture only a little more so. This spreads its fits.
STEADY, STEADY_GAIN = 0.25, 1.7
MISREAD = 0.075  # the density's floor, so that one wild group does not undo the others
POSE_LEVELLING, USUAL_CEILING = 0.75, 0.8  # the share by which a pose's best fit is drawn to the usual one
WRONG_HANDS = 0.42  # of a hand's gains, for one that is missing, or that takes part though it should not
LEAST_KNOWN = 0.8  # of the gains; a chain that knows less of its hands proves less
_HAND_OF_COST = np.tile(np.eye(PAIR + 1, PAIR, dtype=np.float32), 2)  # for a missing hand, then for an intruding one


class Emissions:
    def __init__(self, chains: Chains, layout: Layout) -> None:
        self._layout, self._background, states = layout, background_for(layout), chains.states
        self._groups = np.flatnonzero(layout.gains)
        means = states.means / layout.value_widths
        self._means = Points(means, [layout.columns[group] for group in self._groups])
        self._to_channels = (layout.channels[self._groups] == np.arange(PAIR + 1)[:, None]).astype(np.float32)

        known = (states.weights * layout.gains)[:, self._groups].T
        channel_gains = self._to_channels @ layout.gains[self._groups]
        used = chains.chain_means(self._to_channels @ known) > 0
        total = np.maximum(chains.chain_means(known.sum(axis=0)), LEAST_KNOWN * channel_gains @ used)
        share = ((STEADY_GAIN if layout.kind.steady else 1) / total[chains.chain_of_state]).astype(np.float32)
        self._weights = np.ascontiguousarray(known * share)
        discounts = self._background.discounts(means)[:, self._groups].T
        best = BEST - STEADY * layout.kind.steady - discounts
        # All of a pose is still, so its best fit depends much on how rare its one shape is.
        ceilings = ((best - discounts) * self._weights).sum(axis=0)
        best += (
            chains.held[chains.chain_of_state]
            * POSE_LEVELLING
            * (USUAL_CEILING - ceilings)
            / (self._weights.sum(axis=0) + 1e-6)
        )
        hand_cost = WRONG_HANDS * channel_gains[0] * share
        missing = hand_cost * states.weights[:, layout.heading_groups].T
        costs = self._weights, missing, hand_cost * states.idle.T
        self._linear = np.concatenate([best * self._weights, *(-cost for cost in costs)], dtype=np.float32)

    def terms(self, values: Array, seen: Observations) -> Array:
        """Ticks x channels x states. A state's channels add up to its fit: the mean log ratio of its chain's groups.

        `values` are those of `seen`, in widths.
        """
        ratios = self._means.spreads(values)
        np.reciprocal(ratios, out=ratios)
        ratios += MISREAD
        np.log(ratios, out=ratios)
        ratios *= self._weights[:, None]
        weights = self._to_channels * seen.weights[:, None, self._groups]
        known = seen.weights[:, self._layout.heading_groups]
        wrong = np.concatenate([1 - seen.in_sight(self._layout), seen.engaged[:, :PAIR] * known], axis=1)
        # All but the distances is linear in what the tick shows, so it is one product.
        discounted = weights * self._background.discounts(values)[:, None, self._groups]
        linear = np.concatenate([weights, discounted, wrong[:, None] * _HAND_OF_COST], axis=2)
        terms: Array = weights @ ratios.transpose(1, 0, 2)
        terms += (linear.reshape(-1, len(self._linear)) @ self._linear).reshape(terms.shape)
        return terms
