"""Installs the ROS-free part with pip. colcon builds from CMakeLists.txt instead."""

from setuptools import find_packages, setup

# The .msg files go into the package, so that bags of tracks can be written without ROS.
DEFINITIONS = "bimanual_ros.definitions"

setup(packages=[*find_packages(include=["bimanual_ros*"]), DEFINITIONS], package_dir={DEFINITIONS: "msg"})
