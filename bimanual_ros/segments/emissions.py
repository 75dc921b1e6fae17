"""How well each state explains an observation, as a log ratio against a filler.

A group's density is a Student's t around the state's mean. The filler, which stands for all other
movement, is flat. A group that is unknown speaks for neither; a hand that is missing speaks against.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.features import PAIR, Layout, Observations

BEST = 0.9  # a group's log ratio at the state's mean
WORST = -1.5  # one wild group costs no more than this
MISSING_HAND = 0.6  # a group, for a hand that the state has and the frame lacks
EXTRA_HAND = 1.5  # for a hand that takes part though the state has it idle
ALONG, TO_GO = 3, 4  # after the channels: the hands' heading along the state's, and the state's along its own


@dataclass(frozen=True)
class States:
    """A row a state."""

    means: Array
    weights: Array  # a column a group: how much of it the examples showed
    idle: Array  # a column a hand: 1 when it must keep out
    touching: Array  # the share of the time that the hands touch


class Emissions:
    def __init__(self, states: States, layout: Layout) -> None:
        self._layout = layout
        self._scale = 1 / layout.widths[layout.group_of_value]
        means = states.means * self._scale
        self._columns = [slice(*edges) for edges in pairwise(layout.edges)]
        self._cross = [_by_state(-2 * means[:, columns]) for columns in self._columns]
        self._offsets = _by_state(1 + np.add.reduceat(means**2, layout.edges[:-1], axis=1))
        self._weights = _by_state(states.weights * layout.gains)
        self._to_channels = (layout.channels == np.arange(PAIR + 1)[:, None]).astype(np.float32)
        self.gains = self._to_channels @ self._weights  # channels x states
        self._extra = _by_state(EXTRA_HAND * states.idle)
        self._heading_groups = layout.group_of_value[layout.headings]
        self._headings = _by_state(states.means[:, layout.headings] * states.weights[:, self._heading_groups])
        self._own_headings = self._headings * _by_state(states.means[:, layout.headings])

    def terms(self, seen: Observations) -> Array:
        """Instants x (the three channels' log ratios, ALONG, TO_GO) x states."""
        layout = self._layout
        values = seen.values * self._scale
        spread = np.empty((len(seen), *self._offsets.shape), np.float32)
        for group, (columns, cross) in enumerate(zip(self._columns, self._cross, strict=True)):
            np.matmul(values[:, columns], cross, out=spread[:, group])
        spread += self._offsets
        spread += np.add.reduceat(values * values, layout.edges[:-1], axis=1)[..., None]
        groups = np.maximum(BEST - np.log(spread, out=spread), WORST, out=spread)
        groups *= self._weights

        terms = np.empty((len(seen), TO_GO + 1, groups.shape[2]), np.float32)
        terms[:, :ALONG] = (self._to_channels * seen.weights[:, None]) @ groups
        terms[:, :ALONG] -= MISSING_HAND * (1 - seen.present[..., None]) * self.gains
        terms[:, :PAIR] -= seen.engaged[:, :PAIR, None] * self._extra
        heading_weights = seen.weights[:, self._heading_groups]
        terms[:, ALONG] = (seen.values[:, layout.headings] * heading_weights) @ self._headings
        terms[:, TO_GO] = heading_weights @ self._own_headings
        return terms


def _by_state(rows: Array) -> Array:
    return np.ascontiguousarray(rows.T, np.float32)
