"""Fit the tracker's occlusion models to generated scenes, and write them into the package.

They are chapter 7's two thresholds, appendix E's four chains of Gaussians, and the weights of all cues.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from bimanual_ros.geometry import Array
from bimanual_ros.records.detections import HandDetection, HandDetections
from bimanual_ros.records.tracks import Side
from bimanual_ros.scenes.occlusions import FRAME, RATES, detect, is_on, occlusion_scene
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.scenes.vocabulary import vocabulary
from bimanual_ros.tracking.blob_occlusion.occlusion import Occlusion
from bimanual_ros.tracking.blob_occlusion.parting import MODELS_FILE, PartingModels, same_order, save_models
from bimanual_ros.tracking.blob_occlusion.pause_rule import HORIZONTAL, VERTICAL, PauseRule
from bimanual_ros.tracking.blob_occlusion.velocity_models import HyperClass, VelocityModels, velocity_course
from bimanual_ros.tracking.tracker import Tracker

FIRST_SCENE = 1_000_000  # far from those of the tests and the benchmark
SCENES = 3000
GESTURE_SHARE = 0.2
GAUSSIANS = 8  # in each chain, as in the thesis
LEAST_VARIANCE = 1e-3
THRESHOLDS = np.geomspace(0.25, 16, 13).round(2).tolist()  # hand sizes/s to choose from


@dataclass(frozen=True)
class Parting:
    """The end of an occlusion, with the hands in their true order."""

    occlusion: Occlusion
    first: HandDetection
    second: HandDetection


def partings(scene: Scene, detections: Sequence[HandDetections]) -> Iterator[Parting]:
    ended: list[Parting] = []

    def note(occlusion: Occlusion, first: HandDetection, second: HandDetection) -> float:
        ended.append(Parting(occlusion, first, second))
        return 0.0

    def sides(hands: Iterable[HandDetection], time: float) -> list[Side]:
        return [side for hand in hands for side in scene.boxes(time) if is_on(scene, hand.box, side, time)]

    tracker, last_apart = Tracker(judge=note), 0.0
    for found in detections:
        tracker.step(found)
        if ended:
            parting = ended.pop()
            before = sides(parting.occlusion.before, last_apart)
            after = sides((parting.first, parting.second), found.moment.time)
            if sorted(before) == sorted(after) == ["left", "right"]:
                yield parting if before == after else Parting(parting.occlusion, parting.second, parting.first)
        if len(found.hands) == 2:
            last_apart = found.moment.time


def training_scenes(count: int) -> Iterator[tuple[Scene, bool]]:
    """Each scene, and whether it is a plain pause or pass, as the thesis's rules know them.

    Gestures are mixed in, since their hands meet on curved paths.
    """
    gestures = vocabulary(round(count * GESTURE_SHARE), FIRST_SCENE, ("two-handed", "periodic"))
    for number in range(FIRST_SCENE, FIRST_SCENE + count - len(gestures)):
        movement, scene = occlusion_scene(number)
        yield scene, not movement.pauses_then_passes
    for number, gesture in enumerate(gestures):
        camera = VirtualCamera(*FRAME, rate=RATES[number % len(RATES)])
        yield Scene(perform([gesture], FIRST_SCENE + number, rest=0, repetitions=2), camera), False


def fit(examples: Sequence[Parting], plain: Sequence[Parting]) -> PartingModels:
    models = PartingModels(_fit_rule(plain), _fit_velocity_models(plain), {})
    cues = [models.cues(each.occlusion, each.first, each.second) for each in examples]
    true_order = np.array([list(each.values()) for each in cues])
    both_orders, is_true = np.concatenate([true_order, -true_order]), np.repeat([True, False], len(cues))
    weights = LogisticRegression(C=10, fit_intercept=False).fit(both_orders, is_true).coef_[0]
    return replace(models, weights=dict(zip(cues[0], weights.round(3).tolist(), strict=True)))


def _returned(parting: Parting, axis: int) -> bool:
    return same_order(parting.occlusion, parting.first, parting.second, axis) > 0


def _fit_rule(examples: Sequence[Parting]) -> PauseRule:
    velocities = [np.array(each.occlusion.velocities) for each in examples]

    def successes(rule: PauseRule) -> int:
        verdicts = zip(examples, map(rule.verdict, velocities), strict=True)
        return sum(_returned(parting, axis) == returned for parting, (axis, returned) in verdicts)

    return max((PauseRule(*pair) for pair in product(THRESHOLDS, repeat=2)), key=successes)


def _fit_velocity_models(examples: Sequence[Parting]) -> VelocityModels:
    courses: dict[tuple[bool, int], list[Array]] = {}
    for parting in examples:
        axis, points = velocity_course(np.array(parting.occlusion.velocities))
        courses.setdefault((_returned(parting, axis), axis), []).append(points)
    pauses, passes = (
        tuple(_quantise(np.concatenate(courses[returned, axis])) for axis in (HORIZONTAL, VERTICAL))
        for returned in (True, False)
    )
    return VelocityModels(pauses, passes)


def _quantise(points: Array) -> HyperClass:
    labels = KMeans(GAUSSIANS, n_init=3, random_state=0).fit_predict(points)
    clusters = [points[labels == label] for label in range(GAUSSIANS)]
    covariances = [np.cov(cluster.T, bias=True) + LEAST_VARIANCE * np.eye(2) for cluster in clusters]
    return HyperClass(np.array([cluster.mean(axis=0) for cluster in clusters]), np.array(covariances))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=SCENES)
    parser.add_argument("--output", type=Path, default=MODELS_FILE)
    options = parser.parse_args(arguments)
    scenes = tqdm(training_scenes(options.scenes), total=options.scenes, unit="scene", disable=None)
    examples = [(parting, is_plain) for scene, is_plain in scenes for parting in partings(scene, detect(scene))]
    models = fit([parting for parting, _ in examples], [parting for parting, is_plain in examples if is_plain])
    save_models(models, options.output)
    print(f"{options.output}: fitted to {len(examples)} occlusions")


if __name__ == "__main__":
    main()
