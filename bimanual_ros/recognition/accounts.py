"""What every scorer gives the segmenter."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bimanual_ros.features.observations import Observations
from bimanual_ros.geometry import Array
from bimanual_ros.records.segments import Part

NO_ACCOUNT = -60.0  # the evidence for a gesture that does not explain the movement at all


@dataclass(frozen=True, slots=True)
class Accounts:
    """Each gesture's account of the movement up to now. The fields are SegmentEvent's."""

    part: Part
    evidence: Array  # left, right, pair x gestures
    duration: Array
    ago: Array
    cycles: Array
    unfinished: Array
    unfinished_duration: Array
    completion: Array


NO_ACCOUNTS = Accounts("rest", np.zeros((3, 0), np.float32), *[np.zeros(0, np.float32)] * 6)


class Scorer(Protocol):
    @property
    def due(self) -> float:
        """The time before which frames may be held back."""

    def clear(self) -> None:
        """Forget the movement under way."""

    def step(self, rows: Array, seen: Observations, last: bool) -> Accounts | None:
        """The packed frames since the last step, and their features. None when they bring nothing to weigh."""
