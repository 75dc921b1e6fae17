"""What the camera stage hands on."""

from dataclasses import dataclass

from bimanual_ros.geometry import Array
from bimanual_ros.records.calibration import Calibration

LONGEST_GAP = 1.0  # s between frames. Every stage follows a movement across less, and starts afresh after more


@dataclass(frozen=True, slots=True)
class Moment:
    """Which frame a record speaks of. Every stage starts afresh at one that does not follow the last."""

    stream: int  # unique to one unbroken run of frames; a restart or a jump in time makes a new one
    sequence: int  # counts the stream's frames from 0, so a later stage can see a gap
    time: float  # s from the stream's first frame
    stamp: int = 0  # capture time, ns
    frame_id: str = ""  # the camera's optical frame
    last: bool = False  # a recording ends here, so whatever is pending must be decided now

    def follows(self, last: "Moment | None") -> bool:
        """Whether a movement can be followed from that frame to this one."""
        return last is not None and last.stream == self.stream and is_unbroken(self.time - last.time)


def is_unbroken(step: float) -> bool:
    """Whether so many seconds between two frames are no gap."""
    return 0 < round(step, 9) <= LONGEST_GAP  # in ns, as stamps are, so that a step of just the limit has one answer


@dataclass(frozen=True, slots=True)
class Frame:
    moment: Moment
    image: Array  # uint8, height x width x BGR
    calibration: Calibration | None = None
    depth: Array | None = None  # uint16 mm or float32 m, aligned to the image, at any resolution
    depth_fault: str = ""  # why the depth topic gave none for this frame
