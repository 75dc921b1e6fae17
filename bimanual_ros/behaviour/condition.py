"""A py_trees condition on a graph's gestures. The callback stores; the tick decides."""

import threading
from collections import deque
from collections.abc import Iterable
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from rclpy.node import Node
from rclpy.time import Time

from bimanual_ros.behaviour.feed import REMEMBERED, GestureFeed, topics_around


class GestureMade(Behaviour):
    """SUCCESS once for each event of the given labels, if it is at most `max_age` seconds old; otherwise FAILURE.

    The age counts from the image at which the gesture was decided, less the steady offset that the camera node
    finds in a driver's stamps. After SUCCESS, `gesture` is the event, with its bearing.

    With no `topic`, it listens to the graph in its node's namespace, or else in the nearest one above.
    Each of its events makes the conditions in `cancels` forget the gestures that were made before.
    """

    def __init__(
        self,
        name: str,
        labels: str | Iterable[str],
        *,
        max_age: float = 1.0,
        topic: str | None = None,
        cancels: Iterable["GestureMade"] = (),
    ) -> None:
        super().__init__(name)
        self.gesture: Any = None
        self._labels = {labels} if isinstance(labels, str) else set(labels)
        self._max_age, self._topic, self._cancels = max_age, topic, list(cancels)
        self._feeds: list[GestureFeed] = []
        self._waiting: deque[tuple[GestureFeed, Any]] = deque(maxlen=REMEMBERED)
        self._seen: deque[str] = deque(maxlen=REMEMBERED)
        self._cancellation: Any = None
        self._lock = threading.Lock()

    def setup(self, **kwargs: Any) -> None:
        """Takes `node`, as py_trees_ros passes it."""
        self._node: Node = kwargs["node"]
        topics = [self._topic] if self._topic else topics_around(self._node)
        self._feeds = [GestureFeed(self._node, topic, self._store) for topic in topics]

    def update(self) -> Status:
        searched = " or ".join(feed.topic for feed in self._feeds)
        self.feedback_message = "no gesture" if self._nearest_feed() else f"nothing publishes {searched}"
        with self._lock:
            while self._waiting:
                feed, gesture = self._waiting.popleft()
                age = feed.age(gesture)
                self.feedback_message = f"{gesture.label}, {age:.2f} s old"
                if abs(age) <= self._max_age:  # one from the future is from before a jump back in time
                    self.gesture = gesture
                    return Status.SUCCESS
                self._node.get_logger().info(f"{self.name} ignores {self.feedback_message}")
        return Status.FAILURE

    def shutdown(self) -> None:
        for feed in self._feeds:
            feed.close()

    def cancel_before(self, cancellation: Any) -> None:
        """Forgets the gestures made before this one, also those that are still on their way here."""
        with self._lock:
            self._cancellation = cancellation
            later = [(feed, gesture) for feed, gesture in self._waiting if _stamp(gesture) > _stamp(cancellation)]
            self._waiting = deque(later, maxlen=REMEMBERED)

    def _nearest_feed(self) -> GestureFeed | None:
        return next((feed for feed in self._feeds if feed.has_existed()), None)

    def _is_cancelled(self, gesture: Any) -> bool:
        # In another stream, time may have jumped back.
        if self._cancellation is None or gesture.moment.stream != self._cancellation.moment.stream:
            return False
        return _stamp(gesture) <= _stamp(self._cancellation)

    def _store(self, feed: GestureFeed, gesture: Any) -> None:
        if gesture.label not in self._labels or (self._nearest_feed() or feed).topic != feed.topic:
            return
        with self._lock:
            if gesture.event_id in self._seen or self._is_cancelled(gesture):
                return
            self._seen.append(gesture.event_id)
        # Cancel first, so that no tick on another thread sees this gesture and then one that it cancels.
        for condition in self._cancels:
            condition.cancel_before(gesture)
        with self._lock:
            self._waiting.append((feed, gesture))


def _stamp(gesture: Any) -> int:
    return Time.from_msg(gesture.header.stamp).nanoseconds
