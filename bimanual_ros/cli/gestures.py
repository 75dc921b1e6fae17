"""`bimanual gestures`: list or remove what a model knows, without the videos it was taught from."""

import argparse
from pathlib import Path

from bimanual_ros.cli.terminal import counted, say, say_json
from bimanual_ros.errors import naming
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.revision import without
from bimanual_ros.teaching.training import teach


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To add gestures, use `bimanual train EXAMPLES --output MODEL --add` or `bimanual teach`."
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument(
        "--remove", action="append", default=[], metavar="LABEL[/EXAMPLE]", help="forget this and retrain; repeatable"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON line a label")


def run(arguments: argparse.Namespace) -> None:
    model = load_model(arguments.model)
    if arguments.remove:
        with naming(arguments.model):
            kept = without(model, arguments.remove)
        save_model(model := teach(kept, model.options), arguments.model)

    if not arguments.json:
        say(f"{arguments.model}: {counted(len(model.labels), 'gesture')}, {model.detector} detector")
    for label in dict.fromkeys(example.label for example in model.examples):
        names = [example.name for example in model.examples if example.label == label]
        if arguments.json:
            say_json({"label": label, "examples": names})
        else:
            say(f"  {label}: {', '.join(names)}")
