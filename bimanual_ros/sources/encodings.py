"""The one decoder of sensor_msgs Image and CompressedImage, for rclpy's messages and rosbags' alike."""

import struct
from typing import Any, NamedTuple

import cv2
import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.geometry import Array
from bimanual_ros.sources.settings import LONGEST_SIDE


class PixelLayout(NamedTuple):
    channels: int
    to_bgr: int | None
    sample_bytes: int = 1


_COLOURS = {
    "bgr": PixelLayout(3, None),
    "rgb": PixelLayout(3, cv2.COLOR_RGB2BGR),
    "bgra": PixelLayout(4, cv2.COLOR_BGRA2BGR),
    "rgba": PixelLayout(4, cv2.COLOR_RGBA2BGR),
    "mono": PixelLayout(1, cv2.COLOR_GRAY2BGR),
    # ROS names a Bayer pattern by its first row, OpenCV by the second row's second and third pixels.
    "bayer_rggb": PixelLayout(1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": PixelLayout(1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": PixelLayout(1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": PixelLayout(1, cv2.COLOR_BayerGB2BGR),
}
_SEMI_PLANAR = {"nv21": PixelLayout(1, cv2.COLOR_YUV2BGR_NV21), "nv12": PixelLayout(1, cv2.COLOR_YUV2BGR_NV12)}
LAYOUTS = {
    **{f"{name}{8 * size}": kind._replace(sample_bytes=size) for name, kind in _COLOURS.items() for size in (1, 2)},
    **dict.fromkeys(("yuv422", "uyvy"), PixelLayout(2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), PixelLayout(2, cv2.COLOR_YUV2BGR_YUY2)),
    **_SEMI_PLANAR,
    "nv24": PixelLayout(1, None),
    "8uc1": _COLOURS["mono"],
    "8uc3": _COLOURS["bgr"],
    "8uc4": _COLOURS["bgra"],
}
_DEPTH_ENCODINGS = ("16uc1", "32fc1")  # REP 118
_SENSOR_BITS = (8, 10, 12, 14, 16)

PNG_START = b"\x89PNG\r\n\x1a\n"
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_VIDEO_STARTS = (b"\0\0\1", b"\0\0\0\1")  # H.264's and H.265's start codes
_USE_STILLS = "use the camera's raw or JPEG topic, or decode this one with image_transport's republish"


class ImageDecoder:
    """Decodes one camera's messages to uint8 BGR. Raises InputError, naming the cause, for one that is unusable."""

    def __init__(self) -> None:
        # No message says how many of 16 bits the sensor fills. Remembering the most seen avoids flicker.
        self._sensor_bits = _SENSOR_BITS[0]

    def decode(self, message: Any) -> Array:
        """The result may share the message's memory, and be read-only."""
        if is_video_packet(message):
            raise InputError(f"the image is H.264 or H.265 video, which is read only from bags; {_USE_STILLS}")
        is_compressed = not hasattr(message, "step") or _holds_jpeg(message)
        pixels, to_bgr = _decompressed(message) if is_compressed else _unpacked(message)
        if pixels.itemsize > 1:
            pixels = self._eight_bit(pixels)
        try:
            return np.ascontiguousarray(pixels) if to_bgr is None else cv2.cvtColor(pixels, to_bgr)
        except cv2.error:
            raise InputError("the image's width or height does not suit its encoding") from None

    def _eight_bit(self, pixels: Array) -> Array:
        pixels = pixels.astype(np.uint16)
        needed = max(int(pixels.max()).bit_length(), self._sensor_bits)
        self._sensor_bits = next(bits for bits in _SENSOR_BITS if bits >= needed)
        return cv2.convertScaleAbs(pixels, alpha=255 / (2**self._sensor_bits - 1))


def camera_info_topic(image_topic: str) -> str:
    """Where image_transport's convention puts it, or the RealSense SDK's recorder."""
    if image_topic.startswith("/device_") and image_topic.endswith("/image/data"):
        return image_topic.removesuffix("/image/data") + "/info/camera_info"
    return image_topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"


def is_video_packet(message: Any) -> bool:
    is_raw = hasattr(message, "step") and message.encoding.lower() in (*LAYOUTS, *_DEPTH_ENCODINGS)
    return not is_raw and bytes(message.data[:4]).startswith(_VIDEO_STARTS) and not _is_depth(_format(message))


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise InputError(f"the image is empty ({width}x{height})")
    if max(width, height) > LONGEST_SIDE:
        raise InputError(f"the image is {width}x{height}; a side may be at most {LONGEST_SIDE} pixels")


def _format(message: Any) -> str:
    return message.format if hasattr(message, "format") else message.encoding


def _holds_jpeg(message: Any) -> bool:
    """usb_cam's raw_mjpeg sends JPEG in an Image that it calls yuv422. Pixels may start as a JPEG does, by chance."""
    return bytes(message.data[:2]) == _JPEG_START and _jpeg_frame_header(bytes(message.data)) is not None


def _is_depth(encoding: str) -> bool:
    return encoding.lower().startswith(_DEPTH_ENCODINGS) or "compresseddepth" in encoding.lower()


def _refuse_depth(encoding: str) -> None:
    if _is_depth(encoding):
        raise InputError(f"{encoding!r} is a depth image; use the camera's colour or infrared topic")


def _unpacked(message: Any) -> tuple[Array, int | None]:
    _refuse_depth(message.encoding)
    encoding, width, rows, step = message.encoding.lower(), message.width, message.height, message.step
    if encoding not in LAYOUTS:
        raise InputError(f"unknown image encoding {message.encoding!r}")
    check_size(width, rows)
    channels, to_bgr, sample_bytes = LAYOUTS[encoding]
    buffer = np.frombuffer(message.data, np.uint8)
    if encoding in _SEMI_PLANAR:
        if 2 * step == 3 * width and buffer.size == step * rows:  # this driver counts the chroma in `step`
            step = width
        rows += rows // 2
    if encoding == "nv24":
        return _nv24_as_bgr(buffer, width, rows, step), None
    check_rows(buffer, encoding, width, width * channels * sample_bytes, rows, step)
    sample = np.dtype(f"{'>' if message.is_bigendian else '<'}u{sample_bytes}")
    strides = (step, channels * sample_bytes, sample_bytes)
    return np.ndarray((rows, width, channels), sample, buffer, strides=strides), to_bgr


def check_rows(buffer: Array, encoding: str, width: int, row_bytes: int, rows: int, step: int) -> None:
    if step < row_bytes:
        raise InputError(f"the image's step is {step} bytes, but {width} pixels of {encoding} take {row_bytes}")
    if buffer.size < (needed := step * (rows - 1) + row_bytes):
        raise InputError(f"the image's buffer is short: {buffer.size} bytes of {needed}")


def _nv24_as_bgr(buffer: Array, width: int, rows: int, step: int) -> Array:
    """A plane of Y, then one of U and V for every pixel, whose rows are twice as long."""
    if step >= 3 * width and buffer.size == step * rows:  # this driver counts the chroma in `step`
        step //= 3
    check_rows(buffer, "nv24", width, width, 3 * rows, step)
    luma = np.ndarray((rows, width), np.uint8, buffer, strides=(step, 1))
    chroma = np.ndarray((rows, width, 2), np.uint8, buffer, offset=step * rows, strides=(2 * step, 2, 1))
    # OpenCV has no NV24, but each pixel taken twice is a YUY2 pair.
    pairs = np.dstack([luma, chroma[..., 0], luma, chroma[..., 1]]).reshape(rows, 2 * width, 2)
    return cv2.cvtColor(pairs, cv2.COLOR_YUV2BGR_YUY2)[:, ::2]


def _decompressed(message: Any) -> tuple[Array, int | None]:
    _refuse_depth(stated := _format(message))
    data = bytes(message.data)
    if not data.startswith((PNG_START, _JPEG_START)):
        raise InputError(f"the compressed image ({stated!r}) is neither JPEG nor PNG; {_USE_STILLS}")
    check_size(*declared_size(data))  # first: a few kilobytes can unpack to gigabytes
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise InputError(f"the compressed image ({stated!r}) is broken")
    # image_transport writes "<the camera's encoding>; <codec> compressed <the encoding it compressed>".
    original, _, stored = stated.lower().partition(";")
    if pixels.ndim == 2:
        return pixels, LAYOUTS[original if original.startswith("bayer") and original in LAYOUTS else "mono8"].to_bgr
    return pixels, cv2.COLOR_RGB2BGR if stored.endswith(("rgb8", "rgb16")) else None


def declared_size(data: bytes) -> tuple[int, int]:
    """Width and height from a PNG's or JPEG's header."""
    if data.startswith(PNG_START):
        if len(data) >= 24:
            return struct.unpack_from(">II", data, 16)
    # libjpeg would paint the missing part of a cut-off picture grey.
    elif (at := _jpeg_frame_header(data)) and data.rfind(_JPEG_END) > at:
        height, width = struct.unpack_from(">HH", data, at + 5)
        return width, height
    raise InputError("the compressed image is broken: it is cut off")


def _jpeg_frame_header(data: bytes) -> int | None:
    """Where it starts, if a chain of segments leads to one."""
    at = len(_JPEG_START)
    while at + 10 <= len(data):
        mark, kind, length, channels = struct.unpack_from(">BBH5xB", data, at)
        if mark != 0xFF:
            break
        if kind in _JPEG_FRAME_MARKERS:
            return at if length == 8 + 3 * channels else None
        at += 1 if kind == 0xFF else 2 + length
    return None
