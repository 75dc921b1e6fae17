"""A way of making a gesture is a chain of partial HMMs, each left-right, one a part. All chains lie end to end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from bimanual_ros.features.observations import Layout
from bimanual_ros.geometry import Array

TOGETHER = 0.8  # the length of the hands' offset: about a hand size


@dataclass(frozen=True)
class States:
    """A row a state."""

    means: Array
    weights: Array  # a column a group: how much of it the example showed
    idle: Array  # a column a hand: 1 when it must keep out
    parts: Array  # indices into PARTS

    def together(self, layout: Layout) -> Array:
        """For each state of a two-handed chain, whether one hand may cover the other."""
        return np.hypot(*self.means[:, layout.columns[-1]].T) < TOGETHER


@dataclass(frozen=True)
class Chain:
    states: States
    ticks: float  # that the example took
    cycles: int  # that it spans, of a movement that repeats; 0 for any other
    held: bool  # it is a pose, and has no motion
    ignored: bool = False  # it is a counter-example: a movement to ignore that resembles a gesture

    def hands(self, layout: Layout) -> Array:
        """Whether the left and the right take part."""
        return self.states.weights[:, layout.heading_groups].sum(axis=0) > 0


@dataclass(frozen=True)
class Chains:
    states: States
    lengths: Array  # in states. This array and those below have an entry for each chain
    ticks: Array
    cycles: Array
    held: Array
    ignored: Array

    @classmethod
    def of(cls, chains: Sequence[Chain]) -> "Chains":
        columns = ([getattr(chain.states, field.name) for chain in chains] for field in fields(States))
        return cls(
            States(*map(np.concatenate, columns)),
            np.array([len(chain.states.means) for chain in chains]),
            *(np.array([getattr(chain, field.name) for chain in chains]) for field in fields(Chain)[1:]),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Chains":
        states = States(*(arrays[field.name] for field in fields(States)))
        if arrays["lengths"].sum() != len(states.means):
            raise ValueError("the chains' lengths do not add up to their states")
        return cls(states, *(arrays[field.name] for field in fields(cls)[1:]))

    def arrays(self) -> dict[str, Array]:
        return vars(self.states) | {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    def __getitem__(self, chain: int) -> Chain:
        own = slice(self.firsts[chain], self.lasts[chain] + 1)
        states = States(*(column[own] for column in vars(self.states).values()))
        return Chain(states, *(getattr(self, field.name)[chain].item() for field in fields(Chain)[1:]))

    @cached_property
    def lasts(self) -> Array:
        return np.cumsum(self.lengths) - 1

    @cached_property
    def firsts(self) -> Array:
        return self.lasts - self.lengths + 1

    @cached_property
    def chain_of_state(self) -> Array:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def places(self) -> Array:
        """Each state's index within its chain."""
        return np.arange(self.lengths.sum()) - self.firsts[self.chain_of_state]

    @cached_property
    def completion(self) -> Array:
        """How much of its chain lies behind each state, itself included."""
        return ((self.places + 1) / self.lengths[self.chain_of_state]).astype(np.float32)

    @cached_property
    def padded(self) -> Array:
        """Chains x the most states that any has: each chain's states, with its last repeated to fill the row."""
        return np.minimum(self.firsts[:, None] + np.arange(self.lengths.max()), self.lasts[:, None])

    @cached_property
    def unpadded(self) -> Array:
        return np.arange(self.lengths.max()) < self.lengths[:, None]

    def chain_means(self, by_state: Array) -> Array:
        return np.add.reduceat(by_state, self.firsts, axis=-1) / self.lengths
