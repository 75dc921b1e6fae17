"""On real video: events where nothing taught is shown, and mistakes when frames are dropped.

DATA is the yardstick's folder, with its streams made. Every model is taught from three takes of its `signs`.
"""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.records.frames import Frame
from bimanual_ros.records.outcomes import Gesture
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.sources.opening import open_source
from bimanual_ros.teaching.training import teach

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
TAKES = 3
FOLDS = 6
RATE = 30  # frames a second, of the signs


def track(frames: Path | Iterable[Frame]) -> list[HandTracks]:
    return [result.tracks for result in Pipeline().run(frames)]


def events(model: Model, tracks: Sequence[HandTracks]) -> list[Gesture]:
    outcomes = map(Fusion().step, map(Segmenter(model).step, tracks))
    return [outcome.gesture for outcome in outcomes if outcome.gesture]


def lesson(examples: Sequence[Example], untaught_share: float, rng: np.random.Generator) -> list[Example]:
    labels = sorted({example.label for example in examples})
    taught = rng.permutation(labels)[round(len(labels) * untaught_share) :]
    shuffled = [examples[index] for index in rng.permutation(len(examples))]
    return [take for label in taught for take in [each for each in shuffled if each.label == label][:TAKES]]


def thinned(path: Path, rng: np.random.Generator) -> Iterator[Frame]:
    """One to five frames apart: a third of them."""
    with open_source(path) as source:
        due = kept = 0
        for frame in source:
            if frame.moment.sequence == due or frame.moment.last:
                yield replace(frame, moment=replace(frame.moment, sequence=kept))
                due, kept = due + int(rng.integers(1, 6)), kept + 1


def mistakes(model: Model, tracks: Sequence[HandTracks], clips: list[tuple[str, str, int, int]]) -> list[bool]:
    found, used = events(model, tracks), {(example.label, example.name) for example in model.examples}
    return [
        [each.label for each in found if start <= (each.start + each.end) / 2 * RATE < end]
        != [label] * (label in model.labels)
        for label, take, start, end in clips
        if (label, take) not in used
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, rng = parser.parse_args().data, np.random.default_rng(0)
    examples = list(track_examples(find_clips(data / "signs")))

    model = teach(lesson(examples, 0, rng))
    footage = {name: sorted(SHARED.glob(f"{name}/*/*.mp4")) for name in ("idle", "asl")}
    for name, paths in {**footage, "dictionary": [data / "streams" / "dictionary-clean.mp4"]}.items():
        recordings = [track(path) for path in paths]
        found = [gesture.label for tracks in recordings for gesture in events(model, tracks)]
        minutes = sum(tracks[-1].moment.time for tracks in recordings) / 60
        print(f"{name}: {len(found)} events in {minutes:.1f} minutes, {len(found) / minutes:.2f} a minute {found}")

    stream = data / "streams" / "signs-clean.mp4"
    clips = json.loads(stream.with_suffix(".json").read_text())
    models = [teach(lesson(examples, 1 / 3, rng)) for _ in range(FOLDS)]
    for name, tracks in {"every frame": track(stream), "a third of the frames": track(thinned(stream, rng))}.items():
        trials = [wrong for model in models for wrong in mistakes(model, tracks, clips)]
        print(f"signs, {name}: {np.mean(trials):.1%} mistakes in {len(trials)} trials")


if __name__ == "__main__":
    main()
