"""Recognise gestures from a camera, or with image_topic:= from the robot's own driver."""

from bimanual_ros.ros.launching import graph_action
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([graph_action(replay=False)])
