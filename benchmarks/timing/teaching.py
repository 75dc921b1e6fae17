"""Teaching, and what the size of a model costs. The gestures are generated, since no footage has enough of them."""

import shutil
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from recordings import write_video

from bimanual_ros.config import Config
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.scenes.vocabulary import vocabulary
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach_and_review
from timing.graph import HAS_ROS, retraining
from timing.inputs import Inputs
from timing.meters import Cost, call, command, draining
from timing.report import GROWTH, Pair, Report, Sample

THRESHOLD = Config(detector="threshold")
CAMERA = VirtualCamera(320, 240)
GESTURES = vocabulary(1000, seed=7001)
SESSION = 8  # gestures


def vocabularies(inputs: Inputs, report: Report) -> None:
    few, takes = inputs.scaled(10), inputs.scaled(5)
    shapes = {"gestures": ((few, 1), (GROWTH * few, 1)), "takes": ((2, takes), (2, GROWTH * takes))}
    session = _tracks(Scene(perform(GESTURES[: inputs.scaled(SESSION)], seed=7002), CAMERA))
    for grown, sizes in shapes.items():
        samples = [Sample(_model(inputs, *size), size[0] * size[1]) for size in sizes]
        models = Pair(f"{grown}: " + " and ".join(f"{g}x{n}" for g, n in sizes), *samples, "example")
        report.compare("load a model", models, API=partial(call, load_model))
        report.compare("teach", models, API=_teaching, ROS=retraining if HAS_ROS else None)
        for (gestures, examples), sample in zip(sizes, samples, strict=True):
            cost = draining(Pipeline(sample.path).run(session))
            result, target = f"{1000 * cost.cpu / len(session):7.3f} ms/frame", "1.5 ms" * (gestures == 100)
            report.row("recognise", "API", f"{gestures}x{examples}", result, target)
    report.row(
        "teach", "API", f"{inputs.scaled(15)}x{takes}", _teaching(_model(inputs, inputs.scaled(15), takes)), "2 s"
    )


def folders(inputs: Inputs, report: Report) -> None:
    few, samples = inputs.scaled(2), []
    for gestures in (few, GROWTH * few):
        samples.append(Sample(folder := inputs.folder / f"examples{gestures}", 2 * gestures))
        for gesture in range(gestures):
            for take in range(2):
                write_video(folder / GESTURES[gesture].label / f"{take}.mp4", _scene(gesture, take).images())
    clips = Pair(f"{few}x2 and {GROWTH * few}x2 clips", *samples, "clip")

    def train(folder: Path) -> Cost:
        return command("train", folder, "-o", folder.with_suffix(".model"), "--detector", "threshold")

    def remove(folder: Path) -> Cost:
        copy = shutil.copy(folder.with_suffix(".model"), folder.with_suffix(".copy"))
        return command("gestures", copy, "--remove", GESTURES[0].label)

    report.compare("train", clips, command=train)
    report.compare("gestures --remove", clips, command=remove)
    words = "evaluate", "--html", inputs.folder / "folds.html", "--detector", "threshold"
    report.compare("evaluate a folder", clips, command=partial(command, *words))


def _teaching(path: Path) -> Cost:
    """What `bimanual train` does once the clips are tracked."""
    examples = [replace(example, tracks=example.packed[:]) for example in load_model(path).examples]  # off the disk
    return call(lambda: save_model(teach_and_review(examples, THRESHOLD.teaching)[0], path.with_suffix(".again")))


def _model(inputs: Inputs, gestures: int, takes: int) -> Path:
    return inputs.saved(f"{gestures}x{takes}", [_example(g, take) for g in range(gestures) for take in range(takes)])


@cache
def _example(gesture: int, take: int) -> Example:
    return Example(GESTURES[gesture].label, str(take), Example("", "", _tracks(_scene(gesture, take))).packed)


def _scene(gesture: int, take: int) -> Scene:
    return Scene(perform([GESTURES[gesture]], 1000 * gesture + take), CAMERA)


def _tracks(scene: Scene) -> list[HandTracks]:
    return [result.tracks for result in Pipeline(config=THRESHOLD).run(scene.frames())]
