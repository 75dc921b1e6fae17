"""Video files and photos."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import cv2

from bimanual_ros.errors import InputError, naming
from bimanual_ros.libraries import silence_old_ffmpeg
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.clock import SECOND, StreamClock
from bimanual_ros.sources.encodings import check_size
from bimanual_ros.sources.orientation import stated_orientation
from bimanual_ros.sources.plain_names import plain_name
from bimanual_ros.sources.source import Recording

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".webp", ".tif", ".tiff", ".heic", ".heif")
PHOTO_DURATION = 1.0  # s; long enough for the hands to be found and for a posture to count as held
_FASTEST_RATE = 1000  # Hz; some containers report their clock's rate instead of the frames'
_TEXT_CODEC = cv2.VideoWriter.fourcc(*"ansi")  # FFmpeg would play a text file as a terminal's screen
_WHOLE = 0.9  # a file is whole if this share of its stated frames can be read; that count is only an estimate

log = logging.getLogger(__name__)
silence_old_ffmpeg(cv2.__version__)


class Video(Recording[Frame]):
    """Times are the file's own, so a variable frame rate is kept. Stamps count from when reading starts."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._capture = capture = cv2.VideoCapture(plain_name(name, self._resources), cv2.CAP_FFMPEG)
        self._resources.callback(capture.release)
        if not capture.isOpened() or capture.get(cv2.CAP_PROP_FOURCC) == _TEXT_CODEC:
            raise InputError(f"{name}: is not a video or bag that can be read; is it damaged or unfinished?")
        with naming(name):
            check_size(int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
            self._orientation = stated_orientation(Path(name))  # phones store a portrait video on its side
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, int(self._orientation is None))
        if 0 < (rate := capture.get(cv2.CAP_PROP_FPS)) < _FASTEST_RATE:
            self.frame_rate = rate
        if (count := capture.get(cv2.CAP_PROP_FRAME_COUNT)) > 0:
            self.frame_count = int(count)

    def _frames(self) -> Iterator[Frame]:
        clock, epoch, period = StreamClock(), time.time_ns(), round(SECOND / self.frame_rate)
        position = -period
        while (image := self._capture.read()[1]) is not None:
            # Some containers give no time, and OpenCV 4.6 gives 0 for the frames that drain from the decoder.
            stated = round(self._capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
            position = stated if stated > position else position + period
            if moment := clock.moment(epoch + position, epoch + position):
                yield Frame(moment, self._orientation.shown(image) if self._orientation else image)
        expected = (self.frame_count or 0) * period
        if 0 < position + period < _WHOLE * expected - SECOND:
            log.warning("%s: only %.1f s of %.1f s could be read", self.name, position / SECOND, expected / SECOND)


class Photo(Recording[Frame]):
    """A still picture, shown as a short video."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        with naming(name), ExitStack() as resources:
            file = plain_name(name, resources)
            try:
                image = cv2.imread(file)
            except cv2.error:  # it claims more pixels than OpenCV allows
                image = None
            if image is None:
                raise InputError("is not a picture that can be read")
            if (pages := cv2.imcount(file)) > 1:
                raise InputError(f"holds {pages} pictures; save one of them alone, or all as a video")
            check_size(image.shape[1], image.shape[0])
        self._image = image
        self.frame_count: int = round(PHOTO_DURATION * self.frame_rate)

    def _frames(self) -> Iterator[Frame]:
        clock, epoch = StreamClock(), time.time_ns()
        for index in range(self.frame_count):
            stamp = epoch + round(index * SECOND / self.frame_rate)
            if moment := clock.moment(stamp, stamp):
                yield Frame(moment, self._image)
