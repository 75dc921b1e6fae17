"""A way of making a gesture is a left-right chain of its partial HMMs. All chains lie end to end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from bimanual_ros.geometry import Array


@dataclass(frozen=True)
class States:
    """A row a state."""

    means: Array
    weights: Array  # a column a group: how much of it the examples showed
    idle: Array  # a column a hand: 1 when it must keep out
    touching: Array  # the share of the time that the hands touch


@dataclass(frozen=True)
class Chain:
    states: States
    slack: Array  # values x directions in which a group is forgiven a deviation: wholly at length 1
    ticks: float  # that the examples took
    periodic: bool  # it is one cycle of a movement that repeats


@dataclass(frozen=True)
class Chains:
    states: States
    lengths: Array  # this and the next have an entry a chain
    slack: Array
    ticks: Array
    periodic: Array

    @classmethod
    def of(cls, chains: Sequence[Chain]) -> "Chains":
        columns = ([getattr(chain.states, field.name) for chain in chains] for field in fields(States))
        return cls(
            States(*(np.concatenate(column, dtype=np.float32) for column in columns)),
            np.array([len(chain.states.means) for chain in chains]),
            np.array([chain.slack for chain in chains], np.float32),
            np.array([chain.ticks for chain in chains], np.float32),
            np.array([chain.periodic for chain in chains]),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Chains":
        states = States(*(arrays[field.name] for field in fields(States)))
        return cls(states, *(arrays[field.name] for field in fields(cls)[1:]))

    def arrays(self) -> dict[str, Array]:
        return vars(self.states) | {field.name: getattr(self, field.name) for field in fields(self)[1:]}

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

    def chain_means(self, by_state: Array) -> Array:
        return np.add.reduceat(by_state, self.firsts, axis=-1) / self.lengths

    def parts(self) -> list[str]:
        """The partial model that each state belongs to (thesis 8.2.2). Hands that never touch have only two."""
        names = []
        for touching in np.split(self.states.touching > 0.5, self.firsts[1:]):
            contacts = np.flatnonzero(touching)
            first, last = (contacts[0], contacts[-1]) if len(contacts) else (len(touching) // 2, 0)
            for place, touches in enumerate(touching):
                apart = "begin" if place < first else "middle" if place < last else "end"
                names.append("occlusion" if touches else apart)
        return names
