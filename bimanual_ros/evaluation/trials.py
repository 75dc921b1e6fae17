"""Show recordings, or examples that were held out, to a model."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from bimanual_ros.builtin.stage import segmenter_for
from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.evaluation.folds import Fold
from bimanual_ros.evaluation.scoring import TIME_TOLERANCE, Event, Trial, Truth
from bimanual_ros.evaluation.timeline import Timeline
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.parallel import on_all_cores
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.sources.source import Source
from bimanual_ros.teaching.training import teach


def score_recordings(model: Path | None, truths: Mapping[str, Sequence[Truth]], config: Config) -> Iterator[Trial]:
    """A trial for each recording that `truths` names, on all cores."""
    return on_all_cores(partial(_score_alone, model, config), list(truths.items()))


def score_recording(
    pipeline: Pipeline, name: str, truths: Sequence[Truth], watched: Callable[[Source], Iterable] = iter
) -> Trial:
    """`watched` may wrap the frames in a progress bar."""
    timeline, events, duration = Timeline(), [], 0.0
    with pipeline.open(Path(name)) as source:
        for result in pipeline.run(watched(source)):
            duration = result.time + 1 / source.frame_rate
            if result.segment and result.outcome:
                timeline.add(result.time, result.segment.part, result.outcome.belief.root, result.segment.labels)
            if gesture := result.gesture:
                events.append(Event.of(gesture))
    if late := [truth for truth in truths if truth.start > duration + TIME_TOLERANCE]:
        raise InputError(
            f"{name}: lasts {duration:.1f} s, but {late[0].label} is labelled at {late[0].start:g} s;"
            " labels count seconds from the first frame"
        )
    return Trial(name, duration, pipeline.labels, truths, events, timeline)


def cross_validate(folds: Sequence[Fold], config: Config) -> Iterator[list[Trial]]:
    """Each fold's trials, on all cores."""
    return on_all_cores(partial(_fold_trials, config), folds)


def _score_alone(model: Path | None, config: Config, recording: tuple[str, Sequence[Truth]]) -> Trial:
    return score_recording(Pipeline(model, config), *recording)


def _fold_trials(config: Config, fold: Fold) -> list[Trial]:
    model = teach(fold.taught, config.teaching)
    return [_example_trial(model, config, example) for example in fold.held_out]


def _example_trial(model: Model, config: Config, example: Example) -> Trial:
    segmenter, fusion = segmenter_for(model, config.builtin.names), Fusion(config.fusion)
    timeline, events = Timeline(), []
    for tracks in example.tracks:
        outcome = fusion.step(segment := segmenter.step(tracks))
        timeline.add(tracks.moment.time, segment.part, outcome.belief.root, segment.labels)
        if outcome.gesture:
            events.append(Event.of(outcome.gesture))
    duration = example.tracks[-1].moment.time
    truths = [Truth(example.label, 0.0, duration)]
    return Trial(f"{example.label}/{example.name}", duration, segmenter.labels, truths, events, timeline)
