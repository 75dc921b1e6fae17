"""What fusion tells the robot."""

from dataclasses import dataclass
from typing import Literal

from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.frames import Moment

Reason = Literal[
    "hand lost", "too small", "ambiguous", "unlike anything taught", "not armed", "interrupted", "start missed"
]


@dataclass(frozen=True, slots=True)
class Belief:
    """Each vector has one float32 entry a label, then one for "none of these"."""

    moment: Moment
    labels: tuple[str, ...]
    root: Array
    left: Array
    right: Array
    repetitions: int  # so far, of the gesture that is believed


@dataclass(frozen=True, slots=True)
class Gesture:
    moment: Moment  # the frame at which it was decided
    event_id: str
    label: str
    confidence: float  # the root's belief, 0 to 1
    start: float  # s, on the moment's clock
    end: float  # s
    hands: Box  # px; around the hands during the gesture
    person: int = 0  # who made it; 0 when unknown


@dataclass(frozen=True, slots=True)
class Rejection:
    moment: Moment
    nearest_label: str
    confidence: float
    reason: Reason
    start: float  # s, on the moment's clock
    end: float  # s


@dataclass(frozen=True, slots=True)
class Outcome:
    belief: Belief
    gesture: Gesture | None
    rejection: Rejection | None
