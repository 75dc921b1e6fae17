"""Velocity commands for a mobile base, in the type that it takes."""

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

TOPIC = "cmd_vel"
STOP_PATIENCE = 10  # s for the base to confirm the last command
_TYPES = {"geometry_msgs/msg/TwistStamped": TwistStamped, "geometry_msgs/msg/Twist": Twist}


class Base:
    def __init__(self, node: Node, frame: str) -> None:
        self._node, self._frame = node, frame
        self._publisher = node.create_publisher(Twist, TOPIC, 10)

    def match_subscribers(self) -> None:
        """Call this often: the base may start after the tree.

        TwistStamped wins, since a recorder or `ros2 topic echo` may only have followed our first Twist publisher.
        """
        taken = {each.topic_type for each in self._node.get_subscriptions_info_by_topic(self._publisher.topic_name)}
        wanted = next((kind for name, kind in _TYPES.items() if name in taken), self._publisher.msg_type)
        if wanted is not self._publisher.msg_type:
            # Fast DDS allows a process one type on a topic, so the old publisher goes first.
            self._node.destroy_publisher(self._publisher)
            self._publisher = self._node.create_publisher(wanted, TOPIC, 10)

    def drive(self, velocity: Twist) -> None:
        if self._publisher.msg_type is Twist:
            self._publisher.publish(velocity)
        else:
            # Controllers ignore a command whose stamp is old.
            header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=self._frame)
            self._publisher.publish(TwistStamped(header=header, twist=velocity))

    def wait_for_delivery(self) -> None:
        """DDS drops what a publisher has not delivered when it goes, and the robot would drive on."""
        self._publisher.wait_for_all_acked(Duration(seconds=STOP_PATIENCE))
