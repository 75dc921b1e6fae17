"""What the camera stage hands on."""

from dataclasses import dataclass

from bimanual_ros.geometry import Array


@dataclass(frozen=True, slots=True)
class Moment:
    """Which frame a record speaks of. Every stage starts afresh when `stream` changes."""

    stream: int  # unique to one unbroken run of frames; a restart or a jump in time makes a new one
    sequence: int  # counts the stream's frames from 0, so a later stage can see a gap
    time: float  # s from the stream's first frame
    stamp: int = 0  # capture time, ns
    frame_id: str = ""  # the camera's optical frame
    last: bool = False  # a recording ends here, so whatever is pending must be decided now


@dataclass(frozen=True, slots=True)
class Frame:
    moment: Moment
    image: Array  # uint8, height x width x BGR
