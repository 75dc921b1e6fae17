"""What works on images: each feature on real video, then other sizes, rates and containers."""

import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from recordings import DEPTH_TOPIC, EPOCH, TOPIC, camera_info, image_message, write_bag, write_messages, write_video

from bimanual_ros.geometry import Array
from bimanual_ros.overlay.annotation import Overlay
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.scenes.vocabulary import vocabulary
from bimanual_ros.sources.clock import SECOND
from bimanual_ros.sources.opening import open_source
from timing.inputs import FOCAL, HEIGHT, RATE, SIZE, VIDEO, WIDTH, Inputs
from timing.interfaces import every_interface, in_graph, pipeline_for
from timing.meters import command, draining
from timing.report import Report

SIZES = (320, 240), SIZE, (1920, 1080)
TURN = 20  # frames
WALL = 1500  # mm; the generated depth
FORMATS = {
    "mcap": {},
    "mcap, zstd": {"compression": "storage"},
    "mcap, JPEG": {"encoding": "jpeg"},
    "sqlite3": {"storage": "sqlite3"},
    "ros1.bag": {"storage": "ros1"},
}


def features(inputs: Inputs, report: Report) -> None:
    video, model = inputs.tenfold("video", write_video, ".mp4"), inputs.model
    report.compare("run", video, **every_interface(model=model))
    for arithmetic in ("8-bit", "float"):
        report.compare(f"track, {arithmetic}", video, **every_interface(arithmetic=arithmetic))
    pipeline = Pipeline(model)
    pipeline.load_detector()
    report.compare(
        "annotated picture",
        video,
        API=lambda path: draining(_annotated(pipeline, path)),
        command=partial(command, "run", "--model", model, "--video", inputs.folder / "annotated.mp4"),
        ROS=in_graph("debug_image", model=model),
    )
    # A fault in the footage gives status 1, after the same work.
    doctor = partial(command, "doctor", "--model", model, "--seconds", video.large.count / RATE, statuses=(0, 1))
    report.compare("doctor", video, command=doctor)
    bag = inputs.tenfold("bag", _write_with_depth, depth_topic=DEPTH_TOPIC)
    report.compare("position by depth", bag, **every_interface("operator", model=model, depth_topic=DEPTH_TOPIC))


def sizes(inputs: Inputs, report: Report) -> None:
    real = [inputs.with_blink(f"{w}x{h}", inputs.real_images(VIDEO, w, h)) for w, h in SIZES]
    dark = [inputs.with_blink(f"{w}x{h}, generated", _generated(inputs, VirtualCamera(w, h))) for w, h in SIZES]
    for detector, videos in (("learned", real), ("skin", real), ("threshold", dark)):
        for video in videos:
            report.compare(f"track, {detector}", video, **every_interface(detector=detector))
        usual, large = _stepping_times(detector, *(video.large.path for video in videos[1:]))
        report.row(f"track, {detector}", "API", "1080p over 640x480", f"{large / usual:.2f} times", "1.5")
    cameras = {"panning": VirtualCamera(pan=1.0), "15 Hz": VirtualCamera(rate=15), "60 Hz": VirtualCamera(rate=60)}
    for name, camera in cameras.items():
        write = partial(write_video, rate=camera.rate)
        video = inputs.with_blink(f"{name}, generated", _generated(inputs, camera), write)
        report.compare("track, threshold", video, **every_interface(detector="threshold"))


def formats(inputs: Inputs, report: Report) -> None:
    interfaces = every_interface(model=inputs.model)
    for name, options in FORMATS.items():
        bag = inputs.with_blink(name, inputs.real_images(VIDEO), partial(write_bag, **options), Path(name).suffix)
        report.row("read", "API", name, f"{1000 * bag.large.decoding / bag.large.count:7.3f} ms/frame")
        report.compare("run", bag, **interfaces)
        (shutil.rmtree if bag.large.path.is_dir() else Path.unlink)(bag.large.path)  # raw images fill a disk


def _annotated(pipeline: Pipeline, path: Path) -> Iterator[Array]:
    overlay = Overlay()
    for result in pipeline.run(path):
        overlay.note(result.segment, result.outcome.belief, result.outcome.rejection, result.outcome.gesture)
        yield overlay.draw(result.frame.image, result.tracks)


def _write_with_depth(path: Path, images: Iterable[Array]) -> Path:
    depth = np.full((HEIGHT // 2, WIDTH // 2), WALL, np.uint16)

    def messages() -> Iterator[tuple]:
        yield "/camera/camera_info", EPOCH, camera_info(*SIZE, FOCAL)
        for index, image in enumerate(images):
            stamp = EPOCH + index * SECOND // RATE
            yield TOPIC, stamp, image_message(image, stamp, "jpeg")
            yield DEPTH_TOPIC, stamp, image_message(depth, stamp, "16UC1")

    return write_messages(path, messages())


def _generated(inputs: Inputs, camera: VirtualCamera) -> Iterator[Array]:
    scene = Scene(perform(vocabulary(inputs.scaled(VIDEO), seed=7001), seed=7002), camera)
    return islice(scene.images(), inputs.scaled(VIDEO * RATE))


def _stepping_times(detector: str, *sources: Path) -> list[float]:
    """Seconds in the stages, which start no thread. The sources take turns, so a noisy machine slows them alike."""
    pipelines, seconds = [pipeline_for(detector=detector) for _ in sources], [0.0] * len(sources)
    for pipeline in pipelines:
        pipeline.load_detector()
    with ExitStack() as stack:
        opened = [stack.enter_context(open_source(source)) for source in sources]
        streams = [iter(source) for source in opened]
        for _ in range(0, opened[0].frame_count, TURN):
            for index, (pipeline, frames) in enumerate(zip(pipelines, streams, strict=True)):
                for frame in islice(frames, TURN):
                    started = time.thread_time()
                    pipeline.step(frame)
                    seconds[index] += time.thread_time() - started
    return seconds
