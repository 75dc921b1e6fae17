"""One graph's gestures, with their age on the listener's clock."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from builtin_interfaces.msg import Duration as DurationMessage
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time

from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.msg import Gesture
from bimanual_ros.sources.stamp_offset import STAMP_OFFSET_TOPIC

REMEMBERED = 100  # events


def topics_around(node: Node) -> list[str]:
    """Where a graph launched in the node's namespace, or in one above it, publishes. The nearest comes first."""
    own = PurePosixPath(node.get_namespace())
    return [str(space / NAMESPACE / "gesture") for space in (own, *own.parents)]


class GestureFeed:
    def __init__(self, node: Node, topic: str, on_gesture: Callable[["GestureFeed", Any], None]) -> None:
        self._node = node
        self._offset = Duration()
        self._has_existed = False
        self.topic = node.resolve_topic_name(topic)
        offset_topic = str(PurePosixPath(self.topic).with_name(STAMP_OFFSET_TOPIC))
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._subscriptions = [
            node.create_subscription(DurationMessage, offset_topic, self._take_offset, latched),
            node.create_subscription(Gesture, topic, lambda gesture: on_gesture(self, gesture), REMEMBERED),
        ]

    def has_existed(self) -> bool:
        """Stays true while the graph restarts, so that no other graph stands in for it."""
        self._has_existed = self._has_existed or self._node.count_publishers(self.topic) > 0
        return self._has_existed

    def age(self, gesture: Any) -> float:
        """Seconds since the image at which it was decided."""
        now = self._node.get_clock().now().nanoseconds
        return (now - Time.from_msg(gesture.header.stamp).nanoseconds - self._offset.nanoseconds) / 1e9

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _take_offset(self, offset: DurationMessage) -> None:
        self._offset = Duration.from_msg(offset)
