"""Play sources through a pipeline, with a progress bar and, if asked for, an annotated video."""

import argparse
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import cv2

from bimanual_ros.cli.options import check_output
from bimanual_ros.cli.terminal import watched
from bimanual_ros.errors import InputError, printable
from bimanual_ros.overlay.annotation import Overlay
from bimanual_ros.pipeline import Pipeline, Result
from bimanual_ros.sources.plain_names import plain_name
from bimanual_ros.sources.source import Source

_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG", ".webm": "VP80"}


def add_playback(parser: argparse.ArgumentParser) -> None:
    kinds = "a video, a bag of images or tracks, or a camera's index, device path or GStreamer pipeline"
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=kinds)
    parser.add_argument("--json", action="store_true", help="print JSON lines")
    parser.add_argument("--video", type=Path, metavar="FILE", help="write an annotated video of all the sources")


class AnnotatedVideo:
    """Takes its size and rate from the first frame."""

    def __init__(self, path: Path, *inputs: str) -> None:
        check_output(path, *inputs)
        if path.suffix.lower() not in _CODECS:
            raise InputError(f"{path}: a video's name must end in {', '.join(_CODECS)}")
        self._path, self._overlay, self._writer, self._size = path, Overlay(), cv2.VideoWriter(), (0, 0)
        self._frames, self._resources = 0, ExitStack()
        self._name = plain_name(path, self._resources)

    def add(self, result: Result, frame_rate: float) -> None:
        assert result.frame
        if result.segment and (outcome := result.outcome):
            self._overlay.note(result.segment, outcome.belief, outcome.rejection, outcome.gesture)
        image = self._overlay.draw(result.frame.image, result.tracks, result.postures)
        if not self._writer.isOpened():
            self._size = image.shape[1], image.shape[0]
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            if not self._writer.open(self._name, codec, round(frame_rate, 2), self._size):
                raise InputError(f"{self._path}: cannot be written")
        self._writer.write(cv2.resize(image, self._size, interpolation=cv2.INTER_AREA))
        self._frames += 1

    def close(self) -> None:
        """OpenCV reports no failure to write, so the file is read back."""
        self._writer.release()
        with self._resources:
            found = self._frames and _count_frames(self._name)
        if found < self._frames:
            raise InputError(f"{self._path}: only {found} of its {self._frames} frames were written; is the disk full?")


def _count_frames(name: str) -> int:
    video, count = cv2.VideoCapture(name, cv2.CAP_FFMPEG), 0
    video.set(cv2.CAP_PROP_FORMAT, -1)  # packets, which need no decoding
    while video.grab():
        count += 1
    video.release()
    return count


@contextmanager
def playing(pipeline: Pipeline, arguments: argparse.Namespace) -> Iterator[Iterator[tuple[Source, int, Result]]]:
    """Each frame's source, number and result. Leaving the block releases the camera and finishes the video."""
    video = arguments.video and AnnotatedVideo(arguments.video, *arguments.sources)

    def results() -> Generator[tuple[Source, int, Result], None, None]:
        for name in arguments.sources:
            hinted = {""}
            with pipeline.open(name) as source:
                if video and source.recorded_view:
                    raise InputError(f"{name}: holds tracks and no images, so --video has nothing to draw on")
                for number, result in enumerate(pipeline.run(watched(source))):
                    if pipeline.hint not in hinted and not source.recorded_view:
                        hinted.add(pipeline.hint)
                        print(printable(f"{name}: {pipeline.hint}"), file=sys.stderr)
                    if video:
                        video.add(result, source.frame_rate)
                    yield source, number, result

    try:
        with closing(results()) as played:
            yield played
    finally:
        if video:
            video.close()
