"""An MCAP bag of the graph's outputs, with their definitions embedded, so that it reads without this package."""

import array
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Final

import numpy as np
from ament_index_python import get_package_share_path
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from bimanual_ros.errors import InputError, naming
from bimanual_ros.ros.conversion import to_stamp

_JAZZY_FORMAT: Final = 9


class OutputBag:
    """The folder appears with the first message, so that a replay which fails to start can be started again."""

    def __init__(self, path: Path) -> None:
        if path.exists():
            raise InputError(f"{path}: exists already; name a new folder to record to")
        self._path = path
        self._writer = Writer(path, version=_JAZZY_FORMAT, storage_plugin=StoragePlugin.MCAP)
        self._connections: dict[str, Connection] = {}
        self._types = get_typestore(Stores.ROS2_JAZZY)
        definitions: dict[str, Any] = {}
        for file in (get_package_share_path("bimanual_ros") / "msg").glob("*.msg"):
            definitions |= get_types_from_msg(file.read_text(), f"bimanual_ros/msg/{file.stem}")
        self._types.register(definitions)

    def write(self, topic: str, message: Any) -> None:
        kind = f"{type(message).__module__.partition('.')[0]}/msg/{type(message).__name__}"
        # Not rclpy's serializer: it leaves stray bytes after empty arrays, and rosbags then refuses the message.
        data = self._types.serialize_cdr(_for_rosbags(message), kind)
        with naming(self._path):
            if not self._connections:
                self._writer.open()
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(topic, kind, typestore=self._types)
            self._writer.write(self._connections[topic], to_stamp(message.header.stamp), data)

    def close(self) -> None:
        if self._connections:
            with naming(self._path):
                self._writer.close()


def _for_rosbags(value: Any) -> Any:
    if hasattr(value, "get_fields_and_field_types"):
        return SimpleNamespace(
            **{name: _for_rosbags(getattr(value, name)) for name in value.get_fields_and_field_types()}
        )
    if isinstance(value, list):
        return [_for_rosbags(item) for item in value]
    return np.asarray(value) if isinstance(value, array.array) else value
