"""The graph's topics. Within a process a record is handed on as it is; DDS carries it only to those who subscribe."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.qos_overriding_options import QoSOverridingOptions

from bimanual_ros.records.detections import HandDetections
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.records.outcomes import Belief, Gesture, Rejection
from bimanual_ros.records.postures import Pointer, Posture
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.spatial import Operator
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.conversion import message_type, to_message

WAITING_FRAMES = 4  # ride out one slow frame, and bound the delay when all are slow
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OVERRIDABLE = QoSOverridingOptions.with_default_policies()


@dataclass(frozen=True)
class Topic:
    name: str
    record: type
    depth: int = 10
    is_event: bool = False

    def qos(self, replay: bool) -> QoSProfile:
        """A replay's first frame waits in each publisher until the next stage has found it. Events never wait."""
        waits = replay and not self.is_event
        durability = DurabilityPolicy.TRANSIENT_LOCAL if waits else DurabilityPolicy.VOLATILE
        return QoSProfile(depth=self.depth, durability=durability)


@dataclass(frozen=True, slots=True)
class Replayed:
    moment: Moment


FRAMES = Topic("frames", Frame, depth=WAITING_FRAMES)
DETECTIONS = Topic("detections", HandDetections)
HANDS = Topic("hands", HandTracks)
SEGMENTS = Topic("segments", SegmentEvent)
BELIEF = Topic("belief", Belief)
OPERATOR = Topic("operator", Operator)
REPLAYED = Topic("replayed", Replayed)
GESTURE = Topic("gesture", Gesture, depth=100, is_event=True)
REJECTED = Topic("rejected", Rejection, depth=100, is_event=True)
POSTURE = Topic("posture", Posture, depth=100, is_event=True)
POINTER = Topic("pointer", Pointer, is_event=True)


class Outlet:
    def __init__(self, node: Node, topic: Topic, replay: bool) -> None:
        self._listeners: list[Callable[[Any], None]] = []
        self.publisher = node.create_publisher(
            message_type(topic.record), topic.name, topic.qos(replay), qos_overriding_options=OVERRIDABLE
        )
        self._replay, self._is_event = replay, topic.is_event

    def add(self, listener: Callable[[Any], None]) -> Callable[[], None]:
        """Returns a function that removes the listener."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    @property
    def is_wanted(self) -> bool:
        return bool(self._listeners or self.publisher.get_subscription_count())

    def send(self, record: Any) -> None:
        self.publish(record)
        for listener in self._listeners.copy():
            listener(record)

    def publish(self, record: Any) -> None:
        if self.publisher.get_subscription_count() or (self._replay and record.moment.sequence == 0):
            self.publisher.publish(to_message(record))

    def finish(self, deadline: float) -> None:
        """DDS drops what a publisher has not delivered when it goes. No event may be lost so, and no replayed frame."""
        if self._is_event or self._replay:
            self.publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0)))
