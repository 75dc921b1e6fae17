"""A topic for people to look at, whose inputs are listened to only while it has a subscriber."""

from collections.abc import Callable
from typing import Any

from bimanual_ros.ros.links import OVERRIDABLE, Topic
from bimanual_ros.ros.stage import GraphNode

Listeners = dict[Topic, Callable[[Any], None]]


class OnDemand:
    def __init__(self, node: GraphNode, kind: type, name: str, depth: int, begin: Callable[[], Listeners]) -> None:
        """`begin` is called when the first subscriber comes."""
        self._node, self._begin = node, begin
        self.publisher = node.create_publisher(kind, name, depth, qos_overriding_options=OVERRIDABLE)
        self._stops: list[Callable[[], object]] = []

    @property
    def is_wanted(self) -> bool:
        return bool(self._stops)

    def watch(self) -> None:
        wanted = self.publisher.get_subscription_count() > 0
        if wanted and not self._stops:
            self._stops = [self._node.listen(topic, listener) for topic, listener in self._begin().items()]
        while self._stops and not wanted:
            self._stops.pop()()
