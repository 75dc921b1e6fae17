"""`bimanual train`: teach a model from a folder of examples."""

import argparse
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from itertools import chain, count
from pathlib import Path

from bimanual_ros.cli.options import TEACHING, add_settings, check_output, config_from
from bimanual_ros.cli.terminal import counted, progress, say
from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.config import Config
from bimanual_ros.detection.detectors import DETECTORS
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import config_for
from bimanual_ros.recognition.examples import POSTURE_PREFIX, Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.scorers import fitting_of
from bimanual_ros.teaching.model_file import load_examples, load_model, save_model
from bimanual_ros.teaching.origins import Origin, found_nowhere_else
from bimanual_ros.teaching.safe_writing import check_writable, locked
from bimanual_ros.teaching.training import teach_and_review


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("examples", type=Path, metavar="EXAMPLES", help="a folder with one folder a label")
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="MODEL", help="the file to write")
    old = parser.add_mutually_exclusive_group()
    old.add_argument("--add", action="store_true", help="keep what MODEL already knows, and add these examples")
    old.add_argument(
        "--replace", action="store_true", help="even if MODEL holds examples found nowhere else, or is no model"
    )
    add_settings(parser, *TEACHING)


def run(arguments: argparse.Namespace) -> None:
    asked, clips, output = config_from(arguments), find_clips(arguments.examples), arguments.output
    check_output(output, *(clip.path for clip in clips))
    check_writable(output)
    origins = {(clip.label, clip.name): Origin.of(clip.path) for clip in clips}
    config = _config_for_adding(load_model(output), asked) if arguments.add else asked
    discarded = [] if arguments.add else _only_in(output, origins, arguments.replace)
    if discarded and not arguments.replace:
        raise InputError(
            f"{output}: holds {counted(len(discarded), 'example')} found nowhere else, such as "
            f"{discarded[0].label}/{discarded[0].name}; --add keeps what it holds, and --replace discards it"
        )

    tracking = iter(progress(track_examples(clips, config), "tracking", "clips", len(clips)))
    first = next(tracking)
    fitting_of(config.teaching.scorer)  # a second's work, done while the workers track the rest
    tracked = [first, *tracking]

    with locked(output):  # the file is read again, since others may have changed it during the tracking
        if arguments.add:
            old = load_model(output)
            config, known = _config_for_adding(old, asked), list(old.examples)
        else:
            unwanted = {(each.label, each.name) for each in discarded}
            irreplaceable = _only_in(output, origins, arguments.replace)
            known = [each for each in irreplaceable if (each.label, each.name) not in unwanted]
        replaced = output.exists() and not arguments.add
        model, findings = teach_and_review(_joined(known, tracked), config.teaching)
        save_model(model, output)
    notes = list(map(str, findings))
    if known and not arguments.add:
        notes.append(f"Kept {counted(len(known), 'example')} taught meanwhile.")
    if replaced and arguments.replace:
        notes.append(f"`bimanual gestures {shlex.quote(str(output))} --restore` brings back what it held.")
    say("\n  ".join([f"Wrote {output}: {_summary(model)}.", *notes]))


def _config_for_adding(old: Model, asked: Config) -> Config:
    config = Config(**{**asdict(old.options), **asked.given})
    return config_for(old, config) if old.detector in DETECTORS else config  # another detector's tracks may be added


def _only_in(output: Path, clips: dict[tuple[str, str], Origin], may_be_no_model: bool) -> list[Example]:
    try:
        return found_nowhere_else(load_examples(output), clips) if output.exists() else []
    except InputError as error:
        if may_be_no_model:
            return []
        raise InputError(f"{error}; --replace overwrites it") from None


def _summary(model: Model) -> str:
    postures = {example.label for example in model.examples if example.label.startswith(POSTURE_PREFIX)}
    taught = counted(len(model.labels), "gesture") + (f" and {counted(len(postures), 'posture')}" if postures else "")
    return f"{taught} from {counted(len(model.examples), 'example')}"


def _joined(known: Sequence[Example], new: Iterable[Example]) -> list[Example]:
    """A clip that the model already has is not added again; another of the same name gets a number."""
    examples = list(known)
    for example in new:
        siblings = {each.name: each.packed.rows for each in known if each.label == example.label}
        if not any(rows.tobytes() == example.packed.rows.tobytes() for rows in siblings.values()):
            names = chain([example.name], (f"{example.name} ({number})" for number in count(2)))
            examples.append(replace(example, name=next(name for name in names if name not in siblings)))
    return examples
