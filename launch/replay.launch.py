"""Play a bag or a video through the graph without dropping a frame, and end."""

from launch.actions import DeclareLaunchArgument

from bimanual_ros.nodes.launching import graph_action
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    bag = DeclareLaunchArgument("bag", description="A ROS 1 or ROS 2 bag, or a video.")
    return LaunchDescription([bag, graph_action(replay=True)])
