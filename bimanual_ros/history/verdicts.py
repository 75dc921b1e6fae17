"""What the segmenter and fusion made of one gesture over some frames."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.history.entries import Weights
from bimanual_ros.recognition.parts import part_messages
from bimanual_ros.records.outcomes import Outcome
from bimanual_ros.records.segments import PARTS, SegmentEvent

LEAST_RIVAL_BELIEF = 0.01  # less would be shown as 0%

Step = tuple[SegmentEvent, Outcome]


def weights_of(segments: Sequence[SegmentEvent], label: str) -> Weights | None:
    """Of the gesture's best hypothesis; if any was weighed part by part, of the best of those."""

    def merit(each: SegmentEvent) -> tuple[bool, float]:
        gesture = each.labels.index(label)
        total = each.left[gesture] + each.right[gesture] + each.pair[gesture]
        return bool(each.part_shares[gesture :: len(each.labels)].any()), min(total, each.motion[gesture])

    if not (best := max((each for each in segments if len(each.left)), key=merit, default=None)):
        return None
    gesture = best.labels.index(label)
    by_part = np.reshape([best.part_evidence, best.part_shares], (2, -1, len(PARTS), len(best.labels)))
    evidence, shares = by_part[..., gesture]
    parts = part_messages(evidence, shares).astype(object)
    parts[shares == 0] = None
    channels = [float(each[gesture]) for each in (best.left, best.right, best.pair)]
    under_way = (each for each in segments if each.labels == best.labels and len(each.unfinished))
    completion = max((each.completion[gesture] for each in under_way if each.unfinished[gesture] > 0), default=0)
    return Weights(channels, parts.tolist(), float(best.motion[gesture]), float(completion))


def beliefs_of(steps: Sequence[Step], label: str) -> list[tuple[float, float]]:
    changes: list[tuple[float, float]] = []
    for segment, outcome in steps:
        belief = round(float(outcome.belief.root[segment.labels.index(label)]), 2)
        if not changes or belief != changes[-1][1]:
            changes.append((segment.moment.time, belief))
    return changes


def rival_of(steps: Sequence[Step], label: str) -> tuple[str, float]:
    if not steps:
        return "", 0.0
    labels = steps[-1][0].labels
    peaks = np.max([outcome.belief.root[:-1] for segment, outcome in steps if segment.labels == labels], axis=0)
    peaks[labels.index(label)] = 0
    return (labels[peaks.argmax()], float(peaks.max())) if peaks.max() >= LEAST_RIVAL_BELIEF else ("", 0.0)
