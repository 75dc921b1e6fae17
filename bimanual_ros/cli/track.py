"""`bimanual track`: follow the hands."""

import argparse
from typing import Any

from bimanual_ros.cli.options import add_settings, config_from
from bimanual_ros.cli.playback import add_playback, playing
from bimanual_ros.cli.terminal import say, say_json
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.records.tracks import HandTrack


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_playback(parser)
    add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    said = ""
    with playing(Pipeline(config=config_from(arguments)), arguments) as results:
        for source, number, result in results:
            hands = result.tracks.hands
            if arguments.json:
                record = {"source": source.name, "frame": number, "time": round(result.time, 6)}
                say_json(record | {"hands": [_record(hand) for hand in hands]}, flush=source.live)
                continue
            summary = ", ".join(f"{hand.side} hand {hand.id} {hand.state}" for hand in hands) or "no hands"
            if summary != said or number == 0:
                say(f"{source.name} {result.time:7.2f} s  {(said := summary)}")


def _record(hand: HandTrack) -> dict[str, Any]:
    return {"id": hand.id, "side": hand.side, "box": [round(float(x), 1) for x in hand.box], "state": hand.state}
