"""Depth images (REP 118): decoding them, and pairing each frame with the one that was taken with it."""

import struct
from collections import deque
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.geometry import Array
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.clock import SECOND, to_stamp
from bimanual_ros.sources.encodings import check_rows, check_size, declared_size

LONGEST_SKEW = SECOND // 10  # ns between an image and its depth; a walking person's face has moved by its own width
KEPT = 32  # depth images; a third of a second at the 90 Hz of the quickest cameras

_SAMPLES = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
_TRANSPORT_HEADER = struct.Struct("<iff")  # of compressed_depth_image_transport: a format, and the quantisation


class DepthBuffer:
    """The latest messages of a depth topic. `add` and `attach` may be called from different threads."""

    def __init__(self, topic: str) -> None:
        self.topic = topic
        self.silence = "has sent no image"  # the cause, for as long as that is so
        self._recent: deque[tuple[int, Any]] = deque(maxlen=KEPT)

    def add(self, message: Any, arrival: int) -> None:
        self._recent.append((to_stamp(message.header.stamp) or arrival, message))

    def attach(self, frame: Frame) -> Frame:
        """The frame with its depth, or with the reason why it has none. It never waits."""
        try:
            return replace(frame, depth=decode_depth(self._taken_with(frame)))
        except InputError as error:
            return replace(frame, depth_fault=f"{self.topic}: {error}")

    def _taken_with(self, frame: Frame) -> Any:
        moment = frame.moment
        if not (recent := self._recent.copy()):
            raise InputError(self.silence)
        stamp, message = min(recent, key=lambda each: abs(each[0] - moment.stamp))
        if abs(skew := stamp - moment.stamp) > LONGEST_SKEW:
            raise InputError(f"its nearest image is {abs(skew) / SECOND:.1f} s {'newer' if skew > 0 else 'older'}")
        own, wanted = message.header.frame_id.lstrip("/"), moment.frame_id.lstrip("/")
        if own and wanted and own != wanted:
            raise InputError(f"is in the frame {own}, so not aligned to the images' {wanted}")
        return message


def decode_depth(message: Any) -> Array:
    """uint16 millimetres or float32 metres. The result may share the message's memory."""
    if hasattr(message, "format"):
        return _decompressed(message)
    if (sample := _SAMPLES.get(message.encoding.lower())) is None:
        raise InputError(f"{message.encoding!r} is no depth encoding; it must be 16UC1 (mm) or 32FC1 (m)")
    stored, width, height = np.dtype(f"{'>' if message.is_bigendian else '<'}{sample}"), message.width, message.height
    check_size(width, height)
    buffer = np.frombuffer(message.data, np.uint8)
    check_rows(buffer, message.encoding, width, width * stored.itemsize, height, message.step)
    pixels: Array = np.ndarray((height, width), stored, buffer, strides=(message.step, stored.itemsize))
    return pixels.astype(sample, copy=False)


def checked_depth(depth: Any) -> Array:
    """A caller's own array, as `decode_depth` gives it."""
    pixels = np.asarray(depth)
    if pixels.ndim != 2 or not pixels.size or not (pixels.dtype == np.uint16 or pixels.dtype.kind == "f"):
        wanted = "height x width of uint16 millimetres or float metres"
        raise InputError(f"depth must be {wanted}, not {pixels.shape} of {pixels.dtype}")
    return pixels if pixels.dtype == np.uint16 else pixels.astype(np.float32, copy=False)


def _decompressed(message: Any) -> Array:
    data, form, quantisation = bytes(message.data), message.format.lower(), None
    if "rvl" in form:
        raise InputError("is compressed with RVL; set the transport's format to png")
    if "compresseddepth" in form and len(data) > _TRANSPORT_HEADER.size:
        quantisation, data = _TRANSPORT_HEADER.unpack_from(data)[1:], data[_TRANSPORT_HEADER.size :]
    check_size(*declared_size(data))
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.ndim != 2 or pixels.dtype != np.uint16:
        raise InputError(f"its image ({message.format!r}) is broken, or not of one 16-bit channel")
    if quantisation and form.startswith("32fc1"):  # stored as inverse depth, with 0 for a hole
        scale, offset = quantisation
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(pixels, scale / (pixels.astype(np.float32) - offset), 0).astype(np.float32)
    return pixels
