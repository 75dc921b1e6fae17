"""How well each state explains an observation, as a log ratio against movement in general."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.features import PAIR, Layout, Observations

SHARPNESS = 3.0  # of the Student's t density: a perfect match is worth log(1 + SHARPNESS)
WORST = -1.5  # one wild group costs no more than this
MISSING_HAND = 0.4  # for a hand that the state has and the frame lacks
EXTRA_HAND = 1.5  # for a hand that takes part though the state has it idle


@dataclass(frozen=True)
class States:
    """A row a state."""

    means: Array
    weights: Array  # a column a group: how much of it the examples showed
    active: Array  # a column a hand: whether it takes part, 0 to 1
    idle: Array  # a column a hand: whether it must keep out, 0 to 1


class Emissions:
    def __init__(self, states: States, layout: Layout) -> None:
        self._layout = layout
        self._scale = (np.sqrt(SHARPNESS) / layout.neutrals[layout.group_of_value]).astype(np.float32)
        means = (states.means * self._scale).astype(np.float32)
        self._columns = [slice(*edges) for edges in pairwise(layout.edges)]
        self._cross = [np.ascontiguousarray(-2 * means[:, columns].T) for columns in self._columns]
        self._offsets = 1 + np.add.reduceat(means**2, layout.edges[:-1], axis=1).T
        self._weights = np.ascontiguousarray((states.weights * layout.gains).T, np.float32)
        self._to_channels = (layout.channels == np.arange(3)[:, None]).astype(np.float32)
        self._missing = np.ascontiguousarray(MISSING_HAND * states.active.T, np.float32)
        self._extra = np.ascontiguousarray(EXTRA_HAND * states.idle.T, np.float32)

    def log_ratios(self, seen: Observations) -> Array:
        """Instants x channels x states."""
        layout = self._layout
        values = seen.values * self._scale
        spread = np.empty((len(seen), *self._offsets.shape), np.float32)
        for group, (columns, cross) in enumerate(zip(self._columns, self._cross, strict=True)):
            np.matmul(values[:, columns], cross, out=spread[:, group])
        spread += self._offsets
        spread += np.add.reduceat(values * values, layout.edges[:-1], axis=1)[..., None]
        groups = np.maximum(np.float32(np.log1p(SHARPNESS)) - np.log(spread), np.float32(WORST))
        groups *= self._weights
        channels = (self._to_channels * seen.weights[:, None]) @ groups
        absent = 1 - seen.weights[:, layout.velocity_groups, None]
        channels[:, :PAIR] -= absent * self._missing + seen.engaged[..., None] * self._extra
        return channels
