"""`bimanual run`: recognise gestures."""

import argparse
import logging
import math
from collections.abc import Iterator
from dataclasses import asdict, is_dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from bimanual_ros.cli.options import add_settings, config_from
from bimanual_ros.cli.playback import add_playback, playing
from bimanual_ros.cli.terminal import say, say_json
from bimanual_ros.errors import InputError
from bimanual_ros.locating.optics import UNCALIBRATED
from bimanual_ros.pipeline import Pipeline, Result
from bimanual_ros.records.outcomes import Gesture
from bimanual_ros.sources.opening import is_bag

Lines = Iterator[tuple[dict[str, Any], str]]  # each event, for programs and for people


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_playback(parser)
    parser.add_argument("--model", type=Path, help="a file written by `train` or `teach`")
    parser.add_argument("--rejected", action="store_true", help="also say which movements were ignored, and why")
    parser.add_argument("--postures", action="store_true", help="also say when a hand takes or leaves a posture")
    add_settings(parser, "builtin", "strictness", "pointer", "calibration", "depth_topic")


def run(arguments: argparse.Namespace) -> None:
    config, pointer = config_from(arguments), _PointerChanges()
    if not (arguments.model or config.builtin.names or arguments.postures or config.postures.pointer):
        raise InputError(
            "run needs a --model, which `bimanual train` writes, or --builtin all;"
            " only --postures and --pointer do without"
        )
    if config.camera.depth_topic and not all(map(is_bag, arguments.sources)):
        logging.getLogger(__name__).warning("depth_topic is read only from bags; videos and cameras go without depth")
    with playing(Pipeline(arguments.model, config, postures=arguments.postures), arguments) as results:
        for source, _, result in results:
            rejections = _rejections(result) if arguments.rejected else ()
            postures = _postures(result) if arguments.postures else ()
            for record, text in chain(_gestures(result), rejections, postures, pointer.lines(result)):
                if arguments.json:
                    say_json({"source": source.name, **_rounded(record)})
                else:
                    say(f"{source.name} {result.time:7.2f} s  {text}")


def _rounded(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return _rounded(asdict(value))
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [_rounded(each) for each in value]
    return round(value, 4) if isinstance(value, float) else value


def _gestures(result: Result) -> Lines:
    if gesture := result.gesture:
        times = {"start": float(gesture.start), "end": float(gesture.end), "decided": result.time}
        measured = {name: getattr(gesture, name) for name in ("person", "position", "position_cause", "ray", "span")}
        yield (
            {"label": gesture.label, "confidence": float(gesture.confidence), **times, **measured},
            f"{gesture.label}  ({gesture.confidence:.0%}, {gesture.start:.2f} to {gesture.end:.2f} s)"
            + _whereabouts(gesture),
        )


def _whereabouts(gesture: Gesture) -> str:
    """Says nothing of a camera that has no calibration, as most videos have none."""
    if not (position := gesture.position):
        return "" if gesture.position_cause == UNCALIBRATED else f"  no position: {gesture.position_cause}"
    cause = f" ({gesture.position_cause})" if gesture.position_cause else ""
    text = f"  {math.hypot(*position.point):.2f} m away by {position.method}{cause}"
    return text + (", pointing along {:.2f}, {:.2f}, {:.2f}".format(*gesture.ray.direction) if gesture.ray else "")


def _rejections(result: Result) -> Lines:
    if result.outcome and (rejection := result.outcome.rejection):
        start, end = result.origin + float(rejection.start), result.origin + float(rejection.end)
        times = {"start": start, "end": end, "decided": result.time}
        nearest = {"nearest": rejection.nearest_label, "confidence": float(rejection.confidence)}
        yield {"rejected": rejection.reason, **nearest, "missing": rejection.missing, **times}, str(rejection)


def _postures(result: Result) -> Lines:
    for change in result.postures.changes if result.postures else ():
        yield (
            {"posture": change.label, "side": change.side, "held": change.held, "time": result.time},
            f"{change.side} hand {'takes' if change.held else 'leaves'} {change.label}",
        )


class _PointerChanges:
    def __init__(self) -> None:
        self._said = {"axes": [0.0, 0.0], "buttons": [0, 0]}

    def lines(self, result: Result) -> Lines:
        if pointer := result.postures and result.postures.pointer:
            state: dict[str, Any] = {"axes": [round(x, 2) for x in pointer.axes], "buttons": list(pointer.buttons)}
            if state != self._said:
                self._said = state
                yield {**state, "time": result.time}, "pointer: axes {axes}, buttons {buttons}".format_map(state)
