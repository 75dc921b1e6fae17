"""The stages chained in one process: what the command line runs, and the Python API."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bimanual_ros.config import Config
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.errors import InputError
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.geometry import Array
from bimanual_ros.postures.stage import PostureStage
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.records.frames import Frame
from bimanual_ros.records.outcomes import Gesture, Outcome
from bimanual_ros.records.postures import Postures
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.sources.clock import SECOND, SourceTime, StreamClock
from bimanual_ros.sources.opening import open_source
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.tracking.tracker import Tracker


@dataclass(frozen=True, slots=True)
class Result:
    """What the stages made of one frame. With no model, there is no segment and no outcome."""

    frame: Frame
    origin: float  # s from the source's first frame to this stream's; 0 until time jumps
    tracks: HandTracks
    segment: SegmentEvent | None = None
    outcome: Outcome | None = None
    postures: Postures | None = None

    @property
    def time(self) -> float:
        return self.origin + self.frame.moment.time

    @property
    def gesture(self) -> Gesture | None:
        """The gesture decided at this frame, with its times in seconds from the source's first frame."""
        return shifted(self.outcome.gesture, self.origin) if self.outcome and self.outcome.gesture else None


def shifted(gesture: Gesture, origin: float) -> Gesture:
    moment = replace(gesture.moment, time=gesture.moment.time + origin)
    return replace(gesture, moment=moment, start=gesture.start + origin, end=gesture.end + origin)


def config_for(model: Model, config: Config) -> Config:
    """A model only understands the detector it was taught with, so that one is the default."""
    if (asked := config.given.get("detector", model.detector)) != model.detector:
        raise InputError(f"the model was taught with the {model.detector} detector, but detector is set to {asked}")
    return config.replace(detector=model.detector)


class Pipeline:
    """Tracks hands; recognises gestures, given a model or its file; and held hand shapes, with `postures`."""

    def __init__(
        self, model: Model | str | Path | None = None, config: Config | None = None, *, postures: bool = False
    ) -> None:
        self.model = load_model(Path(model)) if isinstance(model, str | Path) else model
        self.config = config_for(self.model, config or Config()) if self.model else config or Config()
        if self.model:
            self.config.fusion.check_labels(self.model.labels)
        self._segmentation = Segmentation(self.config.segmentation)
        self._wants_postures = postures or self.config.postures.pointer
        self._start()

    def _start(self) -> None:
        self._segmentation.restart()
        self._tracker = Tracker(self.config.tracker)
        self._segmenter = Segmenter(self.model)
        self._fusion = Fusion(self.config.fusion)
        self._postures = PostureStage(self.model, self.config.postures) if self._wants_postures else None
        self._clock = StreamClock()
        self._source_time = SourceTime()

    def step(self, frame: Frame) -> Result:
        origin = self._source_time.origin(frame.moment)
        tracks = self._tracker.step(self._segmentation.step(frame))
        postures = self._postures.step(tracks) if self._postures else None
        if not self.model:
            return Result(frame, origin, tracks, postures=postures)
        segment = self._segmenter.step(tracks)
        return Result(frame, origin, tracks, segment, self._fusion.step(segment), postures)

    def feed(self, image: Array, time: float) -> Result | None:
        """One uint8 BGR image from your own loop, taken at `time` seconds. None if that time has already passed."""
        if image.dtype != "uint8" or image.ndim != 3 or image.shape[2] != 3 or not image.size:
            raise InputError(f"an image must be height x width x 3 of uint8, not {image.shape} of {image.dtype}")
        stamp = round(time * SECOND) + 1  # a stamp of 0 would mean "unknown"
        moment = self._clock.moment(stamp, stamp)
        return self.step(Frame(moment, image)) if moment else None

    def run(self, source: str | Path | Iterable[Frame]) -> Iterator[Result]:
        """A result for every frame of a video, bag or camera, from a fresh state."""
        if isinstance(source, str | Path):
            with open_source(source, self.config.camera) as frames:
                yield from self.run(frames)
            return
        self._start()
        for frame in source:
            yield self.step(frame)

    def gestures(self, source: str | Path | Iterable[Frame]) -> Iterator[Gesture]:
        return (gesture for result in self.run(source) if (gesture := result.gesture))
