"""Depth from a driver's topic."""

import time
from typing import Any

from rclpy.node import Node

from bimanual_ros.records.frames import Frame
from bimanual_ros.ros.image_subscription import ImageSubscription
from bimanual_ros.sources.depth import DepthBuffer

LOOK_PERIOD = 0.5  # s between looks for a driver, while the depth is unusable
COMPLAIN_AFTER = 3.0  # s of frames; finding a driver takes less
_COMPLAINT_PERIOD = 60.0  # s


class DepthTopic:
    """A frame takes the nearest depth that has come, so a slow or dead topic delays no gesture."""

    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._subscription = ImageSubscription(node, "depth_topic", topic, self._keep)
        self._buffer = DepthBuffer(self._subscription.name)
        self._looked = 0.0
        self.fault = ""  # of the last frame

    @property
    def warning(self) -> str:
        return self.fault and f"going on without depth: {self.fault}"

    def attach(self, frame: Frame) -> Frame:
        frame = self._buffer.attach(frame)
        self.fault = frame.depth_fault
        if self.fault and frame.moment.time > COMPLAIN_AFTER:
            self._node.get_logger().warning(self.warning, throttle_duration_sec=_COMPLAINT_PERIOD)
        return frame

    def watch(self) -> None:
        if (self.fault or not self._subscription.publishers) and time.monotonic() - self._looked > LOOK_PERIOD:
            self._looked = time.monotonic()
            self._subscription.follow_publishers()
            self._buffer.silence = self._subscription.silence

    def _keep(self, message: Any, _info: dict[str, Any]) -> None:
        self._buffer.add(message, self._node.get_clock().now().nanoseconds)
