"""The thesis's protocol on generated silhouettes, for each belief network; and what recognition costs a frame.

Fifteen gestures are taught from five examples each. A single gesture is right when it gives exactly its one event.
A cycle of concatenated periodic movements is right when, at its end, the root believes most in its gesture.
"""

import argparse
import time
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from bimanual_ros.config import Config
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.records.outcomes import Outcome
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.scenes.gestures import GestureScript
from bimanual_ros.scenes.performance import Performance, perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.scenes.vocabulary import vocabulary
from bimanual_ros.tables import table
from bimanual_ros.teaching.training import teach

NETWORKS = ("tree", "memory", "loopy")
CAMERA = VirtualCamera(320, 240)
GESTURES, EXAMPLES = 15, 5


def track(performance: Performance, seed: int) -> list[HandTracks]:
    frames = Scene(performance, CAMERA, seed).frames(stream=seed)
    return [result.tracks for result in Pipeline(config=Config(detector="threshold")).run(frames)]


def taught(gestures: Sequence[GestureScript], examples: int, rng: np.random.Generator) -> Model:
    takes = [(gesture, int(rng.integers(2**31))) for gesture in gestures for _ in range(examples)]
    progress = tqdm(takes, "examples", leave=False, disable=None)
    return teach(Example(gesture.label, str(seed), track(perform([gesture], seed), seed)) for gesture, seed in progress)


def segments(model: Model, tracks: Sequence[HandTracks]) -> list[SegmentEvent]:
    return list(map(Segmenter(model).step, tracks))


def fused(events: Sequence[SegmentEvent], network: str) -> list[Outcome]:
    return list(map(Fusion(FusionSettings(network=network)).step, events))


def single_gestures(takes: int, rng: np.random.Generator) -> list[list[str]]:
    gestures = vocabulary(GESTURES, int(rng.integers(2**31)), ("two-handed", "periodic"))
    model = taught(gestures, EXAMPLES, rng)
    right = dict.fromkeys(NETWORKS, 0)
    delays = []
    for gesture in tqdm(gestures * takes, "single gestures", leave=False, disable=None):
        performance = perform([gesture], seed := int(rng.integers(2**31)), repetitions=int(rng.integers(2, 5)))
        events = segments(model, track(performance, seed))
        for network in NETWORKS:
            found = [outcome.gesture for outcome in fused(events, network) if outcome.gesture]
            right[network] += [each.label for each in found] == [gesture.label]
            if network == FusionSettings().network and found and not gesture.periodic:
                delays.append(found[0].moment.time - performance.spans[0].end)
    print(f"median delay after the true end of a gesture that does not repeat: {np.median(delays):.2f} s")
    return [[f"{GESTURES * takes} single gestures", *(f"{count / GESTURES / takes:.1%}" for count in right.values())]]


def concatenated(movements: int, rng: np.random.Generator) -> list[list[str]]:
    gestures = vocabulary(GESTURES, int(rng.integers(2**31)), ("periodic",))
    model = taught(gestures, EXAMPLES, rng)
    order = np.cumsum(rng.integers(1, GESTURES, movements)) % GESTURES  # never the same twice running
    performance = perform([gestures[index] for index in order], 1, rest=0, repetitions=rng.integers(3, 9, movements))
    events, spans = segments(model, track(performance, 1)), performance.spans
    ends = [(span.label, end) for span in spans for end in np.linspace(span.start, span.end, span.repetitions + 1)[1:]]
    rows = [[f"{len(ends)} concatenated cycles"], [f"{movements} movements with exactly one event"]]
    rows += [["  within one cycle of the change"], ["  with the repetitions counted to within one"]]
    for network in NETWORKS:
        outcomes = fused(events, network)
        believed = [(*model.labels, "")[outcomes[round(end * CAMERA.rate)].belief.root.argmax()] for _, end in ends]
        found = [outcome.gesture for outcome in outcomes if outcome.gesture]
        once, soon, counted = [], [], []
        for span in spans:
            own = [each for each in found if span.start <= (each.start + each.end) / 2 < span.end]
            once.append([each.label for each in own] == [span.label])
            soon.append(once[-1] and own[0].moment.time <= span.start + (span.end - span.start) / span.repetitions)
            count = outcomes[round(span.end * CAMERA.rate)].belief.repetitions
            counted.append(abs(count - span.repetitions) <= 1)
        cycles = [label == truth for label, (truth, _) in zip(believed, ends, strict=True)]
        for row, hits in zip(rows, (cycles, once, soon, counted), strict=True):
            row.append(f"{np.mean(hits):.1%}")
    return rows


def cost(size: int, rng: np.random.Generator) -> None:
    gestures = vocabulary(size, int(rng.integers(2**31)))
    model = taught(gestures, 2, rng)
    tracks = track(perform(gestures[:GESTURES], 1, rest=0), 1)
    started = time.process_time()
    fused(segments(model, tracks), FusionSettings().network)
    print(f"{size} gestures: {1000 * (time.process_time() - started) / len(tracks):.2f} ms of CPU a frame")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--takes", type=int, default=20, help="of each single gesture")
    parser.add_argument("--movements", type=int, default=60, help="to concatenate")
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    rows = [*single_gestures(arguments.takes, rng), *concatenated(arguments.movements, rng)]
    print(table([["right", *NETWORKS], *rows]))
    for size in (15, 100):
        cost(size, rng)


if __name__ == "__main__":
    main()
