"""The line between the two hands of a gesture."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np

from bimanual_ros.features.observations import LEFT, RIGHT, observe
from bimanual_ros.features.packed import pack
from bimanual_ros.geometry import Array, centre
from bimanual_ros.locating.body import HAND_SIZE, hand_centre
from bimanual_ros.locating.optics import Optics
from bimanual_ros.locating.ranging import Ranges
from bimanual_ros.records.spatial import Method, Span
from bimanual_ros.records.tracks import HandTracks

TWO_HANDED = 0.5  # of the frames in which a hand takes part, that must have both
LIFTING = 1.0  # hand sizes/s; hands whose midpoint rises or sinks faster than this are on their way from rest, or back
SUNK = 0.75  # hand sizes below where the hands mostly are, from which they are on that way too
APART = 0.5  # hand sizes; the line between nearer hands has no direction to speak of


def span(frames: Sequence[HandTracks], optics: Optics | None) -> Span | None:
    """None for a one-handed gesture. The hands' own size is a ruler that needs no calibration."""
    engaged = observe(pack(frames), frames[0].view.hand_kind).engaged[:, [LEFT, RIGHT]] > 0.5
    both = [each for each, sides in zip(frames, engaged, strict=True) if sides.all()]
    if not both or len(both) < TWO_HANDED * engaged.any(axis=1).sum():
        return None
    size = median(hand.size for each in both for hand in each.hands)
    both = _without_lifting(both, size)
    lines = np.array([_right_to_left(each) for each in both])
    widths = np.hypot(*lines.T) / size
    angles = np.arctan2(lines[:, 1], lines[:, 0])
    turning = np.unwrap(angles[widths > APART])
    turn = float(turning[-1] - turning[0]) if len(turning) else 0.0
    method: Method = "depth"
    first, last = (_measured(each, optics) for each in (both[0], both[-1]))
    if first is None or last is None:
        first, last, method = HAND_SIZE * float(widths[0]), HAND_SIZE * float(widths[-1]), "size"
    return Span(last, last - first, float(angles[-1]), turn, method)


def _right_to_left(tracks: HandTracks) -> Array:
    """In the upright picture's pixels."""
    centres = {hand.side: hand_centre(hand, tracks.view) for hand in tracks.hands}
    return tracks.view.upright @ np.subtract(centres["left"], centres["right"])


def _without_lifting(frames: list[HandTracks], size: float) -> list[HandTracks]:
    """All of them, if the hands do nothing but rise or sink."""
    sinking = np.array([sum(hand.velocity[1] for hand in each.hands) for each in frames]) / 2
    middles = np.array([sum(each.view.upright[1] @ centre(hand.box) for hand in each.hands) for each in frames]) / 2
    raised = middles < np.percentile(middles, 25) + SUNK * size
    risen = np.flatnonzero(raised & (sinking > -LIFTING))
    not_dropping = np.flatnonzero(raised & (sinking < LIFTING))
    kept = frames[risen[0] : not_dropping[-1] + 1] if len(risen) and len(not_dropping) else []
    return kept or frames


def _measured(tracks: HandTracks, optics: Optics | None) -> float | None:
    hands = Ranges(tracks, optics).hands.values() if optics else ()
    points = [hand.sight * hand.by_depth for hand in hands if hand.by_depth]
    return math.dist(*points) if len(points) == 2 else None
