"""What is known of the camera, and what is measured in metres.

Points and directions are in the camera's optical frame (REP 103): x along the sensor's rows, y down its columns,
z ahead. The frame turns with the camera, and is right-handed also when the video is mirrored.
"""

from dataclasses import dataclass
from typing import Literal

from bimanual_ros.records.frames import Moment

Vector = tuple[float, float, float]
Method = Literal["depth", "size"]
BodyPart = Literal["face", "hand"]


@dataclass(frozen=True, slots=True)
class DepthReading:
    """What the depth image says of the operator's face, or of one of their hands."""

    part: BodyPart
    x: float  # px, of its box's centre
    y: float
    depth: float  # m along the optical axis


@dataclass(frozen=True, slots=True)
class Position:
    point: Vector  # m
    uncertainty: float  # m; one standard deviation, mostly along the line of sight
    method: Method
    part: BodyPart  # the face's centre; with no face, midway between the hands


@dataclass(frozen=True, slots=True)
class Ray:
    origin: Vector  # m; the pointing hand
    direction: Vector  # of unit length
    uncertainty: float  # rad
    along: Literal["arm", "finger"]
    side: Literal["left", "right"]  # the person's own


@dataclass(frozen=True, slots=True)
class Span:
    """The line between the two hands at the gesture's end, and its change since the gesture's start."""

    length: float  # m, from centre to centre
    length_change: float  # m
    angle: float  # rad; 0 when level, positive when the person's left hand is lower
    angle_change: float  # rad; positive counter-clockwise as the person sees it, and not wrapped
    method: Method


@dataclass(frozen=True, slots=True)
class Operator:
    """The person who is followed."""

    moment: Moment
    present: bool = False
    person: int = 0
    position: Position | None = None
    position_cause: str = ""  # why there is no position, or why the depth that was given is not used
    hands_seen_well: bool = False
