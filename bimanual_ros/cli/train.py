"""`bimanual train`: teach a model from a folder of examples."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from importlib import import_module
from itertools import chain, count
from pathlib import Path

from bimanual_ros.cli.options import TEACHING, add_settings, check_output, config_from
from bimanual_ros.cli.terminal import counted, progress, say
from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.config import Config
from bimanual_ros.pipeline import config_for
from bimanual_ros.segments.examples import POSTURE_PREFIX, Example
from bimanual_ros.segments.model import Model
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import FITTING, teach_and_review


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("examples", type=Path, metavar="EXAMPLES", help="a folder with one folder a label")
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="MODEL", help="the file to write")
    parser.add_argument("--add", action="store_true", help="keep what MODEL already knows, and add these examples")
    add_settings(parser, *TEACHING)


def run(arguments: argparse.Namespace) -> None:
    config, clips = config_from(arguments), find_clips(arguments.examples)
    check_output(arguments.output, *(clip.path for clip in clips))
    known: Sequence[Example] = ()
    if arguments.add:
        old = load_model(arguments.output)
        config, known = config_for(old, Config(**{**asdict(old.options), **config.given})), old.examples
    tracked = iter(progress(track_examples(clips, config), "tracking", "clips", len(clips)))
    first = next(tracked)
    import_module(FITTING[config.teaching.scorer])  # a second's work, done while the workers track the rest
    model, findings = teach_and_review(_joined(known, chain([first], tracked)), config.teaching)
    save_model(model, arguments.output)
    say("\n  ".join([f"Wrote {arguments.output}: {_summary(model)}.", *map(str, findings)]))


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
