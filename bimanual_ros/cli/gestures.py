"""`bimanual gestures`: list or remove what a model knows, or bring back what it knew before."""

import argparse
from pathlib import Path

from bimanual_ros.cli.terminal import counted, say, say_json
from bimanual_ros.errors import InputError, printable
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import remove_examples
from bimanual_ros.teaching.safe_writing import restore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To add gestures, use `bimanual train EXAMPLES --output MODEL --add` or `bimanual teach`."
    parser.add_argument("model", type=Path, metavar="MODEL")
    change = parser.add_mutually_exclusive_group()
    change.add_argument(
        "--remove", action="append", default=[], metavar="LABEL[/EXAMPLE]", help="forget this and retrain; repeatable"
    )
    change.add_argument("--restore", action="store_true", help="bring back the version before the last change")
    parser.add_argument("--json", action="store_true", help="print a JSON line a label")


def run(arguments: argparse.Namespace) -> None:
    if arguments.remove:
        remove_examples(arguments.model, list(map(printable, arguments.remove)))
    if arguments.restore:
        restore(arguments.model)
    try:
        model = load_model(arguments.model)
    except InputError:
        if not arguments.restore:
            raise
        if not arguments.json:
            say(f"{arguments.model}: is back as it was, a file that is no model")
        return

    if not arguments.json:
        say(f"{arguments.model}: {counted(len(model.labels), 'gesture')}, {model.detector} detector")
    for label in dict.fromkeys(example.label for example in model.examples):
        names = [example.name for example in model.examples if example.label == label]
        if arguments.json:
            say_json({"label": label, "examples": names})
        else:
            say(f"  {label}: {', '.join(names)}")
