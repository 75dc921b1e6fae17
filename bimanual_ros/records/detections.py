"""What the segmentation stage hands on. Boxes are pixels of the camera's own full frame."""

from dataclasses import dataclass, field

from bimanual_ros.detection.landmarks.networks.appearance import NO_APPEARANCE
from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.frames import Moment


@dataclass(frozen=True, slots=True)
class HandDetection:
    box: Box
    size: float  # px; about wrist to fingertip of the flat hand, whatever its present pose
    score: float  # 0 to 1
    right_evidence: float  # log odds that this is the person's right hand; 0 when unknown
    measured: bool  # False when carried from the last frame by optical flow
    trail: int  # the same number while the detector follows the same pixels; 0 when it does not follow
    # Both are upright and unmirrored. Learned: 21 landmarks x (x, y, z), flat, in hand sizes from
    # the box's centre, and no silhouette. Skin and threshold: geometric features, and 32 x 32 uint8, flat.
    shape: Array
    silhouette: Array
    appearance: Array = field(default_factory=lambda: NO_APPEARANCE)  # uint8; from the larger landmark network


@dataclass(frozen=True, slots=True)
class View:
    """What a frame says beside the hands. It passes through the tracker unchanged."""

    detector: str
    width: int  # px
    height: int  # px
    upright: Array  # 2 x 2: turns a direction in the frame into one in the upright, unmirrored picture
    camera_motion: Array  # 2 x 3: takes a still point's pixel in the last frame to its pixel in this one
    face: Box | None  # the operator's


@dataclass(frozen=True, slots=True)
class HandDetections:
    moment: Moment
    view: View
    hands: tuple[HandDetection, ...]  # at most two; hands that touch may be a single blob
    repeated: bool = False  # the frame was not looked at, and the hands are those of the last one that was
