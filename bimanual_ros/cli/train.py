"""`bimanual train`: teach a model from a folder of examples."""

import argparse
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from bimanual_ros.cli.options import TEACHING, add_settings, check_output, config_from
from bimanual_ros.cli.terminal import counted, progress, say
from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.config import Config
from bimanual_ros.pipeline import config_for
from bimanual_ros.segments.model import Model
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.review import review
from bimanual_ros.teaching.training import teach


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("examples", type=Path, metavar="EXAMPLES", help="a folder with one folder a label")
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="MODEL", help="the file to write")
    parser.add_argument("--add", action="store_true", help="keep what MODEL already knows, and add these examples")
    add_settings(parser, *TEACHING)


def run(arguments: argparse.Namespace) -> None:
    config, clips = config_from(arguments), find_clips(arguments.examples)
    check_output(arguments.output, *(clip.path for clip in clips))
    examples = []
    if arguments.add:
        old = load_model(arguments.output)
        config = config_for(old, Config(**{**asdict(old.options), **config.given}))
        examples += old.examples
    examples += progress(track_examples(clips, config), "tracking", "clips", len(clips))
    model = teach(examples, config.teaching)
    save_model(model, arguments.output)
    report(model, arguments.output)


def report(model: Model, path: Path) -> None:
    counts = Counter(example.label for example in model.examples)
    say(f"Wrote {path}: {counted(len(model.labels), 'gesture')} from {counted(counts.total(), 'example')}.")
    for finding in review(model):
        say(f"  {finding.label}{f'/{finding.example}' if finding.example else ''}: {finding.text}")
