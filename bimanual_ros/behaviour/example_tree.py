"""An example to copy: at "come here" the robot turns to the person and drives up to them; at "stop" it stops.

ros2 run bimanual_ros example_tree --ros-args -p come:="come here" -p stop:=stop
"""

import math
import signal
from typing import Any

import rclpy
from geometry_msgs.msg import Twist, Vector3
from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence
from py_trees.trees import BehaviourTree
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from bimanual_ros.behaviour.base import Base
from bimanual_ros.behaviour.condition import GestureMade

TICK_PERIOD = 0.1  # s
TURN_RATE = 0.5  # rad/s
SPEED = 0.15  # m/s
KEEP_AWAY = 1.0  # m from the person
BLIND_DRIVE = 0.3  # m, when it is not known where they are
BASE_FRAME = "base_link"


def way_to(gesture: Any) -> float:
    """Metres to drive. Where the distance is in doubt, the robot stops short."""
    if not gesture.position:
        return BLIND_DRIVE
    (position,) = gesture.position
    distance = position.point.z / math.cos(gesture.bearing)
    return max(distance - 2 * position.uncertainty - KEEP_AWAY, 0.0)


class Approach(Behaviour):
    """Turns by the gesture's bearing, for a camera that looks ahead, then drives. Stands still when interrupted."""

    def __init__(self, call: GestureMade) -> None:
        super().__init__("approach")
        self._call = call

    def setup(self, **kwargs: Any) -> None:
        node = kwargs["node"]
        self._clock, self._base = node.get_clock(), Base(node, BASE_FRAME)
        node.create_timer(TICK_PERIOD, self._match_base)

    def _match_base(self) -> None:
        if self.status != Status.RUNNING:  # whoever was told to move must also get the halt
            self._base.match_subscribers()

    def initialise(self) -> None:
        self._began, self._bearing = self._clock.now(), self._call.gesture.bearing
        self._drive_time = way_to(self._call.gesture) / SPEED

    def update(self) -> Status:
        elapsed, turn_time = (self._clock.now() - self._began).nanoseconds / 1e9, abs(self._bearing) / TURN_RATE
        if not 0 <= elapsed < turn_time + self._drive_time:
            return Status.SUCCESS
        turn = Twist(angular=Vector3(z=math.copysign(TURN_RATE, self._bearing)))
        self._base.drive(turn if elapsed < turn_time else Twist(linear=Vector3(x=SPEED)))
        return Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        if self.status == Status.RUNNING:
            self._base.drive(Twist())

    def shutdown(self) -> None:
        self._base.wait_for_delivery()


def make_tree(come: str, stop: str) -> BehaviourTree:
    call = GestureMade("called?", come)
    obey = Sequence("come here", memory=True, children=[call, Approach(call)])
    halt = GestureMade("told to stop?", stop, max_age=math.inf, cancels=[call])  # a late stop is better than none
    return BehaviourTree(Selector("gestures", memory=False, children=[halt, obey]))


def main() -> None:
    # rclpy's own handlers would shut the context down before the robot has been told to stand still.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node, signals = Node("gesture_tree"), []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    tree = make_tree(node.declare_parameter("come", "come here").value, node.declare_parameter("stop", "stop").value)
    tree.setup(node=node)
    node.create_timer(TICK_PERIOD, tree.tick)
    try:
        while not signals:
            rclpy.spin_once(node, timeout_sec=TICK_PERIOD)
    finally:
        tree.root.stop(Status.INVALID)
        tree.shutdown()
    node.destroy_node()
    rclpy.shutdown()
