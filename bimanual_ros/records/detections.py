"""What the segmentation stage hands on. Boxes are pixels of the camera's own full frame."""

from dataclasses import dataclass, field

import numpy as np

from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.spatial import DepthReading

NO_SILHOUETTE = NO_APPEARANCE = np.empty(0, np.uint8)


@dataclass(frozen=True, slots=True)
class HandDetection:
    box: Box
    size: float  # px; about wrist to fingertip of the flat hand, whatever its present pose
    score: float = 1.0  # 0 to 1
    right_evidence: float = 0.0  # log odds that this is the person's right hand; 0 when unknown
    measured: bool = True  # False when carried from the last frame by optical flow
    trail: int = 0  # the tracklet's id, named as in the message; 0 from a detector that does not follow hands
    # These three are flat, upright and unmirrored. The view's hand kind says what they hold.
    shape: Array = field(default_factory=lambda: np.empty(0, np.float32))
    silhouette: Array = field(default_factory=lambda: NO_SILHOUETTE)  # uint8
    appearance: Array = field(default_factory=lambda: NO_APPEARANCE)  # uint8; empty when unknown
    missed: bool = False  # the detector looked and saw no hand here, and only carries it on


@dataclass(frozen=True, slots=True)
class View:
    """What a frame says beside the hands. It passes through the tracker unchanged."""

    detector: str
    width: int  # px
    height: int  # px
    upright: Array  # 2 x 2: turns a direction in the frame into one in the upright, unmirrored picture
    camera_motion: Array  # 2 x 3: takes a still point's pixel in the last frame to its pixel in this one
    face: Box | None  # the operator's
    hand_kind: HandKind  # the detector's description of its hands
    person: int = 0  # the operator's id; 0 when unknown
    calibration: Calibration | None = None
    depths: tuple[DepthReading, ...] = ()  # of the face and hands, as far as a depth image shows them
    depth_fault: str = ""  # why the depth that was given yields nothing

    def is_handed_over_from(self, last: "View | None") -> bool:
        """Whether the operator is now someone else. One who was unknown may only have shown their face."""
        return last is not None and last.person not in (0, self.person)


@dataclass(frozen=True, slots=True)
class HandDetections:
    moment: Moment
    view: View
    hands: tuple[HandDetection, ...]  # at most two; hands that touch may be a single blob
    repeated: bool = False  # the frame was not looked at, and the hands are those of the last one that was
