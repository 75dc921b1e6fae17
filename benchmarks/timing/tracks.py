"""What needs no images. It is timed on recorded tracks of real video, so that the detector does not drown it."""

import shutil
from functools import cache, partial
from pathlib import Path

from bimanual_ros.evaluation.page import page
from bimanual_ros.evaluation.report import Report as Evaluation
from bimanual_ros.evaluation.scoring import Truth
from bimanual_ros.evaluation.trials import score_recording
from bimanual_ros.locating.body import landmark_pixels
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.sources.opening import open_source
from timing.inputs import RATE, SIZE, Inputs
from timing.interfaces import every_interface, in_graph
from timing.meters import Cost, call, command, draining
from timing.report import Report


def features(inputs: Inputs, report: Report) -> None:
    tracks, model = inputs.tracks, inputs.model
    report.compare("read", tracks, API=lambda path: draining(open_source(path)))
    report.compare("record", tracks, command=partial(_recording, inputs.folder / "recorded"))
    report.compare("run", tracks, "0.67 ms, 50 times real time", **every_interface(model=model))
    report.compare("run, no history", tracks, ROS=in_graph(model=model, history=False))
    report.compare("built-in gestures", tracks, **every_interface(builtin="all"))
    # A taught posture replaces a built-in one of its shape, so the pointer is worked with taught ones.
    pointing = every_interface("pointer", model=inputs.posture_model, pointer=True, pointer_postures="0,1,2")
    report.compare("postures, pointer", tracks, **pointing)
    report.compare(
        "position by size", tracks, **every_interface("operator", model=model, calibration=inputs.calibration)
    )
    report.compare("markers", tracks, ROS=in_graph("markers", model=model, calibration=inputs.calibration))
    report.compare("feed_hands", tracks, API=partial(_feeding, model))
    _evaluate(inputs, report)


def _recording(bag: Path, source: Path) -> Cost:
    shutil.rmtree(bag, ignore_errors=True)
    return command("track", source, "--record", bag)


def _feeding(model: Path, source: Path) -> Cost:
    pipeline, frames = Pipeline(model), _landmarks(source)
    return draining(pipeline.feed_hands(hands, n / RATE, SIZE, face=face) for n, (hands, face) in enumerate(frames))


@cache
def _landmarks(source: Path) -> list[tuple]:
    return [
        ([landmark_pixels(hand, tracks.view) for hand in tracks.hands if not hand.missed], tracks.view.face)
        for tracks in open_source(source)
    ]


def _evaluate(inputs: Inputs, report: Report) -> None:
    """With a label for each gesture that the model finds, and with the page."""
    pipeline, truths, labels = Pipeline(inputs.model), {}, {}
    for sample in (inputs.tracks.small, inputs.tracks.large):
        truths[sample.path] = [Truth(each.label, each.start, each.end) for each in pipeline.gestures(sample.path)]
        lines = [f"{truth.label},{truth.start:.2f},{truth.end:.2f}" for truth in truths[sample.path]]
        labels[sample.path] = sample.path.with_suffix(".csv")
        labels[sample.path].write_text("\n".join(["label,start,end", *lines]))

    def evaluate(path: Path) -> None:
        page(Evaluation(path.name, [score_recording(pipeline, str(path), truths[path])]))

    words = "evaluate", "--model", inputs.model, "--html", inputs.folder / "report.html", "--labels"
    scored = in_graph(model=inputs.model)
    report.compare(
        "evaluate",
        inputs.tracks,
        API=partial(call, evaluate),
        command=lambda path: command(*words, labels[path], path),
        ROS=scored and (lambda path: scored(path, labels=labels[path])),
    )
