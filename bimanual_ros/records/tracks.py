"""What the tracker hands on. Boxes are pixels of the camera's own full frame."""

from dataclasses import dataclass, field
from typing import Literal

from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import NO_APPEARANCE, View
from bimanual_ros.records.frames import Moment

Side = Literal["left", "right"]
HandState = Literal["visible", "occluded", "hidden"]


@dataclass(frozen=True, slots=True)
class HandTrack:
    id: int
    side: Side  # the person's own; two hands never share one
    state: HandState  # occluded: by the other hand, and the box is an estimate
    box: Box
    velocity: tuple[float, float]  # hand sizes/s, upright, with the camera's motion taken out
    size: float  # px, smoothed
    score: float  # the detector's, 0 to 1
    # As in HandDetection. Hands merged into one blob both carry the blob's; an undetected hand keeps its last.
    shape: Array
    silhouette: Array
    appearance: Array = field(default_factory=lambda: NO_APPEARANCE)
    missed: bool = False  # nothing of this hand was detected in this frame


@dataclass(frozen=True, slots=True)
class HandTracks:
    moment: Moment
    view: View
    hands: tuple[HandTrack, ...]  # at most two
    occlusion_alarm: bool  # the rectangles are predicted to meet
    occlusion: Box | None  # around both hands, while they touch or overlap
