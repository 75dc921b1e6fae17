"""Pair what a model announced with what really happened."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from bimanual_ros.evaluation.timeline import Timeline
from bimanual_ros.records.outcomes import Gesture

TIME_TOLERANCE = 0.5  # s; people do not mark a gesture's ends more exactly

# false: an event where nothing taught was shown. ignored: something untaught rightly gave no event.
Verdict = Literal["right", "wrong", "repeated", "false", "missed", "ignored"]


@dataclass(frozen=True)
class Truth:
    label: str
    start: float  # s from the recording's first frame
    end: float


@dataclass(frozen=True)
class Event:
    label: str
    confidence: float
    start: float  # s from the recording's first frame
    end: float
    decided: float

    @classmethod
    def of(cls, gesture: Gesture) -> "Event":
        return cls(gesture.label, *map(float, (gesture.confidence, gesture.start, gesture.end, gesture.moment.time)))


@dataclass(frozen=True)
class Pair:
    verdict: Verdict
    truth: Truth | None
    event: Event | None

    @property
    def is_mistake(self) -> bool:
        return self.verdict not in ("right", "ignored")


@dataclass(frozen=True)
class Trial:
    """One recording, shown to one model."""

    name: str
    duration: float  # s
    taught: tuple[str, ...]
    truths: Sequence[Truth]
    events: Sequence[Event]
    timeline: Timeline = field(default_factory=Timeline)

    @cached_property
    def pairs(self) -> list[Pair]:
        return match(self.truths, self.events, self.taught)


def match(truths: Sequence[Truth], events: Sequence[Event], taught: Collection[str]) -> list[Pair]:
    """Every event and every truth, in order of time. A truth takes one right event; more are mistakes."""
    claimed: list[list[Event]] = [[] for _ in truths]
    pairs = []
    starts, ends = np.array([truth.start for truth in truths]), np.array([truth.end for truth in truths])
    for event in sorted(events, key=lambda event: event.decided):
        overlaps = np.minimum(ends, event.end) - np.maximum(starts, event.start)
        if near := np.flatnonzero(overlaps > -TIME_TOLERANCE).tolist():
            claimed[max((_is_named_by(truths[i], event), overlaps[i], i) for i in near)[-1]].append(event)
        else:
            pairs.append(Pair("false", None, event))
    for truth, its_events in zip(truths, claimed, strict=True):
        pairs += _verdicts(truth, its_events, truth.label in taught)
    return sorted(pairs, key=lambda pair: min(each.start for each in (pair.truth, pair.event) if each))


def _is_named_by(truth: Truth, event: Event) -> bool:
    """Where gestures follow each other closely, an event near the border goes to the one that it names."""
    return (
        truth.label == event.label
        and truth.start - TIME_TOLERANCE <= (event.start + event.end) / 2 <= truth.end + TIME_TOLERANCE
    )


def _verdicts(truth: Truth, events: Sequence[Event], taught: bool) -> Iterator[Pair]:
    if not events:
        yield Pair("missed" if taught else "ignored", truth, None)
    found = False
    for event in events:
        if event.label == truth.label:
            yield Pair("repeated" if found else "right", truth, event)
            found = True
        else:
            yield Pair("wrong" if taught else "false", truth, event)
