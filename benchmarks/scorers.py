"""The table of docs/scorers.md: each scorer's mistakes and time, on real signs and on generated silhouettes.

Every take that was not taught is played to the segmenter and fusion, with default settings. It is a mistake unless
it gives exactly one event with its label, or none if its gesture was not taught.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.config import Config
from bimanual_ros.features.kinds import unstated_kind
from bimanual_ros.features.packed import PackedTracks, upgraded
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.scenes.vocabulary import KINDS, vocabulary
from bimanual_ros.tables import table
from bimanual_ros.teaching.training import teach

SCORERS = {
    "chains": {},
    "discrete": {"scorer": "discrete"},
    "discrete+prefilter": {"scorer": "discrete", "prefilter": True},
    "graph": {"scorer": "graph"},
    "graph+prefilter": {"scorer": "graph", "prefilter": True},
}
TAKES = 10  # of a generated gesture
SEED = 23  # not that of the generated gestures on which the constants were chosen

Takes = dict[str, list[Example]]


@dataclass(frozen=True)
class Task:
    detector: str
    track: Callable[[Path], Iterator[Example]]
    examples: tuple[int, ...]  # taught a gesture
    folds: int = 1  # each leaves other gestures untaught
    untaught_share: float = 0.0
    scorers: tuple[str, ...] = ("chains", "discrete", "graph")


def signs(data: Path) -> Iterator[Example]:
    return track_examples(find_clips(data / "signs"))


def generated(count: int, kinds: tuple[str, ...], _: Path) -> Iterator[Example]:
    pipeline = Pipeline(config=Config(detector="threshold"))
    for number, gesture in enumerate(vocabulary(count, SEED, kinds)):
        for seed in range(number * TAKES, (number + 1) * TAKES):
            scene = Scene(perform([gesture], seed, rest=0.4), VirtualCamera(width=320, height=240))
            tracks = [pipeline.step(frame).tracks for frame in scene.frames(stream=seed)]
            yield Example(gesture.label, str(seed), PackedTracks.of(tracks))


TASKS = {
    "signs": Task("learned", signs, (1, 3), folds=3, untaught_share=1 / 3),
    "silhouettes": Task("threshold", partial(generated, 20, KINDS), (5,), untaught_share=1 / 4),
    "hundred": Task("threshold", partial(generated, 100, ("one-handed",)), (5,), scorers=tuple(SCORERS)),
}


def takes_of(name: str, data: Path, cache: Path | None) -> Takes:
    task, path = TASKS[name], cache and cache / f"{name}.npz"
    if path and path.exists():
        stored = np.load(path).items()
        kind = unstated_kind(task.detector)
        examples = [
            Example(*key.split("/"), PackedTracks(upgraded(rows, kind), task.detector, kind)) for key, rows in stored
        ]
    else:
        examples = list(task.track(data))
        if path:
            np.savez(path, **{f"{each.label}/{each.name}": each.packed.rows for each in examples})
    takes: Takes = {}
    for example in examples:
        takes.setdefault(example.label, []).append(example)
    return takes


def lessons(takes: Takes, task: Task, examples: int) -> Iterator[tuple[list[Example], list[Example]]]:
    """What is taught and what is tested."""
    rng = np.random.default_rng(SEED)
    labels, untaught = rng.permutation(list(takes)), round(len(takes) * task.untaught_share)
    for fold in range(task.folds):
        taught, tested = [], []
        for place, label in enumerate(np.roll(labels, fold * untaught)):
            shuffled = [takes[label][index] for index in rng.permutation(len(takes[label]))]
            taught += shuffled[:examples] if place >= untaught else []
            tested += shuffled[examples:]
        yield taught, tested


def measure(takes: Takes, task: Task, examples: int, options: TeachingSettings) -> list[str]:
    trials = missed = false = 0
    teaching, frames, slowest, delays = 0.0, [], [], []
    for taught, tested in lessons(takes, task, examples):
        began = time.process_time()
        model = teach(taught, options)
        teaching += (time.process_time() - began) / task.folds
        segmenter, fusion = Segmenter(model), Fusion()
        for take in tested:
            events, times = [], []
            for tracks in take.tracks:
                began = time.process_time()
                gesture = fusion.step(segmenter.step(tracks)).gesture
                times.append(1000 * (time.process_time() - began))
                events += [gesture] if gesture else []
            frames += times
            slowest.append(max(times))
            delays += [event.moment.time - event.end for event in events]
            right = [event.label for event in events] == [take.label] * (take.label in model.labels)
            trials, missed, false = (
                trials + 1,
                missed + (not right and not events),
                false + (not right and bool(events)),
            )
    shares = (f"{count / trials:.1%}" for count in (missed + false, false))
    speeds = f"{np.mean(frames):.2f}", f"{np.median(slowest):.1f}", f"{np.median(delays):.2f}", f"{teaching:.1f}"
    return [str(trials), *shares, *speeds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that the yardstick's prepare.py made")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--scorers", nargs="+", choices=SCORERS)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the tracks for the next run")
    arguments = parser.parse_args()
    heading = ("trials", "mistakes", "false commands", "ms a frame", "ms, slowest of a take", "s late", "s to teach")
    for name in arguments.tasks:
        takes, task = takes_of(name, arguments.data, arguments.cache), TASKS[name]
        for examples in task.examples:
            rows = [
                [scorer, *measure(takes, task, examples, TeachingSettings(**SCORERS[scorer]))]
                for scorer in arguments.scorers or task.scorers
            ]
            print(table([(f"{name}, {examples} taught", *heading), *rows]), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
