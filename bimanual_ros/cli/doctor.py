"""`bimanual doctor`: say what stands in the way of gestures, and how to mend it.

It has to start when a library is missing, so whatever needs one is imported after they have been checked.
"""

import argparse
import math
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator

from bimanual_ros.cli.terminal import counted
from bimanual_ros.doctor.findings import Finding, fault, has_fault
from bimanual_ros.doctor.installation import check_libraries
from bimanual_ros.errors import InputError, printable

_INDENT = " " * 21  # past the level and the subject


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The status is 1 if a fault is found; a warning leaves it at 0."
    kinds = "a camera, an image topic, a video or a bag (default: the running graph, or else the settings' source)"
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=kinds)
    parser.add_argument("--model", dest="setting_model", metavar="MODEL", help="to check (default: the graph's own)")
    parser.add_argument("--seconds", type=float, metavar="S", help="to watch (default: 5, and 30 of a recording)")
    try:
        from bimanual_ros.cli.options import add_settings
    except Exception:  # the options cannot even be read, so what is wrong is said now
        _report(check_libraries())
        raise
    add_settings(parser, "builtin", "image_topic", "calibration", "depth_topic")


def run(arguments: argparse.Namespace) -> None:
    if arguments.seconds is not None and not 0 < arguments.seconds < math.inf:
        raise InputError(f"--seconds {arguments.seconds:g}: must be a number above 0")
    warnings = _report(_findings(arguments))
    print(f"No fault, and {counted(warnings, 'warning')}." if warnings else "No fault.")


def _findings(arguments: argparse.Namespace) -> Iterator[Finding]:
    yield from (libraries := list(check_libraries()))
    if has_fault(libraries):
        print("The other checks need these libraries.")
        return
    from bimanual_ros.cli.options import config_from
    from bimanual_ros.doctor.examination import Request, examine, is_topic

    try:
        config = config_from(arguments)
    except InputError as error:
        yield fault("settings", str(error), "Mend that setting or its file; docs/settings.md describes each.")
        return
    # With no bag to choose from, --topic can only mean a driver's.
    topic = arguments.setting_image_topic or (not arguments.source and arguments.setting_bag_topic)
    if arguments.source and topic:
        raise InputError(f"give either the source {arguments.source} or --image-topic")
    if topic or is_topic(arguments.source or ""):
        config = config.replace(image_topic=topic or arguments.source)
    elif arguments.source:
        config = config.replace(source=arguments.source, image_topic="")
    is_named = bool(topic or arguments.source)
    yield from examine(Request(config, is_named, arguments.namespace, arguments.seconds, _prompt))


def _prompt() -> None:
    print("Stand where you will command from, and wave both hands.", file=sys.stderr, flush=True)


def _report(findings: Iterable[Finding]) -> int:
    """Prints each as it comes. Returns the number of warnings, or raises if there is a fault."""
    faults, warnings = [], 0
    for finding in findings:
        _print(f"{finding.level:<9}{finding.subject:<12}", finding.text)
        if finding.remedy:
            _print(_INDENT, f"-> {finding.remedy}")
        if finding.level == "FAULT":
            faults.append(finding.subject)
        warnings += finding.level == "warning"
    if faults:
        raise InputError(f"{counted(len(faults), 'fault')}: {', '.join(dict.fromkeys(faults))}")
    return warnings


def _print(start: str, text: str) -> None:
    """Folded only on a terminal, so that a log has one line for each."""
    width = max(shutil.get_terminal_size().columns, 2 * len(_INDENT)) if sys.stdout.isatty() else sys.maxsize
    folding = textwrap.TextWrapper(width, start, _INDENT, break_long_words=False, break_on_hyphens=False)
    print(folding.fill(printable(text)), flush=True)
