"""What a model makes of stored tracks."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bimanual_ros.builtin.stage import segmenter_for
from bimanual_ros.errors import InputError
from bimanual_ros.features.packed import PackedTracks
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.history.entries import Interval, as_text
from bimanual_ros.history.verdicts import Step
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.outcomes import Gesture
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.teaching.revision import InUse


class Replay:
    def __init__(self, model: Model | None, graph: InUse) -> None:
        """With the graph's settings. Every gesture counts as armed, since the wake gesture is not among the tracks."""
        self.model, self._settings = model, replace(graph.settings or FusionSettings(), wake_gesture="")
        self._segmenter = segmenter_for(model, graph.builtin)

    def steps(self, tracks: Iterable[HandTracks]) -> Iterator[Step]:
        self._segmenter.restart()
        fusion = Fusion(self._settings)
        return ((segment, fusion.step(segment)) for segment in map(self._segmenter.step, tracks))

    def gestures(self, tracks: Iterable[HandTracks], within: Interval | None = None) -> list[Gesture]:
        """Those whose middle lies `within`, or all."""
        found = [outcome.gesture for _, outcome in self.steps(tracks) if outcome.gesture]
        return [each for each in found if not within or within[0] <= (each.start + each.end) / 2 <= within[1]]

    def labels(self, tracks: Iterable[HandTracks], within: Interval | None = None) -> list[str]:
        return [gesture.label for gesture in self.gestures(tracks, within)]

    def can_decide(self, tracks: PackedTracks) -> bool:
        """Of the history's tracks. They have no silhouettes, and only the default scorer does without."""
        if not (model := self.model):
            return True
        alike = (tracks.detector, tracks.kind) == (model.detector, model.kind)
        return alike and (model.options.scorer == TeachingSettings().scorer or not model.kind.silhouette_length)


def decided_as(labels: Sequence[str]) -> str:
    return f"announced as {' and '.join(labels)}" if labels else "ignored"


def known_label(typed: str, choices: Sequence[str]) -> str:
    if (label := unicodedata.normalize("NFC", typed.strip())) not in choices:
        raise InputError(as_text(f"there is no gesture {label!r}; the choices are: {', '.join(choices) or 'none'}"))
    return label
