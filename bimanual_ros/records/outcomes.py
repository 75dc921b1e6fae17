"""What fusion tells the robot."""

from dataclasses import dataclass
from typing import Literal

from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.spatial import Position, Ray, Span, Vector

Reason = Literal[
    "hand lost",
    "too small",
    "ambiguous",
    "unlike anything taught",
    "not armed",
    "interrupted",
    "start missed",
    "incomplete",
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
    parts: Array  # PARTS x labels, flat: the probability that each was seen; 1 for a part that the gesture lacks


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
    has_bearing: bool = False  # the camera's calibration is known; otherwise the next two are zero
    bearing: float = 0.0  # rad to the hands, positive to the robot's left
    direction: Vector = (0.0, 0.0, 0.0)  # to the hands, of unit length
    position: Position | None = None
    position_cause: str = ""  # why there is no position, or why the depth that was given is not used
    ray: Ray | None = None  # of a pointing hand or arm
    span: Span | None = None  # of a two-handed gesture


@dataclass(frozen=True, slots=True)
class Rejection:
    moment: Moment
    nearest_label: str
    confidence: float
    reason: Reason
    start: float  # s, on the moment's clock
    end: float  # s
    missing: str = ""  # of the nearest gesture, when the rest of it was seen: one of PARTS, or "motion"

    def __str__(self) -> str:
        missing = f", without its {self.missing}" if self.missing else ""
        return f"ignored: {self.reason} (nearest: {self.nearest_label}{missing})"


@dataclass(frozen=True, slots=True)
class Outcome:
    belief: Belief
    gesture: Gesture | None
    rejection: Rejection | None
