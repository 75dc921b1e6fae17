"""Frames from a driver's image topic, whatever its type and reliability."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo

from bimanual_ros.errors import InputError
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.frames import Frame
from bimanual_ros.ros.health import STALE_AFTER
from bimanual_ros.ros.image_subscription import ImageSubscription
from bimanual_ros.ros.links import WAITING_FRAMES
from bimanual_ros.sources.calibration import from_camera_info
from bimanual_ros.sources.clock import StreamClock, to_stamp
from bimanual_ros.sources.encodings import ImageDecoder, camera_info_topic

_COMPLAINT_PERIOD = 10.0  # s between messages about unusable images


class ImageTopic:
    """Like a Camera: the executor only queues messages, and `next_frame` decodes those that are still wanted."""

    def __init__(self, node: Node, topic: str, on_stamp: Callable[[int, int], None]) -> None:
        """`on_stamp` gets each frame's stamp and its arrival time."""
        self._subscription = ImageSubscription(node, "image_topic", topic, self._queue)
        self.name = self._subscription.name
        self._node, self._on_stamp = node, on_stamp
        self._calibration: Calibration | None = None
        self._clock, self._decoder = StreamClock(), ImageDecoder()
        self._waiting: deque[tuple[Any, int]] = deque(maxlen=WAITING_FRAMES)
        self._arrived = threading.Condition()
        self._info_subscription: Subscription | None = None
        self._publication_number = self._lost = self._unusable = 0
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
        return f"{self.name}: {self._cause or self._subscription.silence}"

    def next_frame(self, timeout: float) -> Frame | None:
        with self._arrived:
            waiting = self._waiting.popleft() if self._arrived.wait_for(lambda: self._waiting, timeout) else None
        if waiting is None:
            self._subscription.follow_publishers()
            if not self._subscription.publishers:
                self._cause = ""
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
        return Frame(moment, image, self._calibration)

    def _why_time_stands_still(self, stamp: int, arrival: int) -> str:
        cause = f"its stamps {'do not advance' if stamp else 'are zero'}"
        if not self._node.get_parameter("use_sim_time").value:
            return cause
        clock = "/clock stands still" if arrival else "nothing has come on /clock"
        return f"{cause}, and use_sim_time is set but {clock}"

    def _queue(self, message: Any, info: dict[str, Any]) -> None:
        number = info.get("publication_sequence_number") or 0  # Humble and Cyclone DDS give none
        if self._subscription.publishers == 1 and self._publication_number:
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
        self._calibration = from_camera_info(message, self.name)
        if subscription := self._info_subscription:
            self._info_subscription = None
            self._node.destroy_subscription(subscription)
