"""Recognise gestures from a camera, or with image_topic:= from the robot's own driver."""

from bimanual_ros.nodes.launching import graph_actions
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(graph_actions(replay=False))
