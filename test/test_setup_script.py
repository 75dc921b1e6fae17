"""scripts/setup beside a ROS installation. This environment stands for the system, and pip is kept offline."""

import configparser
import os
import subprocess
import sys

from manual import ROOT


def set_up(folder):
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
    (tmp_path / "colcon_ros.py").write_text("raise ImportError")
    pretend_installed(tmp_path, "colcon_core", "0.1")
    assert "No matching distribution found for colcon-core" in set_up(tmp_path).stderr


def test_an_environment_with_ros_from_wheels_is_not_laid_over_an_installation(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/pyvenv.cfg").write_text("include-system-site-packages = false\n")
    done = set_up(tmp_path)
    assert done.returncode
    assert done.stderr.endswith("was not made for the installed ROS jazzy. Remove it, or set BIMANUAL_WORK.\n")
