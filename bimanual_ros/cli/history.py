"""`bimanual history`: list the graph's recent events and rejections."""

import argparse
import logging
from datetime import datetime
from typing import Any

from bimanual_ros.cli.terminal import say, say_json
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.history.correction import corrected_labels
from bimanual_ros.history.entries import Entry, as_text
from bimanual_ros.history.store import history_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It reads the files on this computer, so the graph need not be running."
    parser.add_argument("--events", action="store_true", help="leave out the rejections")
    parser.add_argument("--last", "-n", type=int, metavar="N", help="only the newest N")
    parser.add_argument("--json", action="store_true", help="print a JSON line an entry")
    parser.add_argument("--clear", action="store_true", help="delete every entry; corrections stay in the model")
    add_namespace(parser)


def add_namespace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", help=f"the graph's (default: /{NAMESPACE}, or else the only one)")


def run(arguments: argparse.Namespace) -> None:
    history = history_in(arguments.namespace)
    if arguments.last is not None and arguments.last < 1:
        raise InputError(f"--last {arguments.last}: must be 1 or more")
    if arguments.clear:
        if arguments.events or arguments.last:
            raise InputError("--clear deletes every entry, so it takes neither --events nor --last")
        count = history.clear()
        return say_json({"deleted": count}) if arguments.json else say(f"{history.folder}: {count} deleted")
    entries, faults = history.entries()
    entries = [entry for entry in entries if not (arguments.events and entry.reason)][-(arguments.last or 0) :]
    corrections = corrected_labels(entries)
    for entry in entries:
        corrected = corrections.get(entry.id)
        if arguments.json:
            say_json(_record(entry, corrected), flush=False)
        else:
            notes = ["replayed"] * entry.replayed + [f"corrected to {corrected}"] * bool(corrected)
            line = f"{entry.id:5}  {entry.when}  {entry.decision}{''.join(f'  [{note}]' for note in notes)}"
            say(as_text(line), flush=False)
    for fault in faults:
        logging.getLogger(__name__).warning("left out %s", fault)
    if not (entries or arguments.json):
        say(f"{history.folder}: nothing to list. A running graph adds to it, unless its setting `history` is false.")
    return None


def _record(entry: Entry, corrected: str | None) -> dict[str, Any]:
    return {
        "id": entry.id,
        "kind": entry.kind,
        "time": datetime.fromtimestamp(entry.time).astimezone().isoformat(timespec="milliseconds"),
        "stamp": entry.stamp,
        "label": entry.label,
        "confidence": round(entry.confidence, 4),
        "reason": entry.reason or None,
        "missing": entry.missing or None,
        "event_id": entry.event_id or None,
        "person": entry.person,
        "start": round(entry.span[0], 4),
        "end": round(entry.span[1], 4),
        "replayed": entry.replayed,
        "corrected": corrected,
    }
