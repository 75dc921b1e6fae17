"""`bimanual correct`: teach from an entry of the history, through the running graph or straight into a model's file."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from bimanual_ros.cli.explain import ID_HELP
from bimanual_ros.cli.history import add_namespace
from bimanual_ros.cli.terminal import say
from bimanual_ros.errors import InputError, printable
from bimanual_ros.history.correction import correct, undo_correction
from bimanual_ros.history.effects import effects
from bimanual_ros.history.store import history_in
from bimanual_ros.recognition.examples import IGNORED_LABEL
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import InUse, Revision


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Through the running graph, which uses the change at once, unless --model is given."
    parser.add_argument("id", nargs="?", default="", type=printable, metavar="ID", help=ID_HELP)
    parser.add_argument(
        "label", nargs="?", type=printable, metavar="LABEL", help=f"what it was; {IGNORED_LABEL} for no gesture"
    )
    parser.add_argument(
        "--between",
        nargs=2,
        type=float,
        default=[],
        metavar=("START", "END"),
        help="teach only from these seconds, as `bimanual explain`'s page counts them",
    )
    parser.add_argument("--undo", action="store_true", help="take back ID's correction, or with no ID the latest")
    parser.add_argument("--model", type=Path, help="change this file, and leave any running graph as it is")
    add_namespace(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.undo and (arguments.label or arguments.between):
        raise InputError("--undo takes an ID at most")
    if not (arguments.undo or arguments.label):
        raise InputError(f"give an ID from `bimanual history`, and a gesture's label or {IGNORED_LABEL}")
    if arguments.model:
        revision = _change_file(arguments, arguments.model.expanduser())
    elif find_spec("rclpy") and find_spec("bimanual_ros.action"):
        from bimanual_ros.ros.teach_client import TeachClient

        with TeachClient(arguments.namespace) as graph:
            request = {name: getattr(arguments, name) for name in ("id", "between", "undo")}
            revision = graph.correct(label=arguments.label or "", **request)
    else:
        raise InputError("ROS is not set up in this shell, so no graph can be reached; source it, or give --model FILE")
    say("\n  ".join((revision.message, *revision.findings)))


def _change_file(arguments: argparse.Namespace, path: Path) -> Revision:
    """The built-in gestures are those of the graph that last added to the history. They need no file yet."""
    history = history_in(arguments.namespace)
    builtin = tuple(entries[-1].builtin) if (entries := history.entries()[0]) else ()
    before = InUse(None if builtin and not path.exists() else load_model(path), builtin=builtin)
    if arguments.undo:
        revision = undo_correction(path, history, arguments.id, may_delete=True, in_use=before)
    else:
        revision = correct(path, history, arguments.id, arguments.label, arguments.between, TeachingSettings(), before)
    found = effects(history, before, load_model(path) if path.exists() else None)
    return Revision(revision.message, (*revision.findings, *found))
