"""An animated WebP. OpenCV 4.6 and its FFmpeg read none, but each frame is a still WebP to be laid on a canvas."""

import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from bimanual_ros.errors import InputError, naming
from bimanual_ros.geometry import Array
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.clock import SECOND, StreamClock
from bimanual_ros.sources.encodings import check_size
from bimanual_ros.sources.source import Recording

_MILLISECOND = SECOND // 1000
_USUAL_DURATION = 100  # ms; browsers show a frame this long if it states none. A longer one is given again this often.
_HAS_ALPHA, _IS_ANIMATED = 0x10, 0x02  # flags of the file
_REPLACES, _IS_CLEARED = 0x02, 0x01  # flags of a frame
_FRAME_HEADER = 16  # bytes


def is_animated_webp(start: bytes) -> bool:
    return start[8:16] == b"WEBPVP8X" and bool(_number(start[20:21]) & _IS_ANIMATED)


class AnimatedWebp(Recording[Frame]):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        with naming(name):
            content = memoryview(Path(name).read_bytes())
            if len(content) < 8 + _number(content[4:8]):
                raise InputError("is an animated WebP that is cut off")
            self._width, self._height = _number(content[24:27]) + 1, _number(content[27:30]) + 1
            check_size(self._width, self._height)
        self._parts = [chunk for kind, chunk in _chunks(content[12:]) if kind == b"ANMF"]
        self._durations = [_number(part[12:15]) or _USUAL_DURATION for part in self._parts]
        self.frame_count = sum(map(_showings, self._durations))
        if self._parts:
            self.frame_rate = 1000 * self.frame_count / sum(self._durations)

    def _frames(self) -> Iterator[Frame]:
        clock, start = StreamClock(), time.time_ns()
        canvas = np.zeros((self._height, self._width, 3), np.uint8)
        for part, duration in zip(self._parts, self._durations, strict=True):
            with naming(self.name):
                region = _draw(part, canvas)
            image, showings = canvas.copy(), _showings(duration)
            for showing in range(showings):
                stamp = start + duration * _MILLISECOND * showing // showings
                if moment := clock.moment(stamp, stamp):
                    yield Frame(moment, image)
            start += duration * _MILLISECOND
            if part[15] & _IS_CLEARED:
                region[:] = 0


def _showings(duration: int) -> int:
    """Encoders merge equal frames into one long one, which must not pass for a gap in the video."""
    return max(duration // _USUAL_DURATION, 1)


def _draw(part: memoryview, canvas: Array) -> Array:
    """Returns the region of the canvas that the frame covers."""
    left, top, last_column, last_row = (_number(part[at : at + 3]) for at in (0, 3, 6, 9))
    region = canvas[2 * top :, 2 * left :][: last_row + 1, : last_column + 1]
    pixels = None
    if region.shape[:2] == (last_row + 1, last_column + 1):
        header = _chunk(b"VP8X", bytes([_HAS_ALPHA, 0, 0, 0]) + part[6:12])
        still = _chunk(b"RIFF", b"WEBP" + header + part[_FRAME_HEADER:])
        pixels = cv2.imdecode(np.frombuffer(still, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise InputError("is an animated WebP with a damaged frame")
    if pixels.shape[2] == 3 or pixels[..., 3].min() == 255:
        region[:] = pixels[..., :3]
    else:
        opacity = pixels[..., 3:] / np.float32(255)
        region[:] = np.rint(opacity * pixels[..., :3] + (0 if part[15] & _REPLACES else (1 - opacity) * region))
    return region


def _chunks(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while content:
        size = _number(content[4:8])
        yield bytes(content[:4]), content[8 : 8 + size]
        content = content[8 + size + size % 2 :]


def _chunk(kind: bytes, content: bytes) -> bytes:
    return kind + len(content).to_bytes(4, "little") + content


def _number(field: bytes | memoryview) -> int:
    return int.from_bytes(field, "little")
