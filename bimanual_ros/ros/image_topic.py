"""Frames from a driver's image topic, whatever its type and reliability."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from bimanual_ros.errors import InputError
from bimanual_ros.records.frames import Frame
from bimanual_ros.ros.bearing import info_for_topic
from bimanual_ros.ros.health import STALE_AFTER
from bimanual_ros.ros.links import WAITING_FRAMES
from bimanual_ros.sources.clock import StreamClock, to_stamp
from bimanual_ros.sources.encodings import ImageDecoder, camera_info_topic

_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_COMPLAINT_PERIOD = 10.0  # s between messages about unusable images


class ImageTopic:
    """Like a Camera: the executor only queues messages, and `next_frame` decodes those that are still wanted."""

    def __init__(
        self, node: Node, topic: str, on_info: Callable[[CameraInfo], None], on_stamp: Callable[[int, int], None]
    ) -> None:
        """`on_stamp` gets each frame's stamp and its arrival time."""
        try:
            self.name = node.resolve_topic_name(topic)
        except RuntimeError:
            raise InputError(f"setting image_topic: {topic!r} is not a valid topic name") from None
        self._node, self._on_info, self._on_stamp = node, on_info, on_stamp
        self._clock, self._decoder = StreamClock(), ImageDecoder()
        self._waiting: deque[tuple[Any, int]] = deque(maxlen=WAITING_FRAMES)
        self._arrived = threading.Condition()
        self._subscription: Subscription | None = None
        self._info_subscription: Subscription | None = None
        self._offer: tuple[Any, ReliabilityPolicy] | None = None
        self._publishers = self._publication_number = self._lost = self._unusable = 0
        self._cause = ""
        self._last_frame = 0.0
        self._shape: tuple[int, ...] = ()

    @property
    def dropped(self) -> int:
        return self._lost + self._unusable + self._clock.dropped

    @property
    def problem(self) -> str:
        if time.monotonic() - self._last_frame < STALE_AFTER:
            return ""
        return f"{self.name}: {self._cause or ('sends no images' if self._publishers else 'nothing publishes it')}"

    def next_frame(self, timeout: float) -> Frame | None:
        with self._arrived:
            waiting = self._waiting.popleft() if self._arrived.wait_for(lambda: self._waiting, timeout) else None
        if waiting is None:
            self._follow_publishers()
            return None
        message, arrival = waiting
        try:
            image = self._decoder.decode(message)
        except InputError as error:
            self._unusable += 1
            self._cause = str(error)
            complaint = f"{self.name}: frame dropped: {error}"
            self._node.get_logger().warning(complaint, throttle_duration_sec=_COMPLAINT_PERIOD)
            return None
        stamp = to_stamp(message.header.stamp)
        moment = self._clock.moment(stamp, arrival, message.header.frame_id)
        if moment is None:
            self._cause = self._why_time_stands_still(stamp, arrival)
            return None
        self._on_stamp(moment.stamp, arrival)
        if moment.sequence == 0 or image.shape != self._shape:
            self._ask_for_info()
        self._cause, self._last_frame, self._shape = "", time.monotonic(), image.shape
        return Frame(moment, image)

    def _why_time_stands_still(self, stamp: int, arrival: int) -> str:
        cause = f"its stamps {'do not advance' if stamp else 'are zero'}"
        if not self._node.get_parameter("use_sim_time").value:
            return cause
        clock = "/clock stands still" if arrival else "nothing has come on /clock"
        return f"{cause}, and use_sim_time is set but {clock}"

    def _follow_publishers(self) -> None:
        """Reliable delivery where every publisher offers it, since best effort loses large images."""
        publishers = self._node.get_publishers_info_by_topic(self.name)
        images = [each for each in publishers if each.topic_type in _TYPES]
        self._publishers = len(images)
        if not images:
            self._cause = f"is {publishers[0].topic_type}, not an image" if publishers else ""
            return
        reliable = all(each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in images)
        offer = _TYPES[images[0].topic_type], ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        if offer == self._offer:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._offer = offer
        qos = QoSProfile(depth=WAITING_FRAMES, reliability=offer[1])
        with_info: Callable[..., None] = self._queue  # Jazzy's annotation lacks this form
        self._subscription = self._node.create_subscription(offer[0], self.name, with_info, qos)

    def _queue(self, message: Any, info: dict[str, Any]) -> None:
        number = info["publication_sequence_number"] or 0  # Cyclone DDS gives none
        if self._publishers == 1 and self._publication_number:
            self._lost += max(number - self._publication_number - 1, 0)
        self._publication_number = number
        arrival = self._node.get_clock().now().nanoseconds
        with self._arrived:
            self._lost += len(self._waiting) == WAITING_FRAMES
            self._waiting.append((message, arrival))
            self._arrived.notify()

    def _ask_for_info(self) -> None:
        """One CameraInfo is enough. Receiving one with every frame would cost as much as the images do."""
        if self._info_subscription is None:
            self._info_subscription = self._node.create_subscription(
                CameraInfo, camera_info_topic(self.name), self._take_info, qos_profile_sensor_data
            )

    def _take_info(self, message: CameraInfo) -> None:
        self._on_info(info_for_topic(message, self.name))
        if subscription := self._info_subscription:
            self._info_subscription = None
            self._node.destroy_subscription(subscription)
