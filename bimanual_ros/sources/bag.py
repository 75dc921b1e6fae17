"""The images of a ROS 1 or ROS 2 bag."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags import rosbag1
from rosbags.interfaces import Connection
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from bimanual_ros.errors import InputError
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.bag_files import open_storage, unpacked_message
from bimanual_ros.sources.clock import SECOND, StreamClock
from bimanual_ros.sources.encodings import ImageDecoder, camera_info_topic
from bimanual_ros.sources.source import Recording

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")

log = logging.getLogger(__name__)


class Bag(Recording):
    """Times are the images' own stamps; where those are zero, the times at which they were recorded."""

    def __init__(self, name: str, files: Sequence[Path], topic: str = "") -> None:
        super().__init__(name)
        with self._reading():
            self._readers = [open_storage(path, self._resources) for path in files]
            self._connections = [connection for reader in self._readers for connection in reader.connections]
            self.topic = _image_topic(self._connections, topic)
        # Types come from rosbags' own stores, since many bags embed none.
        if isinstance(self._readers[0], rosbag1.Reader):
            self._deserialize = get_typestore(Stores.ROS1_NOETIC).deserialize_ros1
        else:
            self._deserialize = get_typestore(Stores.ROS2_JAZZY).deserialize_cdr
        self.frame_count = sum(each.msgcount for each in self._connections if each.topic == self.topic)
        if self.frame_count > 1 and (duration := sum(reader.duration for reader in self._readers)) > 1:
            self.frame_rate = (self.frame_count - 1) * SECOND / duration

    def camera_info(self) -> Any | None:
        """The first CameraInfo published beside the image topic, as rosbags' message."""
        for data, kind, _ in self._messages(camera_info_topic(self.topic)):
            with self._reading():
                return self._deserialize(data, kind)
        return None

    def _frames(self) -> Iterator[Frame]:
        clock, decoder = StreamClock(), ImageDecoder()
        causes: Counter[str] = Counter()
        for data, kind, recorded in self._messages(self.topic):
            try:
                message: Any = self._deserialize(data, kind)
                image = decoder.decode(message)
            except (InputError, SerdeError) as error:
                self.dropped += 1
                causes[str(error)] += 1
                continue
            header = message.header
            if moment := clock.moment(header.stamp.sec * SECOND + header.stamp.nanosec, recorded, header.frame_id):
                yield Frame(moment, image)
            else:
                self.dropped += 1
        if causes:
            cause = causes.most_common(1)[0][0]
            if causes.total() == self.frame_count:
                raise InputError(f"{self.name}: {self.topic}: {cause}")
            log.warning("%s: dropped %d of %d frames: %s", self.name, causes.total(), self.frame_count, cause)

    def _messages(self, topic: str) -> Iterator[tuple[bytes, str, int]]:
        with self._reading():
            for reader in self._readers:
                if connections := [each for each in reader.connections if each.topic == topic]:
                    for connection, recorded, data in reader.messages(connections):
                        yield unpacked_message(data), connection.msgtype, recorded

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a damaged file fails in rosbags, SQLite, zstd, lz4 or struct, each in its own way
            self.close()
            cause = error if isinstance(error, InputError) else f"the bag is damaged ({error})"
            raise InputError(f"{self.name}: {cause}") from None


def _image_topic(connections: Sequence[Connection], wanted: str) -> str:
    images = sorted({each.topic for each in connections if each.msgtype in IMAGE_TYPES and each.msgcount})
    matching = [topic for topic in images if not wanted or topic.lstrip("/") == wanted.lstrip("/")]
    if len(matching) == 1:
        return matching[0]
    if matching:
        raise InputError(f"has several image topics; choose one with --topic or bag_topic: {', '.join(images)}")
    listing = ", ".join(sorted({f"{each.topic} ({each.msgtype})" for each in connections})) or "none"
    raise InputError(f"has no images{f' on {wanted}' if wanted else ''}; its topics are: {listing}")
