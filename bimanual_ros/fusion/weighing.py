"""From a segment event's parts to the evidence at each hand's node."""

from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.parts import against_near_miss, part_messages
from bimanual_ros.records.segments import PARTS, SegmentEvent


@dataclass(frozen=True, slots=True)
class Weighed:
    channels: Array  # left, right, pair x gestures: log ratios against "none of these"
    totals: Array  # their sum
    parts: Array  # PARTS x gestures: log odds that each part was seen; infinite for a part that the gesture lacks


def weighed(event: SegmentEvent) -> Weighed:
    channels = np.array([event.left, event.right, event.pair], float)
    if not event.part_shares.any():
        return Weighed(channels, channels.sum(axis=0), np.full((len(PARTS), channels.shape[1]), -np.inf))
    evidence, shares = (
        each.reshape(len(channels), len(PARTS), -1) for each in (event.part_evidence, event.part_shares)
    )
    messages = part_messages(evidence, shares)
    channels += (messages - evidence).sum(axis=1)
    sums = channels.sum(axis=0)
    totals = against_near_miss(sums, event.motion)
    channels += (totals - sums) / len(channels)
    has_part = shares.any(axis=0)
    parts = np.where(has_part, messages.sum(axis=0), np.where(has_part.any(axis=0), np.inf, -np.inf))
    return Weighed(channels, totals, parts)


def what_was_missing(event: SegmentEvent, found: Weighed, gesture: int) -> str:
    """The first part of a gesture that was not seen though another was, or its motion; empty if it was all unlike."""
    parts = found.parts[:, gesture]
    own = np.isfinite(parts)
    if not (parts[own] > 0).any():
        return ""
    if event.motion[gesture] < min(parts[own].sum(), 0):
        return "motion"
    return PARTS[int(parts.argmin())] if parts.min() < 0 else ""
