"""What the posture stage tells the robot."""

from dataclasses import dataclass

from bimanual_ros.geometry import Box
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import Side


@dataclass(frozen=True, slots=True)
class Posture:
    """A hand takes a shape, or leaves it."""

    moment: Moment
    side: Side
    label: str
    held: bool  # False when the hand leaves it
    box: Box  # px; where the hand last showed the shape


@dataclass(frozen=True, slots=True)
class Pointer:
    """The gesture mouse, in sensor_msgs/Joy's terms."""

    moment: Moment
    axes: tuple[float, float] = (0.0, 0.0)  # -1 to 1; positive toward the person's left, and up
    buttons: tuple[int, int] = (0, 0)  # left, right; 1 while pressed


@dataclass(frozen=True, slots=True)
class Postures:
    changes: tuple[Posture, ...]  # a hand leaves one shape before it takes the next
    held: tuple[Posture, ...]  # at most one a hand, as it was taken
    pointer: Pointer | None  # None unless the `pointer` setting is on
