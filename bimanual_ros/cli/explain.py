"""`bimanual explain`: why an entry of the history was decided so."""

import argparse
from pathlib import Path

from bimanual_ros.cli.history import add_namespace
from bimanual_ros.cli.options import check_output
from bimanual_ros.cli.terminal import say
from bimanual_ros.errors import naming
from bimanual_ros.history.explanation import explain
from bimanual_ros.history.page import page
from bimanual_ros.history.store import LAST, history_in, open_privately

ID_HELP = f"as `bimanual history` lists it, or a Gesture's event_id, or {LAST}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help=ID_HELP)
    parser.add_argument("--as", dest="meant", metavar="LABEL", help="the gesture that was meant (default: the nearest)")
    parser.add_argument("--html", type=Path, metavar="FILE", help="the page to write (default: explain-ID.html)")
    parser.add_argument("--model", default="", help="whose examples to show (default: the one that the graph used)")
    add_namespace(parser)


def run(arguments: argparse.Namespace) -> None:
    history = history_in(arguments.namespace)
    entry, model = history.find(arguments.id), arguments.model
    path = arguments.html or Path(f"explain-{entry.id}.html")
    check_output(path, model or entry.model)
    explanation = explain(history, entry, model, arguments.meant)
    for line in explanation.lines():
        say(line)
    content = page(explanation)
    with naming(path), open_privately(path) as file:
        file.write(content.encode())
    say(f"Wrote {path}")
