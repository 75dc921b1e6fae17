"""A subscription to a driver's images that takes on their type and reliability."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

from bimanual_ros.errors import InputError
from bimanual_ros.ros.links import WAITING_FRAMES

_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_GIVES_INFO = hasattr(Subscription, "CallbackType")  # Humble's rclpy passes the message alone


class ImageSubscription:
    def __init__(self, node: Node, setting: str, topic: str, callback: Callable[..., None]) -> None:
        """`callback` gets each message and its info, which may be empty."""
        try:
            self.name = node.resolve_topic_name(topic)
        except RuntimeError:
            raise InputError(f"setting {setting}: {topic!r} is not a valid topic name") from None
        self._node = node
        self._callback = callback if _GIVES_INFO else lambda message: callback(message, {})
        self._subscription: Subscription | None = None
        self._offer: tuple[Any, ReliabilityPolicy] | None = None
        self.publishers = 0
        self.silence = "nothing publishes it"  # why nothing comes, should that be so

    def follow_publishers(self) -> None:
        """Reliable delivery where every publisher offers it, since best effort loses large images."""
        publishers = self._node.get_publishers_info_by_topic(self.name)
        images = [each for each in publishers if each.topic_type in _TYPES]
        self.publishers = len(images)
        if not images:
            self.silence = f"is {publishers[0].topic_type}, not an image" if publishers else "nothing publishes it"
            return
        self.silence = "sends no images"
        reliable = all(each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in images)
        offer = _TYPES[images[0].topic_type], ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        if offer == self._offer:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._offer = offer
        qos = QoSProfile(depth=WAITING_FRAMES, reliability=offer[1])
        self._subscription = self._node.create_subscription(offer[0], self.name, self._callback, qos)
