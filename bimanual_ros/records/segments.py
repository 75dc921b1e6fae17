"""What the segmenter hands on: one record a frame, which never names a winner."""

from dataclasses import dataclass
from typing import Literal

from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment

Part = Literal["rest", "begin", "occlusion", "middle", "end"]


@dataclass(frozen=True, slots=True)
class SegmentEvent:
    """The segment under way, and each gesture's best account of the movement that ends now.

    Every array has one float32 entry a label, or none in a frame that brought nothing to weigh.
    """

    moment: Moment
    view: View
    model_id: str  # empty, like the labels, when there is no model
    labels: tuple[str, ...]
    part: Part
    part_start: float  # s, on the moment's clock
    closed: bool  # the last segment closed, and this one starts with this frame
    left: Array  # calibrated log likelihood ratios against "none of these", over the account's segments
    right: Array
    pair: Array
    duration: Array  # s that the account spans
    ago: Array  # s from its end to this frame
    cycles: Array  # that it spans, of a movement that repeats; 0 for any other
    unfinished: Array  # the channels' sum that the gesture's best unfinished account is heading for
    unfinished_duration: Array  # s
    completion: Array  # 0 to 1; how far that account has come
    hands: Box | None  # px; around the hands that take part now
    hand_size: float  # px; of the smaller of them, 0 when there is none
    hand_lost: bool  # one of them dropped out of sight
