"""Count swapped hands in generated occlusions, for the tracker and for three simpler methods on the same blobs.

A scene is swapped when either hand ends without the id it began with. The thesis's two rules run inside the same
tracker, each as its only judge of a parting. Fails above 2%.
"""

import argparse
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from tqdm import tqdm

from bimanual_ros.geometry import Box, centre
from bimanual_ros.parallel import on_all_cores
from bimanual_ros.records.detections import HandDetections
from bimanual_ros.scenes.occlusions import detect, occlusion_scene, swapped
from bimanual_ros.tables import table
from bimanual_ros.tracking.blob_occlusion.parting import load_models, weigh_parting
from bimanual_ros.tracking.tracker import Judge, Tracker

TARGET = 0.02
CERTAIN = 20.0  # log odds

Method = Callable[[Sequence[HandDetections]], Iterator[dict[int, Box]]]


def nearest_centroid(frames: Sequence[HandDetections]) -> Iterator[dict[int, Box]]:
    last: dict[int, Box] = {}
    for frame in frames:
        boxes = [hand.box for hand in frame.hands]
        ways = [dict(zip(ids, boxes, strict=True)) for ids in permutations((1, 2), len(boxes))]
        best = min(ways, key=lambda way: sum(math.dist(centre(way[n]), centre(last[n])) for n in way if n in last))
        last |= best
        yield best


def tracker(judge: Judge) -> Method:
    def follow(frames: Sequence[HandDetections]) -> Iterator[dict[int, Box]]:
        step = Tracker(judge=judge).step
        return ({hand.id: hand.box for hand in step(frame).hands} for frame in frames)

    return follow


def alone(rule: Judge) -> Method:
    return tracker(lambda *parting: math.copysign(CERTAIN, rule(*parting)))


METHODS = {
    "tracker": tracker(weigh_parting),
    "nearest centroid": nearest_centroid,
    "chapter 7": alone(load_models().by_pause_rule),
    "appendix E": alone(load_models().by_velocity_models),
}


def trial(number: int) -> tuple[list[str], list[str]]:
    """The table's rows that this scene counts in, and the methods that swapped its hands."""
    movement, scene = occlusion_scene(number)
    frames = detect(scene)
    rows = [
        f"class {movement.thesis_class}: {movement.name}",
        f"camera: {'moving' if scene.camera.pan else 'still'}",
        f"rate: {scene.camera.rate:g} frames/s",
        "total",
    ]
    if not movement.pauses_then_passes:
        rows.append("total without a pause before a pass")
    return rows, [name for name, method in METHODS.items() if swapped(scene, list(method(frames)))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=3500)
    parser.add_argument("--first", type=int, default=0, help="the first scene's number, which is its seed")
    options = parser.parse_args()
    scenes: Counter[str] = Counter()
    swaps: Counter[tuple[str, str]] = Counter()
    trials = on_all_cores(trial, range(options.first, options.first + options.scenes))
    for rows, failed in tqdm(trials, total=options.scenes, unit="scene", disable=None):
        scenes.update(rows)
        swaps.update((row, method) for row in rows for method in failed)
    shares = [[row, str(n), *(f"{swaps[row, name] / n:.1%}" for name in METHODS)] for row, n in sorted(scenes.items())]
    print(table([["swapped", "scenes", *METHODS], *shares]))
    raise SystemExit(swaps["total", "tracker"] > TARGET * options.scenes)


if __name__ == "__main__":
    main()
