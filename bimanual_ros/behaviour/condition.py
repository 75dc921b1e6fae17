"""A py_trees condition on /bimanual/gesture. The callback stores; the tick decides."""

import threading
from collections import deque
from collections.abc import Iterable
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from rclpy.node import Node
from rclpy.time import Time

from bimanual_ros.msg import Gesture

_REMEMBERED = 100  # events


class GestureMade(Behaviour):
    """SUCCESS once for each event of the given labels, if it is at most `max_age` seconds old; otherwise FAILURE.

    The age counts from the image at which the gesture was decided, on the node's clock, so the camera's
    host must keep the same time. After SUCCESS, `gesture` is the event, with its bearing.
    """

    def __init__(
        self, name: str, labels: str | Iterable[str], *, max_age: float = 1.0, topic: str = "/bimanual/gesture"
    ) -> None:
        super().__init__(name)
        self.gesture: Any = None
        self._labels = {labels} if isinstance(labels, str) else set(labels)
        self._max_age, self._topic = max_age, topic
        self._waiting: deque[Any] = deque(maxlen=_REMEMBERED)
        self._seen: deque[str] = deque(maxlen=_REMEMBERED)
        self._lock = threading.Lock()

    def setup(self, **kwargs: Any) -> None:
        """Takes `node`, as py_trees_ros passes it."""
        self._node: Node = kwargs["node"]
        self._subscription = self._node.create_subscription(Gesture, self._topic, self._store, _REMEMBERED)

    def update(self) -> Status:
        now = self._node.get_clock().now().nanoseconds
        self.feedback_message = "no gesture"
        with self._lock:
            while self._waiting:
                gesture = self._waiting.popleft()
                age = (now - Time.from_msg(gesture.header.stamp).nanoseconds) / 1e9
                self.feedback_message = f"{gesture.label}, {age:.2f} s old"
                if abs(age) <= self._max_age:  # one from the future is from before a jump back in time
                    self.gesture = gesture
                    return Status.SUCCESS
                self._node.get_logger().info(f"{self.name} ignores {self.feedback_message}")
        return Status.FAILURE

    def shutdown(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _store(self, gesture: Any) -> None:
        with self._lock:
            if gesture.label in self._labels and gesture.event_id not in self._seen:
                self._seen.append(gesture.event_id)
                self._waiting.append(gesture)
