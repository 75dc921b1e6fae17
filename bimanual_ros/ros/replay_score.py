"""Score a replay's gestures against a labels file, as `bimanual evaluate` does."""

from pathlib import Path

from bimanual_ros.evaluation.labels import read_labels
from bimanual_ros.evaluation.report import Report
from bimanual_ros.evaluation.scoring import Event, Trial
from bimanual_ros.pipeline import shifted
from bimanual_ros.records.outcomes import Outcome
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.sources.clock import SourceTime


class ReplayScore:
    def __init__(self, labels: Path, source: str) -> None:
        self._source = source
        self._truths = read_labels(labels, [source])[source]
        self._source_time = SourceTime()
        self._events: list[Event] = []
        self._taught: tuple[str, ...] = ()
        self._duration = 0.0

    def add(self, segment: SegmentEvent, outcome: Outcome) -> None:
        origin = self._source_time.origin(segment.moment)
        self._duration, self._taught = origin + segment.moment.time, segment.labels
        if outcome.gesture:
            self._events.append(Event.of(shifted(outcome.gesture, origin)))

    def text(self) -> str:
        trial = Trial(self._source, self._duration, self._taught, self._truths, self._events)
        return Report(self._source, [trial]).text()
