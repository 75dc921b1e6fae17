"""Installs the ROS-free part with pip. colcon builds from CMakeLists.txt instead."""

from setuptools import setup

setup()
