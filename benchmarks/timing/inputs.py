"""The recordings and models that are timed. Each is written when first needed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import chain, cycle, islice
from pathlib import Path

import cv2
import yaml
from recordings import EPOCH, write_video

from bimanual_ros.config import Config
from bimanual_ros.geometry import Array
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import POSTURE_PREFIX, Example
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.sources.clock import SECOND
from bimanual_ros.sources.definitions import HANDS_TYPE
from bimanual_ros.sources.opening import open_source
from bimanual_ros.sources.output_bag import OutputBag
from bimanual_ros.sources.track_messages import tracks_message
from bimanual_ros.teaching.model_file import save_model
from bimanual_ros.teaching.training import teach
from timing.meters import draining
from timing.report import GROWTH, Pair, Sample

RATE = 30  # Hz
SIZE = WIDTH, HEIGHT = 640, 480
FOCAL = 465  # px; 69 degrees across
BLINK = 2  # frames, which cost only the start-up
SHORT_VIDEO, VIDEO, SHORT_TRACKS = 4, 12, 20  # s
GESTURES, POSTURES = 10, 9  # taught from the footage

Writer = Callable[[Path, Iterable[Array]], Path]


class Inputs:
    def __init__(self, folder: Path, footage: list[Path], scale: float) -> None:
        self.folder, self.footage, self._scale = folder, footage, scale

    def scaled(self, count: int) -> int:
        return max(round(count * self._scale), 2)

    def real_images(self, seconds: int, width: int = WIDTH, height: int = HEIGHT) -> Iterator[Array]:
        """The footage, scaled to the height and padded to the width."""
        frames = chain.from_iterable(map(open_source, cycle(self.footage)))
        for frame in islice(frames, self.scaled(seconds * RATE)):
            image = cv2.resize(frame.image, (height * 4 // 3, height))
            yield cv2.copyMakeBorder(image, 0, 0, *[(width - image.shape[1]) // 2] * 2, cv2.BORDER_CONSTANT)

    def tenfold(self, name: str, write: Writer, suffix: str = "", **settings: str) -> Pair:
        """Some footage, and the same ten times over in one unbroken stream."""
        images = list(self.real_images(SHORT_VIDEO))
        paths = (write(self.folder / f"{name} {n}{suffix}", images * n) for n in (1, GROWTH))
        return Pair(name, *(_sample(path, **settings) for path in paths))

    def with_blink(self, name: str, images: Iterator[Array], write: Writer = write_video, suffix: str = ".mp4") -> Pair:
        start = list(islice(images, BLINK))
        blink, whole = (self.folder / f"{name} {part}{suffix}" for part in ("blink", "whole"))
        return Pair(name, _sample(write(blink, start)), _sample(write(whole, chain(start, images))))

    @cached_property
    def tracks(self) -> Pair:
        tracker, images = Pipeline(), self.real_images(SHORT_TRACKS)
        once = [tracker.feed(image, number / RATE).tracks for number, image in enumerate(images)]
        return Pair("tracks", *(_write_tracks(self.folder / f"tracks {n}", once * n) for n in (1, GROWTH)))

    @cached_property
    def _examples(self) -> list[Example]:
        tracker, clips = Pipeline(), self.footage[:GESTURES]
        return [Example(str(n), "1", [each.tracks for each in tracker.run(clip)]) for n, clip in enumerate(clips)]

    @cached_property
    def model(self) -> Path:
        return self.saved("real", self._examples)

    @cached_property
    def posture_model(self) -> Path:
        postures = [Example(POSTURE_PREFIX + each.label, each.name, each.tracks) for each in self._examples[:POSTURES]]
        return self.saved("postures", self._examples + postures)

    def saved(self, name: str, examples: list[Example]) -> Path:
        save_model(teach(examples), path := self.folder / f"{name}.model")
        return path

    @cached_property
    def calibration(self) -> Path:
        lens = {
            "camera_matrix": [FOCAL, 0, WIDTH / 2, 0, FOCAL, HEIGHT / 2, 0, 0, 1],
            "distortion_coefficients": [0] * 5,
        }
        content = {"image_width": WIDTH, "image_height": HEIGHT} | {name: {"data": data} for name, data in lens.items()}
        (path := self.folder / "calibration.yaml").write_text(yaml.safe_dump(content))
        return path


def _sample(path: Path, **settings: str) -> Sample:
    with open_source(path, Config(**settings).camera) as source:
        return Sample(path, source.frame_count, draining(source).cpu)


def _write_tracks(path: Path, frames: list[HandTracks]) -> Sample:
    """As one unbroken stream, so that whatever a stage piles up shows."""
    with closing(OutputBag(path)) as bag:
        for n, tracks in enumerate(frames):
            moment = Moment(1, n, n / RATE, EPOCH + n * SECOND // RATE, last=n == len(frames) - 1)
            bag.write(f"/{NAMESPACE}/hands", HANDS_TYPE, tracks_message(replace(tracks, moment=moment)))
    return Sample(path, len(frames))
