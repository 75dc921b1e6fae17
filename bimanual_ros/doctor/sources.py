"""Watch a camera, a topic or a recording for a while, and judge it."""

import struct
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from bimanual_ros.doctor.findings import Finding, fault, ok, warning
from bimanual_ros.doctor.second_look import look_again
from bimanual_ros.doctor.timing import FAIR_RATE, Timing, check_rate, check_stamps
from bimanual_ros.doctor.view import Survey, check_calibration, check_view
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline, Result
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.camera import Camera, is_camera
from bimanual_ros.sources.clock import SECOND
from bimanual_ros.sources.opening import bag_files, is_bag
from bimanual_ros.sources.source import Source

NextFrame = Callable[[float], Frame | None]  # takes a timeout in s

FIRST_FRAME_PATIENCE = 8.0  # s for discovery, or for a camera to wake
TIMING_TIME = 2.5  # s; an offset has to be steady for a second
LOOK_PERIOD = 0.1  # s
_HEADER_STAMP = struct.Struct("<4xiI")  # after CDR's four bytes, or ROS 1's sequence number
_CAMERA_REMEDY = (
    "`v4l2-ctl --list-devices` lists the cameras. If a driver holds it, name its topic instead; "
    "if the graph does, name no source."
)


def check_source(name: str, pipeline: Pipeline, seconds: float, prompt: Callable[[], None]) -> Iterator[Finding]:
    try:
        with pipeline.open(name) as source:
            if not isinstance(source, Camera):
                yield from _check_recording(source, pipeline, seconds)
            elif first := first_frame(source.next_frame):
                yield ok("source", f"camera {name}, {size_of(first)}")
                timing = time_frames(source.next_frame, lambda: source.dropped)
                yield from check_rate(timing)
                prompt()
                yield from check_live_view(source.next_frame, pipeline, seconds, timing)
            else:
                raise InputError(source.problem)
    except InputError as error:
        remedy = "Name a camera's index, an image topic, or a video or bag that plays."
        yield fault("source", str(error), _CAMERA_REMEDY if is_camera(name) else remedy)


def first_frame(next_frame: NextFrame) -> Frame | None:
    return next(_frames(next_frame, FIRST_FRAME_PATIENCE), None)


def size_of(frame: Frame) -> str:
    return f"{frame.image.shape[1]}x{frame.image.shape[0]}"


def time_frames(next_frame: NextFrame, dropped: Callable[[], int]) -> Timing:
    """With no detector at work, so that what is lost is the source's doing."""
    before = dropped()
    return Timing([frame.moment for frame in _frames(next_frame, TIMING_TIME)], dropped=dropped() - before)


def check_live_view(next_frame: NextFrame, pipeline: Pipeline, seconds: float, timing: Timing) -> Iterator[Finding]:
    survey, labels = _watch(pipeline, pipeline.run(_frames(next_frame, seconds)))
    if not survey.tracks:
        yield fault("source", "its frames stopped during the check", "Check the cable, and the driver's log.")
        return
    rate = Timing([each.moment for each in survey.tracks]).rate
    if rate < min(FAIR_RATE, timing.rate / 2):
        remedy = "Stop other programs, or ask for a smaller picture. The `skin` detector needs less."
        yield warning("processor", f"it keeps up with only {rate:.1f} of {timing.rate:.1f} frames a second", remedy)
    yield from _judge(survey, labels, pipeline)


def _check_recording(source: Source, pipeline: Pipeline, seconds: float) -> Iterator[Finding]:
    def beginning() -> Iterator[Result]:
        for result in pipeline.run(source):
            yield result
            if result.time >= seconds:
                return

    survey, labels = _watch(pipeline, beginning())
    kind = "recorded tracks of " if source.recorded_view else ""
    yield ok(
        "source", f"{source.name}, {kind}{survey.view.width}x{survey.view.height}, {len(survey.tracks)} frames read"
    )
    timing = Timing([each.moment for each in survey.tracks], dropped=source.dropped)
    yield from check_rate(timing)
    if is_bag(source.name):
        timing.stamps = list(_recorded_stamps(source.name, pipeline, len(timing.moments)))
        yield from check_stamps(timing, is_live=False)
    yield from _judge(survey, labels, pipeline)


def _recorded_stamps(name: str, pipeline: Pipeline, count: int) -> Iterator[tuple[int, int]]:
    """As the driver wrote them, each with the time of recording. Frames have had theirs mended."""
    from bimanual_ros.sources.bag import Bag  # rosbags takes a while to load

    settings = pipeline.config.camera
    with closing(Bag(name, bag_files(Path(name)), settings.bag_topic, settings.depth_topic)) as bag:
        for _, recorded, data in islice(bag.messages(bag.topic), count):
            if len(data) >= _HEADER_STAMP.size:
                seconds, nanoseconds = _HEADER_STAMP.unpack_from(data)
                yield seconds * SECOND + nanoseconds, recorded


def _watch(pipeline: Pipeline, results: Iterator[Result]) -> tuple[Survey, list[str]]:
    """What was seen, and the gestures among it."""
    survey, labels = Survey(), []
    for result in results:
        survey.add(result.tracks, result.frame.image if result.frame else None)
        survey.hints.update(filter(None, [pipeline.hint]))
        if result.gesture:
            labels.append(result.gesture.label)
    return survey, labels


def _judge(survey: Survey, labels: list[str], pipeline: Pipeline) -> Iterator[Finding]:
    yield from check_calibration(survey)
    yield from check_view(survey)
    yield from look_again(survey, pipeline.config)
    if labels:
        yield ok("gestures", f"recognised meanwhile: {', '.join(labels)}")


def _frames(next_frame: NextFrame, seconds: float) -> Iterator[Frame]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if frame := next_frame(LOOK_PERIOD):
            yield frame
