"""The stages chained in one process: what the command line runs, and the Python API."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from bimanual_ros.builtin.stage import labels_of, require_landmarks, segmenter_for
from bimanual_ros.config import Config
from bimanual_ros.detection.detector import Detector
from bimanual_ros.detection.detectors import DETECTORS
from bimanual_ros.detection.fed_hands import fed_hands
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.errors import InputError, naming
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.geometry import Array, Box
from bimanual_ros.locating.locator import Locator
from bimanual_ros.locating.sampling import with_depth
from bimanual_ros.postures.stage import PostureStage
from bimanual_ros.recognition.model import Model
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.detections import HandDetections
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.outcomes import Gesture, Outcome
from bimanual_ros.records.postures import Postures
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.spatial import Operator
from bimanual_ros.records.tracks import HandTracks, Side
from bimanual_ros.sources.calibration import calibrated, is_usable, read_calibration
from bimanual_ros.sources.camera import is_camera
from bimanual_ros.sources.clock import SECOND, SourceTime, StreamClock
from bimanual_ros.sources.depth import checked_depth
from bimanual_ros.sources.opening import open_source
from bimanual_ros.sources.source import Source
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.tracking.tracker import Tracker


@dataclass(frozen=True, slots=True)
class Result:
    """What the stages made of one frame. With no gesture to recognise, there is no segment and no outcome."""

    frame: Frame | None  # None for hands that came without an image
    origin: float  # s from the source's first frame to this stream's; 0 until time jumps
    tracks: HandTracks
    segment: SegmentEvent | None = None
    outcome: Outcome | None = None
    postures: Postures | None = None

    @property
    def time(self) -> float:
        return self.origin + self.tracks.moment.time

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
    if model.detector not in DETECTORS:
        raise InputError(
            f"the model was taught with the {model.detector} detector, which only Pipeline(detector=...) can be given"
        )
    return config.replace(detector=model.detector)


def check_builtin(config: Config) -> None:
    """Refuses at the start a detector that would be refused at its first frame."""
    name = config.segmentation.detector
    if config.builtin.names and name != SegmentationSettings.detector:  # the default one reads landmarks
        require_landmarks(name, resolve_name(DETECTORS[name]).kind)


class Pipeline:
    """Tracks hands, and recognises the gestures of a model and of the `builtin` setting; with `postures`, those too."""

    def __init__(
        self,
        model: Model | str | Path | None = None,
        config: Config | None = None,
        *,
        postures: bool = False,
        detector: Detector | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        """`detector` and `calibration` take the place of those that the settings, the model or the source name."""
        self.model = load_model(Path(model)) if isinstance(model, str | Path) else model
        self.config, self._detector = config or Config(), detector
        if calibration and not (isinstance(calibration, Calibration) and is_usable(calibration)):
            raise InputError(f"calibration must be a Calibration with focal lengths above 0, not {calibration!r}")
        file = self.config.graph.calibration
        self._calibration = calibration or (read_calibration(file) if file else None)
        self._wants_postures = postures or self.config.postures.pointer
        if detector:
            self._check_own(detector)
        elif self.model and (self.model.detector in DETECTORS or "detector" in self.config.given):
            self.config = config_for(self.model, self.config)
        check_builtin(self.config)
        if self.model or self.labels:
            self.config.fusion.check_labels(self.labels)
        self._segmentation: Segmentation | None = None
        self._segmenter = segmenter_for(self.model, self.config.builtin.names)
        self.restart()

    @property
    def labels(self) -> tuple[str, ...]:
        """The gestures that can be announced: the taught ones, then the built-in ones that are on."""
        return labels_of(self.model, self.config.builtin.names)

    def _check_own(self, detector: Detector) -> None:
        name, kind = getattr(detector, "name", None), getattr(detector, "kind", None)
        if not (isinstance(detector, Detector) and isinstance(name, str) and isinstance(kind, HandKind)):
            raise InputError(f"detector must be a Detector with a name and a kind, not {detector!r}")
        if (asked := self.config.given.get("detector", name)) != name:
            raise InputError(f"the {name} detector was passed in, but detector is set to {asked}")
        if self.model:
            self.model.check_detector(name, kind)
        if self._wants_postures:
            kind.require_fingers("postures")
        if self.config.builtin.names:
            require_landmarks(name, kind)

    def load_detector(self) -> Segmentation:
        """The first image does this too. Recorded tracks and `feed_hands` need no detector, and so no download."""
        if not self._segmentation:
            config = config_for(self.model, self.config) if self.model and not self._detector else self.config
            self._segmentation = Segmentation(config.segmentation, self._detector)
        return self._segmentation

    def restart(self) -> None:
        """Forget all that was seen, as between two recordings."""
        if self._segmentation:
            self._segmentation.restart()
        self._tracker = Tracker(self.config.tracker)
        self._segmenter.restart()
        self._fusion = Fusion(self.config.fusion)
        self._postures = PostureStage(self.model, self.config.postures) if self._wants_postures else None
        self._locator = Locator()
        self._clock = StreamClock()
        self._source_time = SourceTime()

    def step(self, frame: Frame | HandTracks) -> Result:
        if isinstance(frame, HandTracks):
            return self._recognise(frame)
        return self._recognise(self._tracker.step(with_depth(self.load_detector().step(frame), frame)), frame)

    def _recognise(self, tracks: HandTracks, frame: Frame | None = None) -> Result:
        tracks = calibrated(tracks, self._calibration)
        self._locator.add(tracks)
        origin = self._source_time.origin(tracks.moment)
        if self._postures:
            tracks.view.hand_kind.require_fingers("postures")
        postures = self._postures.step(tracks) if self._postures else None
        if not (self.model or self._segmenter.labels):
            return Result(frame, origin, tracks, postures=postures)
        segment = self._segmenter.step(tracks)
        outcome = self._fusion.step(segment)
        if outcome.gesture:
            outcome = replace(outcome, gesture=self._locator.locate(outcome.gesture, tracks.view))
        return Result(frame, origin, tracks, segment, outcome, postures)

    @property
    def hint(self) -> str:
        """Why hands may be going unseen, as of the last frame; empty if nothing suggests that they are."""
        return self._segmentation.hint if self._segmentation else ""

    def operator(self) -> Operator | None:
        """Who is followed and where they are, as of the last frame. None before the first."""
        return self._locator.operator()

    def feed(self, image: Array, time: float, depth: Array | None = None) -> Result | None:
        """One uint8 BGR image from your own loop, taken at `time` seconds. None if that time has already passed.

        `depth` is aligned to it, in uint16 millimetres or float metres.
        """
        if image.dtype != "uint8" or image.ndim != 3 or image.shape[2] != 3 or not image.size:
            raise InputError(f"an image must be height x width x 3 of uint8, not {image.shape} of {image.dtype}")
        depth = None if depth is None else checked_depth(depth)
        moment = self._moment(time)
        return self.step(Frame(moment, image, depth=depth)) if moment else None

    def feed_hands(
        self,
        hands: Sequence[Any],
        time: float,
        size: tuple[int, int],
        *,
        sides: Sequence[Side | None] | None = None,
        face: Box | None = None,
        last: bool = False,
    ) -> Result | None:
        """One frame of your own tracker, also when it has no hand. None if that time has already passed.

        A hand is 21 points of (x, y) or (x, y, z), in pixels of a frame whose width and height are `size`. `sides` are
        the person's own. `last` ends a recording, so that whatever is pending is decided.
        """
        view, found = fed_hands(hands, sides, face, size, self._landmark_detector(), self.config.segmentation)
        if not (moment := self._moment(time)):
            return None
        return self._recognise(self._tracker.step(HandDetections(replace(moment, last=last), view, found)))

    def _landmark_detector(self) -> str:
        """Fed hands stand for those of the detector in use, so that one model serves both."""
        if self.model:
            name, usable = self.model.detector, self.model.kind == LANDMARKS
        elif self._detector:
            name, usable = self._detector.name, self._detector.kind == LANDMARKS
        else:
            return SegmentationSettings.detector  # the default one reads landmarks
        if not usable:
            raise InputError(f"feed_hands takes landmarks, which the {name} detector and its models do not use")
        return name

    def _moment(self, time: float) -> Moment | None:
        if not math.isfinite(time):
            raise InputError(f"a frame's time must be a finite number of seconds, not {time}")
        stamp = round(time * SECOND) + 1  # a stamp of 0 would mean "unknown"
        return self._clock.moment(stamp, stamp)

    @contextmanager
    def open(self, name: str | Path) -> Iterator[Source]:
        """A source for `run`. Recorded tracks must be from the detector of the model or the settings."""
        if isinstance(name, str) and is_camera(name):
            self.load_detector()  # first, or the camera's frames would wait for it
        with open_source(name, self.config.camera) as source:
            if self.model and (view := source.recorded_view):
                with naming(name):
                    self.model.check_detector(view.detector, view.hand_kind)
            source.check_detector(self._detector.name if self._detector else self.config.given.get("detector"))
            yield source

    def run(self, source: str | Path | Iterable[Frame | HandTracks]) -> Iterator[Result]:
        """A result for every frame of a video, camera, or bag of images or tracks, from a fresh state."""
        if isinstance(source, str | Path):
            with self.open(source) as frames:
                yield from self.run(frames)
            return
        self.restart()
        for frame in source:
            yield self.step(frame)

    def gestures(self, source: str | Path | Iterable[Frame | HandTracks]) -> Iterator[Gesture]:
        return (gesture for result in self.run(source) if (gesture := result.gesture))
