"""What the segmenter hands on: one record a frame, which never names a winner."""

from dataclasses import dataclass
from typing import Literal

from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment

Part = Literal["rest", "begin", "occlusion", "middle", "end"]
PARTS: tuple[Part, ...] = ("begin", "occlusion", "middle", "end")


@dataclass(frozen=True, slots=True)
class SegmentEvent:
    """The segment under way, and each gesture's best hypothesis of the movement that ends now.

    Every array has one float32 entry a label, or none in a frame that brought nothing to weigh.
    """

    moment: Moment
    view: View
    model_id: str  # empty, like the labels, when there is no model
    labels: tuple[str, ...]
    part: Part
    part_start: float  # s, on the moment's clock
    closed: bool  # the last segment closed, and this one starts with this frame
    left: Array  # calibrated log likelihood ratios against "none of these", over the hypothesis's segments
    right: Array
    pair: Array
    duration: Array  # s that the hypothesis spans
    ago: Array  # s from its end to this frame
    cycles: Array  # that it spans, of a movement that repeats; 0 for any other
    held: Array  # 1 for a pose, 0 for a gesture that moves
    part_evidence: Array  # left, right, pair x PARTS x labels, flat: how a channel's log ratio divides among the parts
    part_shares: Array  # the same shape: each part's share of its gesture; all 0 where parts were not scored apart
    motion: Array  # the log ratio against the gesture's own hand shapes without their motion
    unfinished: Array  # the channels' sum that the gesture's best unfinished hypothesis is heading for
    unfinished_duration: Array  # s
    completion: Array  # 0 to 1; how far that hypothesis has come
    hands: Box | None  # px; around the hands that take part now
    hand_size: float  # px; of the smaller of them, 0 when there is none
    hand_lost: bool  # one of them dropped out of sight
