"""What the history costs: for each frame of a recording, and for each command on a small and a full history.

    python benchmarks/history.py MODEL VIDEO

Times are CPU times within one process, so without Python's start. It fails if ten times the entries take more than
eleven times as long.
"""

import argparse
import io
import os
import shutil
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from bimanual_ros.cli.main import main as bimanual
from bimanual_ros.history import keeper as keeping
from bimanual_ros.history.replay import Replay
from bimanual_ros.history.store import History, graph_folder
from bimanual_ros.libraries import set_library_defaults
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import InUse

SIZES = 20, 200  # entries; the second is a full history at the default settings


def record(model_path: Path, video: str) -> History:
    model, history = load_model(model_path), History(graph_folder("recorded"))
    tracks = [result.tracks for result in Pipeline(model).run(video)]
    steps = list(Replay(model, InUse()).steps(tracks))
    keeping.MOST_WAITING = len(tracks)  # they come far faster than from a camera
    keeper = keeping.Keeper(history, max(SIZES), model_path, (), replayed=False)
    in_all, in_stream = time.process_time(), time.thread_time()
    for frame, step in zip(tracks, steps, strict=True):
        keeper.add_tracks(frame)
        keeper.step(*step)
    in_stream = time.thread_time() - in_stream
    keeper.close(patience=60)
    in_all, sizes = time.process_time() - in_all, [file.stat().st_size for file in history.folder.iterdir()]
    print(f"{len(tracks)} frames, {len(sizes)} entries of {sum(sizes) / len(sizes) / 1e3:.0f} kB")
    print(f"a frame: {in_stream / len(tracks) * 1e6:.0f} us in the stream, {in_all / len(tracks) * 1e6:.0f} us in all")
    return history


def command_times(recorded: History, size: int, model: Path, scratch: Path) -> dict[str, float]:
    history, entries = History(graph_folder(f"size{size}")), recorded.entries()[0][: min(SIZES)]
    for number in range(size):
        history.add(entry := entries[number % len(entries)], recorded.tracks(entry).rows, size)
    times, copy = {}, shutil.copy(model, scratch / "corrected.model")
    for words in (
        ["history"],
        ["explain", 1, "--html", scratch / "page.html"],
        ["correct", 1, "_none", "--model", copy],
    ):
        began = time.process_time()
        with redirect_stdout(io.StringIO()):
            if bimanual([*map(str, words), "--namespace", f"size{size}"]):
                raise SystemExit(1)
        times[str(words[0])] = time.process_time() - began
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("video")
    arguments = parser.parse_args()
    set_library_defaults()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ROS_HOME"] = scratch
        recorded = record(arguments.model.absolute(), arguments.video)
        command_times(recorded, 1, arguments.model, Path(scratch))  # imports the commands
        small, full = (command_times(recorded, size, arguments.model, Path(scratch)) for size in SIZES)
    for name in small:
        print(f"{name:8} {small[name]:7.3f} s for {SIZES[0]} entries, {full[name]:7.3f} s for {SIZES[1]}")
    raise SystemExit(any(full[name] > 11 * small[name] for name in small))


if __name__ == "__main__":
    main()
