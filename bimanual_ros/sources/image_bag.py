"""The images of a ROS 1 or ROS 2 bag."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rosbags.interfaces import Connection
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from bimanual_ros.errors import InputError, naming
from bimanual_ros.geometry import Array
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.bag import Bag
from bimanual_ros.sources.bag_depth import BagDepth
from bimanual_ros.sources.calibration import from_camera_info
from bimanual_ros.sources.clock import StreamClock, to_stamp
from bimanual_ros.sources.definitions import OTHER_IMAGE_TYPES, recorded_types
from bimanual_ros.sources.encodings import ImageDecoder, camera_info_topic, is_video_packet
from bimanual_ros.sources.source import Recording
from bimanual_ros.sources.video_packets import ImageTiming, PacketDecoder

_REALSENSE_EXTRA = 4  # bytes that the RealSense SDK's recorder puts after each Image, whose definition omits them

log = logging.getLogger(__name__)


class ImageBag(Recording[Frame]):
    """Times are the images' own stamps; where those are zero, the times at which they were recorded."""

    def __init__(self, bag: Bag, depth: BagDepth | None = None) -> None:
        super().__init__(bag.name)
        self._resources.callback(bag.close)
        self._bag, self.topic, self.frame_count, self.frame_rate = bag, bag.topic, bag.frame_count, bag.frame_rate
        self._depth = depth
        # Standard types come from rosbags' own stores, since many bags embed none.
        self._types = get_typestore(Stores.ROS1_NOETIC if bag.is_ros1 else Stores.ROS2_JAZZY)
        self._causes: Counter[str] = Counter()  # of the frames that were unusable

    def camera_info(self) -> Any | None:
        """The first readable CameraInfo published beside the image topic, as rosbags' message."""
        for connection, _, data in self._bag.messages(camera_info_topic(self.topic)):
            if connection.msgtype == "sensor_msgs/msg/CameraInfo":
                with suppress(SerdeError):
                    return self._message(connection, data)
        return None

    def _message(self, connection: Connection, data: bytes) -> Any:
        kind, types = connection.msgtype, self._types
        if kind in OTHER_IMAGE_TYPES:
            with self._bag.reading():
                types = recorded_types(connection)
        if not self._bag.is_ros1:
            return types.deserialize_cdr(data, kind)
        try:
            return types.deserialize_ros1(data, kind)
        except SerdeError:
            return types.deserialize_ros1(data[:-_REALSENSE_EXTRA], kind)

    def _frames(self) -> Iterator[Frame]:
        clock, causes, usable = StreamClock(), self._causes, False
        calibration = from_camera_info(info, self.topic) if (info := self.camera_info()) else None
        if self._depth:
            self._resources.callback(self._depth.start(self._message))
        for timing, image in self._images():
            if image is None:
                self._drop("its H.264 or H.265 video lacks a key frame, or is damaged; record until one has come")
            elif moment := clock.moment(*timing):
                usable = True
                frame = Frame(moment, image, calibration)
                yield self._depth.attach(frame, timing.recorded) if self._depth else frame
            else:
                self.dropped += 1
        if causes:
            cause = causes.most_common(1)[0][0]
            if not usable:
                raise InputError(f"{self.name}: {self.topic}: {cause}")
            log.warning("%s: dropped %d of %d frames: %s", self.name, causes.total(), self.frame_count, cause)

    def _images(self) -> Iterator[tuple[ImageTiming, Array | None]]:
        decoder = ImageDecoder()
        video: PacketDecoder | None = None
        for connection, recorded, data in self._bag.messages(self.topic):
            try:
                message = self._message(connection, data)
                image = None if is_video_packet(message) else decoder.decode(message)
            except (InputError, SerdeError) as error:
                self._drop(str(error))
                continue
            if image is not None:
                yield _timing(message, recorded), image
                continue
            with naming(self.name):
                video = video or PacketDecoder(self._resources)
                yield from video.add(bytes(message.data), _timing(message, recorded))
        if video:
            with naming(self.name):
                yield from video.finish()

    def _drop(self, cause: str) -> None:
        self.dropped += 1
        self._causes[cause] += 1


def _timing(message: Any, recorded: int) -> ImageTiming:
    if hasattr(message, "header"):
        return ImageTiming(to_stamp(message.header.stamp), recorded, message.header.frame_id)
    return ImageTiming(to_stamp(message.timestamp), recorded, message.frame_id)
