"""The images of a ROS 1 or ROS 2 bag."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from bimanual_ros.errors import InputError
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.bag import Bag
from bimanual_ros.sources.clock import StreamClock, to_stamp
from bimanual_ros.sources.encodings import ImageDecoder, camera_info_topic
from bimanual_ros.sources.source import Recording

log = logging.getLogger(__name__)


class ImageBag(Recording[Frame]):
    """Times are the images' own stamps; where those are zero, the times at which they were recorded."""

    def __init__(self, bag: Bag) -> None:
        super().__init__(bag.name)
        self._resources.callback(bag.close)
        self._bag, self.topic, self.frame_count, self.frame_rate = bag, bag.topic, bag.frame_count, bag.frame_rate
        # Types come from rosbags' own stores, since many bags embed none.
        if bag.is_ros1:
            self._deserialize = get_typestore(Stores.ROS1_NOETIC).deserialize_ros1
        else:
            self._deserialize = get_typestore(Stores.ROS2_JAZZY).deserialize_cdr

    def camera_info(self) -> Any | None:
        """The first CameraInfo published beside the image topic, as rosbags' message."""
        for connection, _, data in self._bag.messages(camera_info_topic(self.topic)):
            with self._bag.reading():
                return self._deserialize(data, connection.msgtype)
        return None

    def _frames(self) -> Iterator[Frame]:
        clock, decoder = StreamClock(), ImageDecoder()
        causes: Counter[str] = Counter()
        for connection, recorded, data in self._bag.messages(self.topic):
            try:
                message: Any = self._deserialize(data, connection.msgtype)
                image = decoder.decode(message)
            except (InputError, SerdeError) as error:
                self.dropped += 1
                causes[str(error)] += 1
                continue
            if moment := clock.moment(to_stamp(message.header.stamp), recorded, message.header.frame_id):
                yield Frame(moment, image)
            else:
                self.dropped += 1
        if causes:
            cause = causes.most_common(1)[0][0]
            if causes.total() == self.frame_count:
                raise InputError(f"{self.name}: {self.topic}: {cause}")
            log.warning("%s: dropped %d of %d frames: %s", self.name, causes.total(), self.frame_count, cause)
