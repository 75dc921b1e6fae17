"""The `bimanual` command. Only the chosen subcommand's module is imported, so `--help` is instant.

A command's module has `add_arguments(parser)` and `run(arguments)`, and raises InputError for bad input.
"""

import argparse
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

from bimanual_ros.errors import LOG_FORMAT, InputError
from bimanual_ros.libraries import needing_libraries, set_library_defaults

COMMANDS = {
    "demo": "draw example gestures, teach them and recognise fresh ones; needs no camera or download",
    "track": "follow the hands in videos, bags or a camera",
    "train": "teach a model from EXAMPLES/<label>/<video or bag>",
    "run": "recognise gestures in videos, bags or a camera",
    "teach": "record examples of a gesture and add them to a model",
    "gestures": "list or remove a model's gestures and postures, or undo its last change",
    "history": "list the running graph's recent events and rejections",
    "explain": "say why an entry of the history was decided so, in words and on a page",
    "correct": "teach from an entry of the history what it should have been, or undo that",
    "evaluate": "cross-validate an examples folder, or score a model on labelled recordings",
    "doctor": "check the installation, the camera, the model and the view of the person",
    "download-networks": "get the learned detector's files ahead of time",
}


def main(argv: Sequence[str] | None = None) -> int:
    set_library_defaults()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label must not crash an ASCII terminal
    logging.basicConfig(format=LOG_FORMAT)
    on_terminate = signal.signal(signal.SIGTERM, _terminate)
    try:
        with needing_libraries():
            arguments = parse(sys.argv[1:] if argv is None else argv)
            arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(error.line, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush complains
        return 128 + signal.SIGPIPE
    finally:
        signal.signal(signal.SIGTERM, on_terminate)
    return 0


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("bimanual", description="Two-handed gestures, taught from a few examples.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in argv[:1]:
            module = importlib.import_module(f"bimanual_ros.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            return command.parse_intermixed_args(argv[1:])
    return parser.parse_args(argv or ["--help"])


def _terminate(number: int, _: FrameType | None) -> NoReturn:
    """Unwind, so that the camera is released and files are closed."""
    raise SystemExit(128 + number)
