"""H.264 and H.265 that a bag holds as one message a frame. OpenCV decodes only files, so they go through one."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from typing import NamedTuple

import cv2

from bimanual_ros.errors import naming
from bimanual_ros.geometry import Array
from bimanual_ros.sources.clock import SECOND
from bimanual_ros.sources.encodings import check_size
from bimanual_ros.sources.plain_names import plain_name, scratch_folder

_LONGEST_REORDERING = SECOND // 2  # a longer step back is a jump in time
_UNIT = re.compile(b"\0\0\1(.)", re.DOTALL)  # a start code, and the first byte of a NAL unit


class ImageTiming(NamedTuple):
    stamp: int
    recorded: int
    frame_id: str


class _Codec(NamedTuple):
    """Its NAL unit types, from table 7-1 of each standard."""

    suffix: str
    type_shift: int
    type_mask: int
    parameters: tuple[bytes, ...]  # the units that start a stream; the other codec has none like them
    pictures: range
    key_pictures: range

    def starts_in(self, units: list[bytes]) -> bool:
        return any(unit in self.parameters for unit in units)

    def types(self, units: list[bytes]) -> set[int]:
        return {(unit[0] & self.type_mask) >> self.type_shift for unit in units}


_CODECS = (
    _Codec("h264", 0, 0x1F, parameters=(b"\x27", b"\x47", b"\x67"), pictures=range(1, 6), key_pictures=range(5, 6)),
    _Codec("hevc", 1, 0x7E, parameters=(b"\x40",), pictures=range(32), key_pictures=range(19, 21)),
)


class PacketDecoder:
    """Decodes from one key frame to the next, so that a lost frame or a change of size upsets nothing after it."""

    def __init__(self, resources: ExitStack) -> None:
        self._codec: _Codec | None = None
        self._timings: list[ImageTiming] = []
        self._path = scratch_folder(resources) / "packets"
        self._file = resources.enter_context(self._path.open("wb"))

    def add(self, packet: bytes, timing: ImageTiming) -> Iterator[tuple[ImageTiming, Array | None]]:
        """Earlier packets' timings, each with its picture, or with None if that cannot be decoded."""
        units = _UNIT.findall(packet)
        self._codec = self._codec or next((each for each in _CODECS if each.starts_in(units)), None)
        if not self._codec:  # the recording began between two key frames
            yield timing, None
            return
        types = self._codec.types(units)
        if self._codec.starts_in(units) and not types.isdisjoint(self._codec.key_pictures):
            yield from self.finish()
        with naming(self._path):
            self._file.write(packet)
            self._file.flush()
        if not types.isdisjoint(self._codec.pictures):
            self._timings.append(timing)

    def finish(self) -> Iterator[tuple[ImageTiming, Array | None]]:
        if not (self._codec and self._timings):
            return
        with ExitStack() as resources:
            named = self._path.with_suffix(f".{self._codec.suffix}")  # FFmpeg cannot tell a short stream's kind
            named.symlink_to(self._path)
            resources.callback(named.unlink, missing_ok=True)
            capture = cv2.VideoCapture(plain_name(named, resources), cv2.CAP_FFMPEG)
            resources.callback(capture.release)
            for timing in _in_order_of_showing(self._timings):
                if (image := capture.read()[1]) is not None:
                    check_size(image.shape[1], image.shape[0])
                yield timing, image
        self._timings = []
        self._file.seek(0)
        self._file.truncate()


def _in_order_of_showing(timings: list[ImageTiming]) -> list[ImageTiming]:
    """A B-frame is sent after the later frame that it refers to, and the decoder puts it back."""
    jumps = any(earlier.stamp - later.stamp > _LONGEST_REORDERING for earlier, later in pairwise(timings))
    return timings if jumps else sorted(timings)
