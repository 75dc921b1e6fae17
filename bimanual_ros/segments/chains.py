"""A gesture's partial HMMs joined into a left-right chain, and all chains laid end to end."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.emissions import States

TICKS_A_STATE = 2  # at the examples' pace
STEP_CHANCES = (0.49, 0.49, 0.02)  # stay, go on, skip a state
PARTS = ("begin", "occlusion", "middle", "end")


@dataclass(frozen=True)
class Chains:
    states: States
    parts: Array  # a state: its index in PARTS
    lengths: Array  # a chain: its number of states
    gestures: Array  # a chain: its label's index; ascending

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
    def completion(self) -> Array:
        """A state: how much of its chain lies behind, itself included."""
        chain = self.chain_of_state
        return (np.arange(len(chain)) - self.firsts[chain] + 1) / self.lengths[chain]
