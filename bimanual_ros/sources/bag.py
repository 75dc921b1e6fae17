"""A ROS 1 or ROS 2 bag's messages, and which of its topics is the source."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rosbags import rosbag1
from rosbags.interfaces import Connection

from bimanual_ros.errors import InputError, printable
from bimanual_ros.sources.bag_files import open_storage, unpacked_message
from bimanual_ros.sources.clock import SECOND
from bimanual_ros.sources.definitions import HANDS_TYPE, OTHER_IMAGE_TYPES
from bimanual_ros.sources.source import NOMINAL_RATE

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_REALSENSE_COLOUR = "/Color_0/image/data"  # the SDK's recorder keeps depth and infrared as images beside it


class Bag:
    def __init__(self, name: str, files: Sequence[Path], topic: str = "", depth_topic: str = "") -> None:
        self.name = name
        self._resources = ExitStack()
        with self.reading():
            self._readers = [open_storage(path, self._resources) for path in files]
            connections = [connection for reader in self._readers for connection in reader.connections]
            candidates = [each for each in connections if each.topic.lstrip("/") != depth_topic.lstrip("/")]
            self.topic = _source_topic(candidates, topic)
        chosen = [each for each in connections if each.topic == self.topic]
        self.is_ros1 = isinstance(self._readers[0], rosbag1.Reader)
        self.holds_tracks = chosen[0].msgtype == HANDS_TYPE
        self.frame_count = sum(each.msgcount for each in chosen)
        duration = sum(reader.duration for reader in self._readers)
        is_timed = self.frame_count > 1 and duration > 1
        self.frame_rate = (self.frame_count - 1) * SECOND / duration if is_timed else NOMINAL_RATE

    def messages(self, topic: str) -> Iterator[tuple[Connection, int, bytes]]:
        """Each with the time at which it was recorded, in ns."""
        with self.reading():
            for reader in self._readers:
                if connections := [each for each in reader.connections if each.topic == topic]:
                    for connection, recorded, data in reader.messages(connections):
                        yield connection, recorded, unpacked_message(data)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Whatever goes wrong inside closes the bag, and becomes one line that names it."""
        try:
            yield
        except Exception as error:  # a damaged file fails in rosbags, SQLite, zstd, lz4 or struct, each in its own way
            self.close()
            cause = error if isinstance(error, InputError) else f"the bag is damaged ({error})"
            raise InputError(f"{self.name}: {str(cause).removeprefix(f'{printable(self.name)}: ')}") from None

    def close(self) -> None:
        self._resources.close()


def _source_topic(connections: Sequence[Connection], wanted: str) -> str:
    """Images come before hands, except for the graph's own annotated ones."""
    images = {each.topic for each in connections if each.msgtype in IMAGE_TYPES and each.msgcount}
    hands = {each.topic for each in connections if each.msgtype == HANDS_TYPE and each.msgcount}
    others = {each.topic for each in connections if each.msgtype in OTHER_IMAGE_TYPES and each.msgcount}
    if wanted:
        matching = {topic for topic in images | others | hands if topic.lstrip("/") == wanted.lstrip("/")}
    else:
        matching = images - {f"{topic.rpartition('/')[0]}/debug_image" for topic in hands} or hands or others
        matching = {topic for topic in matching if topic.endswith(_REALSENSE_COLOUR)} or matching
    if len(matching) == 1:
        return matching.pop()
    if matching:
        kind, listing = "image" if matching <= images | others else "hands", ", ".join(sorted(matching))
        raise InputError(f"has several {kind} topics; choose one with --topic or bag_topic: {listing}")
    listing = ", ".join(sorted({f"{each.topic} ({each.msgtype})" for each in connections})) or "none"
    raise InputError(f"has no images or hands{f' on {wanted}' if wanted else ''}; its topics are: {listing}")
