"""Our message types for rosbags, which needs no ROS. They are read from the .msg files that colcon builds from."""

from functools import cache
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

HANDS_TYPE = "bimanual_ros/msg/HandTracks"
_FOXGLOVE_FIELDS = "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"
OTHER_IMAGE_TYPES = {  # with their fields, for bags that embed none
    "foxglove_msgs/msg/CompressedVideo": _FOXGLOVE_FIELDS,
    "foxglove_msgs/msg/CompressedImage": _FOXGLOVE_FIELDS,
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": (
        "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\n"
        "uint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data"
    ),
}
_PACKAGE = Path(__file__).parents[1]


@cache
def current_types() -> Typestore:
    installed = _PACKAGE / "definitions"  # pip and colcon both copy msg/ there
    definitions: dict[str, Any] = {}
    for file in (installed if installed.is_dir() else _PACKAGE.parent / "msg").glob("*.msg"):
        definitions |= get_types_from_msg(file.read_text(encoding="utf-8"), f"bimanual_ros/msg/{file.stem}")
    for name, fields in OTHER_IMAGE_TYPES.items():
        definitions |= get_types_from_msg(fields, name)
    types = get_typestore(Stores.ROS2_JAZZY)
    types.register(definitions)
    return types


def recorded_types(connection: Connection) -> Typestore:
    """Those that the bag embeds, since another release's messages have other fields."""
    if connection.msgdef.format != MessageDefinitionFormat.MSG or not connection.msgdef.data:
        return current_types()
    return _embedded_types(connection.msgdef.data, connection.msgtype)


@cache
def _embedded_types(text: str, name: str) -> Typestore:
    types = get_typestore(Stores.EMPTY)
    types.register(get_types_from_msg(text, name))
    return types
