"""Follows the stream, and cuts out the frames around each event and rejection once the hands have come to rest."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bimanual_ros.features.kinds import kind_text
from bimanual_ros.features.packed import pack
from bimanual_ros.fusion.movements import REST
from bimanual_ros.geometry import Array
from bimanual_ros.history.entries import Entry, Interval
from bimanual_ros.history.verdicts import Step, beliefs_of, rival_of, weights_of
from bimanual_ros.records.outcomes import Gesture, Outcome, Rejection
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.teaching.review import SHORTEST_EXAMPLE

CONTEXT = 1.5  # s before a span and after it, at most; hands take about a second to rise or to sink
PATIENCE = 4.0  # s after a span for the hands to rest; by then a gesture that began in its context is announced
REMEMBERED_FRAMES = 900  # 15 s at 60 Hz; a rejection spans 5 s at most
REMEMBERED_GESTURES = 8  # more than can lie within one entry's frames


@dataclass(frozen=True)
class Episode:
    """Only references, so that cutting it out costs the stream nothing. The frames may reach far beyond it."""

    decided: Gesture | Rejection
    stream: int
    span: Interval
    time: float = field(default_factory=time.time)
    tracks: Sequence[HandTracks] = ()
    steps: Sequence[Step] = ()
    gestures: Sequence[Gesture] = ()


class Episodes:
    def __init__(self) -> None:
        self.tracks: deque[HandTracks] = deque(maxlen=REMEMBERED_FRAMES)
        self._steps: deque[Step] = deque(maxlen=REMEMBERED_FRAMES)
        self._gestures: deque[Gesture] = deque(maxlen=REMEMBERED_GESTURES)
        self._open: list[Episode] = []
        self._moved = -np.inf  # s; when a hand last took part

    def step(self, segment: SegmentEvent, outcome: Outcome) -> list[Episode]:
        """Those that this frame completes. Its tracks, if they have come, are in `tracks`."""
        moment, complete = segment.moment, []
        last = self._steps[-1][0].moment if self._steps else None
        rejection = outcome.rejection
        if last and not moment.follows(last):
            if rejection and rejection.reason == "interrupted":  # its times are on the new frame's clock
                span = (self._moved - (rejection.end - rejection.start), self._moved)
                self._open.append(Episode(rejection, last.stream, span))
                rejection = None
            complete = self.finish()
            self._steps.clear()
        self._steps.append((segment, outcome))
        if segment.hands:
            self._moved = moment.time
        if outcome.gesture:
            self._gestures.append(outcome.gesture)
        for decided in (outcome.gesture, rejection):
            if decided:
                self._open.append(Episode(decided, moment.stream, (decided.start, decided.end)))
        if self._open:
            at_rest = moment.last or moment.time - max(self._moved, self._open[-1].span[1]) > 2 * REST
            if at_rest or moment.time - self._open[0].span[1] > PATIENCE:
                complete += self.finish(None if at_rest else 1)
        return complete

    def finish(self, count: int | None = None) -> list[Episode]:
        """The open ones, or so many of them, with the frames that there are."""
        ending = self._open[:count]
        self._open = self._open[len(ending) :]
        return [
            replace(each, tracks=list(self.tracks), steps=list(self._steps), gestures=list(self._gestures))
            for each in ending
        ]


def entry_of(episode: Episode, *, model: str, builtin: Sequence[str], replayed: bool) -> tuple[Entry, Array] | None:
    """With its packed frames. None if too few came to show or to teach anything."""
    decided, (start, end) = episode.decided, episode.span
    # A false pose or cycle is ruled out only by the whole of it.
    until = end + (PATIENCE if isinstance(decided, Gesture) and _goes_on(decided, episode.steps) else CONTEXT)
    steps = [step for step in episode.steps if start - CONTEXT <= step[0].moment.time <= until]
    if not steps:
        return None
    first, last = steps[0][0].moment.time, steps[-1][0].moment.time
    tracks = [
        each for each in episode.tracks if each.moment.stream == episode.stream and first <= each.moment.time <= last
    ]
    if not tracks or tracks[-1].moment.time - tracks[0].moment.time < SHORTEST_EXAMPLE:
        return None
    label = decided.label if isinstance(decided, Gesture) else decided.nearest_label
    own = [step for step in steps if label in step[0].labels and step[0].moment.time >= start]
    decision = decided.moment.time if decided.moment.stream == episode.stream else np.inf
    deciding = [step for step in own if step[0].moment.time <= decision] or own
    view = (deciding or steps)[-1][0].view
    rival, rival_belief = rival_of(deciding, label)
    entry = Entry(
        id=0,
        time=episode.time,
        stamp=decided.moment.stamp,
        replayed=replayed,
        label=label,
        confidence=decided.confidence,
        event_id=decided.event_id if isinstance(decided, Gesture) else "",
        reason="" if isinstance(decided, Gesture) else decided.reason,
        missing="" if isinstance(decided, Gesture) else decided.missing,
        person=view.person,
        span=episode.span,
        movement=_movement(episode, [segment for segment, _ in steps]),
        weights=weights_of([segment for segment, _ in deciding], label),
        beliefs=beliefs_of(own, label),
        rival=rival,
        rival_belief=rival_belief,
        model=model,
        model_id=(deciding or steps)[0][0].model_id,
        builtin=list(builtin),
        detector=view.detector,
        hand_kind=kind_text(view.hand_kind),
    )
    return entry, pack(tracks)


def _goes_on(gesture: Gesture, steps: Sequence[Step]) -> bool:
    """Whether it is a pose or a cycle. Those are announced before they are over."""
    weighed = (segment for segment, _ in steps if len(segment.held) and gesture.label in segment.labels)
    return any(
        (segment.held + segment.cycles)[segment.labels.index(gesture.label)]
        for segment in weighed
        if gesture.start <= segment.moment.time <= gesture.moment.time
    )


def _end_of(gesture: Gesture, steps: Sequence[Step], before: float) -> float:
    end = gesture.end
    for _, outcome in steps if _goes_on(gesture, steps) else ():
        belief = outcome.belief
        if belief.moment.time < before and (*belief.labels, "")[belief.root.argmax()] == gesture.label:
            end = max(end, belief.moment.time)
    return min(end, before)


def _movement(episode: Episode, segments: Sequence[SegmentEvent]) -> Interval:
    """The span, and on to where the hands rest or another gesture lies."""
    start, end = episode.span
    moving = [each.moment.time for each in segments if each.hands]
    for now in reversed(moving):
        if start - REST <= now < start:
            start = now
    for now in moving:
        if end < now <= end + REST:
            end = now
    start, end = max(start - REST, segments[0].moment.time), min(end + REST, segments[-1].moment.time)
    others = [each for each in episode.gestures if each is not episode.decided and each.moment.stream == episode.stream]
    earlier = [each for each in others if each.start + each.end < sum(episode.span)]
    if earlier:
        start = max(start, _end_of(earlier[-1], episode.steps, before=episode.span[0]))
    if later := others[len(earlier) :]:
        end = min(end, max(later[0].start, episode.span[1]))
    return start, end
