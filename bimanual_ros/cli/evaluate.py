"""`bimanual evaluate`: cross-validate a folder, or score a model on labelled recordings."""

import argparse
from pathlib import Path

from bimanual_ros.cli.options import TEACHING, add_settings, check_output, config_from
from bimanual_ros.cli.terminal import counted, progress, say, say_json, watched
from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.config import Config
from bimanual_ros.errors import InputError, naming, printable
from bimanual_ros.evaluation.folds import names_say_who, split
from bimanual_ros.evaluation.labels import read_labels
from bimanual_ros.evaluation.page import page
from bimanual_ros.evaluation.report import Report
from bimanual_ros.evaluation.trials import cross_validate, score_recording, score_recordings
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import POSTURE_PREFIX
from bimanual_ros.sources.opening import is_bag


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="an examples folder; with --model or --builtin, videos or bags"
    )
    parser.add_argument("--model", type=Path, help="score this model")
    parser.add_argument("--labels", type=Path, metavar="CSV", help="label, start, end; or from Audacity, ELAN or BORIS")
    parser.add_argument("--by", choices=("take", "person"), help="how to hold examples out; person if names say who")
    parser.add_argument("--json", action="store_true", help="print the report as one line of JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page with a timeline of each recording")
    add_settings(parser, "builtin", "strictness", *TEACHING)


def run(arguments: argparse.Namespace) -> None:
    if arguments.html:
        check_output(arguments.html, *filter(None, (*arguments.sources, arguments.model, arguments.labels)))
    config = config_from(arguments)
    scores_recordings = arguments.model or (config.builtin.names and not _is_examples_folder(arguments.sources))
    report = _score_model(arguments, config) if scores_recordings else _cross_validate(arguments, config)
    if arguments.html:
        with naming(arguments.html):
            arguments.html.write_text(printable(page(report)), encoding="utf-8")
    if arguments.json:
        say_json(report.summary())
    else:
        say(report.text())


def _is_examples_folder(sources: list[str]) -> bool:
    return len(sources) == 1 and Path(sources[0]).is_dir() and not is_bag(sources[0])


def _score_model(arguments: argparse.Namespace, config: Config) -> Report:
    if arguments.by:
        raise InputError("--by is for cross-validating an examples folder, so it cannot go with recordings or --model")
    pipeline, names = Pipeline(arguments.model, config), list(dict.fromkeys(arguments.sources))
    truths = read_labels(arguments.labels, names, pipeline.labels) if arguments.labels else {name: [] for name in names}
    if len(names) == 1:
        trials = [score_recording(pipeline, names[0], truths[names[0]], watched)]
    else:
        scored = score_recordings(arguments.model, truths, pipeline.config)
        trials = list(progress(scored, "scoring", "recordings", len(names)))
    against = f"against {arguments.labels}" if arguments.labels else "taken to hold no gesture"
    scored_with = " and ".join(map(str, filter(None, (arguments.model, config.builtin.names and "built-in gestures"))))
    return Report(f"{scored_with} on {counted(len(names), 'recording')}, {against}", trials)


def _cross_validate(arguments: argparse.Namespace, config: Config) -> Report:
    folder, *more = arguments.sources
    if more or arguments.labels or Path(folder).is_file():
        raise InputError(f"{folder}: give one examples folder to cross-validate, or recordings and a --model to score")
    clips = [clip for clip in find_clips(folder) if not clip.label.startswith(POSTURE_PREFIX)]
    examples = list(progress(track_examples(clips, config), "tracking", "clips", len(clips)))
    by = arguments.by or ("person" if names_say_who(examples) else "take")
    with naming(folder):
        folds = split(examples, by)
    trials = [
        trial for fold in progress(cross_validate(folds, config), "testing", "folds", len(folds)) for trial in fold
    ]
    tested = {example.label for fold in folds for example in fold.held_out}
    untested = sorted({example.label for example in examples} - tested)
    title = f"{folder}, cross-validated by {by} in {counted(len(folds), 'fold')}"
    return Report(title, trials, ends_are_labelled=False, untested=untested)
