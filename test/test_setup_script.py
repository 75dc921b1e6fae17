"""scripts/setup beside a ROS installation. This environment stands for the system, and pip is kept offline."""

import configparser
import os
import subprocess
import sys

import pytest
from manual import ROOT

ROS_MODULES = ["rclpy", "diagnostic_msgs", "sensor_msgs", "std_srvs", "visualization_msgs"]


def set_up(folder, lacking=(), **variables):
    for module in [*ROS_MODULES, *lacking]:
        (folder / f"{module}.py").write_text("raise ImportError" * (module in lacking))
    python = folder / "python"  # pip comes from the system too, which saves seconds
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@" --without-pip\n')
    python.chmod(0o755)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")} | {
        "ROS_DISTRO": "jazzy",
        "BIMANUAL_WORK": str(folder / "work"),
        "PYTHON": str(python),
        "PYTHONPATH": os.pathsep.join([str(folder), *sys.path]),
        "PIP_CONFIG_FILE": os.devnull,
    }
    environment |= variables
    return subprocess.run([ROOT / "scripts/setup", "--no-index"], env=environment, capture_output=True, text=True)


def pretend_installed(folder, name, version):
    (info := folder / f"{name}-{version}.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")


def test_an_old_library_is_not_accepted_and_opencv_is_left_to_the_system(tmp_path):
    package = configparser.ConfigParser()
    package.read(ROOT / "setup.cfg")
    (wanted,) = [line for line in package["options"]["install_requires"].splitlines() if line.startswith("rosbags")]
    pretend_installed(tmp_path, "rosbags", "0.9.0")
    pretend_installed(tmp_path, "opencv_python_headless", "0.1")  # pip would stop at this first
    done = set_up(tmp_path)
    assert done.returncode
    assert f"No matching distribution found for {wanted}" in done.stderr


def test_a_missing_colcon_is_asked_for(tmp_path):
    pretend_installed(tmp_path, "colcon_core", "0.1")
    assert "No matching distribution found for colcon-core" in set_up(tmp_path, ["colcon_ros"]).stderr


def test_an_environment_with_ros_from_wheels_is_not_laid_over_an_installation(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/pyvenv.cfg").write_text("include-system-site-packages = false\n")
    done = set_up(tmp_path)
    assert done.returncode
    assert done.stderr.endswith("was not made for the installed ROS jazzy. Remove it, or set BIMANUAL_WORK.\n")


@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        ({"ROS_DISTRO": "foxy"}, "ROS foxy is too old. Source the setup.bash of ROS 2 Humble or newer"),
        ({"ROS_DISTRO": "noetic", "ROS_VERSION": "1"}, "ROS noetic is too old."),
        ({"PYTHON": "false"}, "false is not Python 3.10 or newer. Use Ubuntu 22.04 or newer"),
    ],
)
def test_an_old_system_gets_one_line_before_anything_is_made(tmp_path, variables, remedy):
    done = set_up(tmp_path, **variables)
    (line,) = done.stderr.splitlines()
    assert done.returncode and line.startswith(remedy)
    assert not (tmp_path / "work").exists()


def test_missing_system_libraries_are_named_with_the_remedy(tmp_path):
    done = set_up(tmp_path, ["cv2", "std_srvs"], ROS_DISTRO="humble")
    assert done.returncode
    assert done.stderr == f"The system lacks cv2 std_srvs. Run: rosdep install --from-paths {ROOT} --ignore-src -y\n"


def test_the_old_scikit_learn_of_ubuntu_22_is_replaced_and_not_held(tmp_path):
    pretend_installed(tmp_path, "scikit_learn", "0.23.2")
    assert "No matching distribution found for scikit-learn>=" in set_up(tmp_path, ROS_DISTRO="humble").stderr
    assert "scikit" not in (tmp_path / "work/system-versions.txt").read_text()
