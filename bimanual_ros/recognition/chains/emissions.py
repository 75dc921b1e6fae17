"""How well each state explains an observation, as a log ratio against a filler.

A group's density is a Student's t around the state's mean, wider in the few directions in which the
chain's examples varied. The filler, which stands for all other movement, is flat. A group that is
unknown speaks for neither; a hand that is missing speaks against.
"""

import numpy as np

from bimanual_ros.features.observations import PAIR, Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains

BEST = 0.9  # a group's log ratio at the state's mean
WORST = -1.5  # one wild group costs no more than this
MISSING_HAND = 1.0  # a group, for a hand that the state has and the frame lacks
EXTRA_HAND = 1.5  # for a hand that takes part though the state has it idle
EXCHANGE = 0.1  # a group, for taking touching hands to be each other: their sides are easily mistaken
ALONG, TO_GO = 3, 4  # after the channels: the hands' heading along the state's, and the state's along its own


class Emissions:
    def __init__(self, chains: Chains, layout: Layout) -> None:
        self._layout, states = layout, chains.states
        self._chain_of_state, self._rank = chains.chain_of_state, chains.slack.shape[2]
        self._scale = 1 / layout.widths[layout.group_of_value]
        # 1 + |x - m|² - |U'(x - m)|², spelt out so that a tick costs one product with all states' means.
        self._cross, self._slack, offsets = [], [], []
        for columns in layout.columns:
            means, slack = states.means[:, columns] * self._scale[columns], chains.slack[:, columns]
            along = means[:, None] @ slack[chains.chain_of_state]
            self._cross.append(_by_state(2 * ((along * slack[chains.chain_of_state]).sum(axis=2) - means)))
            self._slack.append(slack.transpose(1, 2, 0).reshape(slack.shape[1], -1) if slack.any() else None)
            offsets.append(1 + (means**2).sum(axis=1) - (along**2).sum(axis=(1, 2)))
        self._offsets = np.array(offsets, np.float32)
        self._weights = _by_state(states.weights * layout.gains)
        self._to_channels = (layout.channels == np.arange(PAIR + 1)[:, None]).astype(np.float32)
        self.gains = self._to_channels @ self._weights  # channels x states
        self._extra = _by_state(EXTRA_HAND * states.idle)
        self._heading_groups = layout.group_of_value[layout.headings]
        self._headings = _by_state(states.means[:, layout.headings] * states.weights[:, self._heading_groups])
        self._own_headings = self._headings * _by_state(states.means[:, layout.headings])

    def terms(self, seen: Observations) -> Array:
        """Instants x (the three channels' log ratios, ALONG, TO_GO) x states."""
        terms = self._as_labelled(seen)
        if self._layout.exchangeable and len(touching := np.flatnonzero(seen.engaged[:, PAIR] > 0.5)):
            exchanged = self._as_exchanged(seen[touching])
            better = exchanged[:, :ALONG].sum(axis=1) > terms[touching, :ALONG].sum(axis=1)
            terms[touching] = np.where(better[:, None], exchanged, terms[touching])
        return terms

    def oriented(self, seen: Observations) -> Observations:
        """With touching hands exchanged wherever some state explains them better so."""
        if not self._layout.exchangeable:
            return seen
        plain, other = (
            each[:, :ALONG].sum(axis=1).max(axis=1) for each in (self._as_labelled(seen), self._as_exchanged(seen))
        )
        exchange = (other > plain) & (seen.engaged[:, PAIR] > 0.5)
        return Observations.joined([seen, self._layout.exchanged(seen)])[np.arange(len(seen)) + len(seen) * exchange]

    def _as_exchanged(self, seen: Observations) -> Array:
        terms = self._as_labelled(self._layout.exchanged(seen))
        terms[:, :ALONG] -= EXCHANGE * self.gains
        return terms

    def _as_labelled(self, seen: Observations) -> Array:
        layout = self._layout
        values = seen.values * self._scale
        spread = np.empty((len(seen), *self._offsets.shape), np.float32)
        for group, (columns, cross, slack) in enumerate(zip(layout.columns, self._cross, self._slack, strict=True)):
            np.matmul(values[:, columns], cross, out=spread[:, group])
            if slack is not None:
                forgiven = np.square(values[:, columns] @ slack).reshape(len(seen), self._rank, -1).sum(axis=1)
                spread[:, group] -= forgiven.take(self._chain_of_state, axis=1)
        spread += self._offsets
        spread += np.add.reduceat(values * values, layout.edges[:-1], axis=1)[..., None]
        groups = log_ratios(spread)
        groups *= self._weights

        terms = np.empty((len(seen), TO_GO + 1, groups.shape[2]), np.float32)
        terms[:, :ALONG] = (self._to_channels * seen.weights[:, None]) @ groups
        terms[:, :ALONG] -= MISSING_HAND * (1 - seen.present[..., None]) * self.gains
        terms[:, :PAIR] -= (seen.engaged[:, :PAIR] * seen.weights[:, layout.heading_groups])[..., None] * self._extra
        heading_weights = seen.weights[:, self._heading_groups]
        terms[:, ALONG] = (seen.values[:, layout.headings] * heading_weights) @ self._headings
        terms[:, TO_GO] = heading_weights @ self._own_headings
        return terms


def log_ratios(spread: Array) -> Array:
    """Of a group, from 1 plus its squared distance in widths. Works in place."""
    return np.maximum(BEST - np.log(spread, out=spread), WORST, out=spread)


def _by_state(rows: Array) -> Array:
    return np.ascontiguousarray(rows.T, np.float32)
