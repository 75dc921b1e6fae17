"""Play a bag or a video through the graph without dropping a frame, and end."""

from bimanual_ros.ros.launching import graph_action
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([graph_action(replay=True)])
