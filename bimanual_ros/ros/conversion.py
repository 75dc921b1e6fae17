"""Records to messages and back. A field's type in the dataclass says how; its name is the same in the .msg file."""

import array
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import SimpleNamespace, UnionType
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Vector3
from sensor_msgs.msg import Image, Joy
from std_msgs.msg import Header

from bimanual_ros import msg
from bimanual_ros.features.kinds import kind_text, read_kind
from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.postures import Pointer
from bimanual_ros.records.spatial import Vector
from bimanual_ros.sources.clock import SECOND, to_stamp
from bimanual_ros.sources.depth import decode_depth
from bimanual_ros.sources.encodings import ImageDecoder

_MATRIX_ROWS = 2  # a message's arrays of fixed length hold the image plane's transforms
_ENCODINGS = {"uint8": "bgr8", "uint16": "16UC1", "float32": "32FC1"}
_TIME = "builtin_interfaces/Time"


class Codec(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def to_time(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def to_header(moment: Moment) -> Header:
    return Header(stamp=to_time(moment.stamp), frame_id=moment.frame_id)


def to_point(point: Vector) -> Point:
    x, y, z = map(float, point)
    return Point(x=x, y=y, z=z)


def to_image(image: Array, moment: Moment) -> Image:
    """Of BGR pixels, or of depth."""
    (height, width), encoding = image.shape[:2], _ENCODINGS[image.dtype.name]
    message = Image(header=to_header(moment), height=height, width=width, encoding=encoding, step=image[0].nbytes)
    message.data.frombytes(np.ascontiguousarray(image).data.cast("B"))  # assigning is thirty times slower
    return message


def to_moment_message(moment: Moment) -> Any:
    return msg.Moment(stream=moment.stream, sequence=moment.sequence, time=float(moment.time), last=moment.last)


def _read_moment(moment: Any, header: Header) -> Moment:
    return Moment(moment.stream, moment.sequence, moment.time, to_stamp(header.stamp), header.frame_id, moment.last)


@cache
def message_type(kind: type) -> Any:
    return Joy if kind is Pointer else getattr(msg, kind.__name__)


def to_message(record: Any) -> Any:
    if isinstance(record, Frame):
        return msg.Frame(
            moment=to_moment_message(record.moment),
            image=to_image(record.image, record.moment),
            calibration=[to_message(record.calibration)] if record.calibration else [],
            depth=[] if record.depth is None else [to_image(record.depth, record.moment)],
            depth_fault=record.depth_fault,
        )
    if isinstance(record, Pointer):
        return Joy(header=to_header(record.moment), axes=[*map(float, record.axes)], buttons=[*record.buttons])
    kind: type = type(record)
    values = {name: codec.write(getattr(record, name)) for name, codec in _codecs(kind).items()}
    if moment := getattr(record, "moment", None):
        values |= {"header": to_header(moment), "moment": to_moment_message(moment)}
        for name in _times(kind):
            values[name] = to_time(moment.stamp + round((values[name] - moment.time) * SECOND))
    return message_type(kind)(**values)


def from_message(kind: type, message: Any) -> Any:
    if kind is Frame:
        return Frame(
            _read_moment(message.moment, message.image.header),
            ImageDecoder().decode(message.image),
            from_message(Calibration, message.calibration[0]) if message.calibration else None,
            decode_depth(message.depth[0]) if message.depth else None,
            message.depth_fault,
        )
    values = {name: codec.read(getattr(message, name)) for name, codec in _codecs(kind).items()}
    if hasattr(message, "moment"):
        moment = values["moment"] = _read_moment(message.moment, message.header)
        for name in _times(kind):
            values[name] = moment.time + (to_stamp(values[name]) - moment.stamp) / SECOND
    return kind(**values)


def type_name(message: Any) -> str:
    return f"{type(message).__module__.partition('.')[0]}/msg/{type(message).__name__}"


def for_rosbags(value: Any) -> Any:
    """For its serializer. rclpy's can leave stray bytes after empty arrays, and rosbags then refuses the message."""
    if hasattr(value, "get_fields_and_field_types"):
        names = value.get_fields_and_field_types()
        return SimpleNamespace(**{name: for_rosbags(getattr(value, name)) for name in names})
    if isinstance(value, list):
        return [for_rosbags(item) for item in value]
    return np.asarray(value) if isinstance(value, array.array) else value


@cache
def _times(kind: type) -> tuple[str, ...]:
    """The fields that are seconds on the moment's clock in the record, and ROS times in the message."""
    return tuple(name for name, held in message_type(kind).get_fields_and_field_types().items() if held == _TIME)


@cache
def _codecs(kind: type) -> dict[str, Codec]:
    hints, blank = get_type_hints(kind), message_type(kind)()
    names = [field.name for field in fields(kind) if field.name != "moment"]
    return {name: _codec(hints[name], getattr(blank, name)) for name in names}


def _codec(hint: Any, blank: Any = None) -> Codec:
    """`blank` is the field of a new message, which shows an array's element type."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint == Array:
        return _array_codec(blank)
    if hint is HandKind:
        return Codec(kind_text, read_kind)
    if hint == Box:
        return Codec(_write_box, lambda box: (box.x0, box.y0, box.x1, box.y1))
    if isinstance(blank, Point):
        return Codec(to_point, lambda point: (point.x, point.y, point.z))
    if isinstance(blank, Vector3):
        return Codec(lambda v: Vector3(x=float(v[0]), y=float(v[1]), z=float(v[2])), lambda v: (v.x, v.y, v.z))
    if isinstance(hint, type) and is_dataclass(hint):
        return Codec(to_message, lambda message: from_message(hint, message))
    if origin is UnionType:  # X | None is a sequence of at most one
        write, read = _codec(arguments[0])
        return Codec(lambda one: [] if one is None else [write(one)], lambda items: read(items[0]) if items else None)
    if origin is tuple:
        write, read = _codec(arguments[0])
        return Codec(lambda items: [write(item) for item in items], lambda items: tuple(map(read, items)))
    plain = str if origin is Literal else hint  # the generated C code aborts on NumPy's scalars
    return Codec(plain, (lambda time: time) if isinstance(blank, Time) else plain)


def _write_box(box: Box) -> Any:
    x0, y0, x1, y1 = map(float, box)
    return msg.Box(x0=x0, y0=y0, x1=x1, y1=y1)


def _array_codec(blank: Any) -> Codec:
    if isinstance(blank, np.ndarray):
        return Codec(lambda matrix: np.array(matrix, blank.dtype).ravel(), lambda flat: flat.reshape(_MATRIX_ROWS, -1))
    code = blank.typecode
    return Codec(
        lambda vector: array.array(code, np.asarray(vector, code).tobytes()), lambda items: np.frombuffer(items, code)
    )
