"""What every scorer gives the segmenter."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from bimanual_ros.features.observations import Observations
from bimanual_ros.geometry import Array
from bimanual_ros.records.segments import Part

NO_EVIDENCE = -60.0  # for a gesture that does not explain the movement at all
SURELY_MOVED = 60.0  # the evidence of motion, for a gesture that needs none
_EMPTY = np.zeros(0, np.float32)


def _empty() -> Array:
    return _EMPTY


@dataclass(frozen=True, slots=True)
class Hypotheses:
    """For each gesture, the likeliest way in which it has just been made. The fields are SegmentEvent's."""

    part: Part
    evidence: Array  # left, right, pair x gestures
    duration: Array
    ago: Array
    # A scorer may leave out what follows.
    cycles: Array = field(default_factory=_empty)
    held: Array = field(default_factory=_empty)
    unfinished: Array = field(default_factory=_empty)
    unfinished_duration: Array = field(default_factory=_empty)
    completion: Array = field(default_factory=_empty)
    part_evidence: Array = field(default_factory=_empty)  # channels x parts x gestures
    part_shares: Array = field(default_factory=_empty)
    motion: Array = field(default_factory=_empty)


NO_HYPOTHESES = Hypotheses("rest", np.zeros((3, 0), np.float32), _EMPTY, _EMPTY)


class Scorer(Protocol):
    @property
    def due(self) -> float:
        """The time before which frames may be held back."""

    def clear(self) -> None:
        """Forget the movement under way."""

    def step(self, rows: Array, seen: Observations, last: bool) -> Hypotheses | None:
        """The packed frames since the last step, and their features. None when they bring nothing to weigh."""
