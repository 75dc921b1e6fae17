"""How an MP4 or QuickTime file says that its picture is to be turned or mirrored.

OpenCV cannot be left to do it: 4.6 turns the wrong way, and it takes a mirror for a turn.
"""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np

from bimanual_ros.geometry import Array

ByteRange = tuple[int, int]  # where a box's content starts and ends in the file

# Bytes before the matrix in version 0 of each header (ISO/IEC 14496-12). Version 1 has three longer times.
_BEFORE_MATRIX = {b"mvhd": 36, b"tkhd": 40}
_LONGER_TIMES = 12


class DisplayTransform(NamedTuple):
    transposed: bool
    flips_x: bool
    flips_y: bool

    def shown(self, stored: Array) -> Array:
        image = cv2.transpose(stored) if self.transposed else stored
        if self.flips_x or self.flips_y:
            return cv2.flip(image, -1 if self.flips_x and self.flips_y else int(self.flips_x))
        return image


def stated_orientation(path: Path) -> DisplayTransform | None:
    """Of the first video track; None for another kind of file."""
    with path.open("rb") as file:
        try:
            for movie in _boxes(file, (0, file.seek(0, os.SEEK_END)), b"moov"):
                for track in _boxes(file, movie, b"trak"):
                    if _is_video(file, track):
                        (a, b), (c, d) = _matrix(file, track, b"tkhd") @ _matrix(file, movie, b"mvhd")
                        # The stored pixel (x, y) is shown at (ax + cy, bx + dy).
                        return (
                            DisplayTransform(True, c < 0, b < 0)
                            if abs(b) > abs(a)
                            else DisplayTransform(False, a < 0, d < 0)
                        )
        except (struct.error, ValueError):
            pass  # FFmpeg may still play a file whose headers are damaged
    return None


def _boxes(file: BinaryIO, within: ByteRange, wanted: bytes) -> Iterator[ByteRange]:
    at, end = within
    while at < end:
        size, kind = _read(file, at, ">I4s")
        if size == 1:
            (size,) = _read(file, at + 8, ">Q")
        if not kind.isalnum() and at == 0:
            return  # not made of boxes
        following = min(at + size, end) if size else end
        if kind == wanted:
            yield file.tell(), following
        at = following


def _is_video(file: BinaryIO, track: ByteRange) -> bool:
    handlers = (handler for media in _boxes(file, track, b"mdia") for handler in _boxes(file, media, b"hdlr"))
    return any(_read(file, start, "8x4s") == (b"vide",) for start, _ in handlers)


def _matrix(file: BinaryIO, parent: ByteRange, header: bytes) -> Array:
    for start, _ in _boxes(file, parent, header):
        (version,) = _read(file, start, "B")
        matrix = _read(file, start + _BEFORE_MATRIX[header] + _LONGER_TIMES * version, ">9i")
        return np.array(matrix, float).reshape(3, 3)[:2, :2]
    return np.eye(2)


def _read(file: BinaryIO, at: int, layout: str) -> tuple:
    file.seek(at)
    return struct.unpack(layout, file.read(struct.calcsize(layout)))
