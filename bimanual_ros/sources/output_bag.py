"""An MCAP bag of our own messages, with their definitions embedded, so that it reads without this package."""

from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from bimanual_ros.errors import InputError, check_utf8, naming
from bimanual_ros.sources.clock import to_stamp
from bimanual_ros.sources.definitions import current_types

_JAZZY_FORMAT: Final = 9


class OutputBag:
    """The folder appears with the first message, so that a run which fails to start can be started again."""

    def __init__(self, path: Path) -> None:
        with naming(path):
            if path.exists():
                raise InputError("exists already; name a new folder to record to")
            check_utf8(path.name, "a new bag's name")  # metadata.yaml holds it
        self._path = path
        self._writer = Writer(path, version=_JAZZY_FORMAT, storage_plugin=StoragePlugin.MCAP)
        self._connections: dict[str, Connection] = {}
        self._latest: dict[str, tuple[int, int]] = {}  # by topic: the last message's stamp, and its time in the bag

    def write(self, topic: str, kind: str, message: Any) -> None:
        """`message` has the fields of the type `kind` as attributes, with NumPy arrays for arrays of numbers."""
        data = current_types().serialize_cdr(message, kind)
        with naming(self._path):
            if not self._connections:
                self._writer.open()
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(topic, kind, typestore=current_types())
            self._writer.write(self._connections[topic], self._time(topic, to_stamp(message.header.stamp)), data)

    def close(self) -> None:
        if self._connections:
            with naming(self._path):
                self._writer.close()

    def _time(self, topic: str, stamp: int) -> int:
        """Readers sort messages by this time, so it goes on where the stamps jump back."""
        last_stamp, last_time = self._latest.get(topic, (stamp, stamp))
        time = last_time + (stamp - last_stamp if stamp >= last_stamp else 1)
        self._latest[topic] = stamp, time
        return time
