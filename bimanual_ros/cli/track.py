"""`bimanual track`: follow the hands."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from bimanual_ros.cli.options import add_settings, config_from
from bimanual_ros.cli.playback import add_playback, playing
from bimanual_ros.cli.terminal import say, say_json
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.records.tracks import HandTrack, HandTracks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_playback(parser)
    parser.add_argument("--record", type=Path, metavar="BAG", help="write the tracks to a new bag, with no images")
    add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    said = ""
    with _recording(arguments.record) as keep, playing(Pipeline(config=config_from(arguments)), arguments) as results:
        for source, number, result in results:
            keep(result.tracks)
            hands = result.tracks.hands
            if arguments.json:
                record = {"source": source.name, "frame": number, "time": round(result.time, 6)}
                say_json(record | {"hands": [_record(hand) for hand in hands]}, flush=source.live)
                continue
            summary = ", ".join(f"{hand.side} hand {hand.id} {hand.state}" for hand in hands) or "no hands"
            if summary != said or number == 0:
                say(f"{source.name} {result.time:7.2f} s  {(said := summary)}")


@contextmanager
def _recording(path: Path | None) -> Iterator[Callable[[HandTracks], None]]:
    if not path:
        yield lambda _: None
        return
    from bimanual_ros.sources.definitions import HANDS_TYPE  # rosbags takes a while to load
    from bimanual_ros.sources.output_bag import OutputBag
    from bimanual_ros.sources.track_messages import tracks_message

    with closing(OutputBag(path)) as bag:
        yield lambda tracks: bag.write(f"/{NAMESPACE}/hands", HANDS_TYPE, tracks_message(tracks))


def _record(hand: HandTrack) -> dict[str, Any]:
    return {"id": hand.id, "side": hand.side, "box": [round(float(x), 1) for x in hand.box], "state": hand.state}
