"""What the segmenter hands on: one record a frame, which never names a winner."""

from dataclasses import dataclass
from typing import Literal

from bimanual_ros.geometry import Array, Box
from bimanual_ros.sources.frame import Moment

Part = Literal["rest", "begin", "occlusion", "middle", "end"]


@dataclass(frozen=True, slots=True)
class SegmentEvent:
    """The segment under way, and each gesture's best account of the movement that ends now.

    Every array has one float32 entry a label, but for the times, which are float64.
    """

    moment: Moment
    model_id: str  # empty, like the labels and arrays, when there is no model
    labels: tuple[str, ...]
    part: Part
    part_start: float  # s, on the moment's clock
    closed: bool  # the segment ends with this frame
    left: Array  # calibrated log likelihood ratios against "none of these", summed over the segments
    right: Array
    pair: Array
    start: Array  # s; when the account starts
    end: Array  # s; when it was complete
    completion: Array  # 0 to 1; how far the best unfinished account has come
    repetitions: Array
    hands: Box | None  # px; around the hands during the movement
