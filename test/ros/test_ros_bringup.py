"""The manual's parent launch under `ros2 launch`. test_ros_guest.py runs these scenarios without launch."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from manual import blocks
from running import PATIENCE, PREFIX, Probe, until

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="`ros2 launch` comes only with a ROS installation")

TIMED_PARENT = f"""<launch>
  <arg name="model" default="lite"/>
  <arg name="rate" default="fast"/>
  <timer period="0.1">
    <include file="{PREFIX}/share/bimanual_ros/launch/live.launch.py"><arg name="rotation" value="45"/></include>
  </timer>
</launch>"""


@pytest.fixture(autouse=True)
def robot_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, language in (("robot.launch.py", "python launch"), ("robot.yaml", "yaml")):
        (tmp_path / name).write_text(next(block for page, block in blocks(language) if page == "bringup.md"))


@contextmanager
def launched(*words):
    with subprocess.Popen(["ros2", "launch", *words], start_new_session=True) as launch:
        try:
            yield psutil.Process(launch.pid)
        finally:
            os.killpg(launch.pid, signal.SIGINT)
        assert launch.wait(PATIENCE) == 0


def running(launch, program):
    return [child for child in launch.children() if any(word.endswith(program) for word in child.cmdline())]


def is_error(status):
    return status.level == DiagnosticStatus.ERROR


def test_the_robots_other_node_outlives_a_missing_model():
    with Probe("/robot1/bimanual") as probe, launched("robot.launch.py") as launch:
        assert "gestures.model: No such file" in probe.status("segmenter", is_error).message
        assert running(launch, "example_tree")


def test_the_groups_parameters_are_ours_before_and_after_a_crash(tmp_path, model):
    with Probe("/robot1/bimanual") as probe, launched("robot.launch.py", f"gesture_model:={model}") as launch:
        assert "no gesture 'stop'" in probe.status("fusion", is_error).message
        (file := tmp_path / "robot.yaml").write_text(file.read_text().replace("stop", "cross"))
        assert probe.get("fusion", "strictness") == 2
        (first,) = running(launch, "stages")
        command = first.cmdline()
        first.kill()
        until(lambda: not first.is_running())
        (second,) = until(lambda: running(launch, "stages"))
        assert [word for word in second.cmdline() if word != "--stay"] == command


def test_a_parent_in_xml_passes_only_what_it_names(tmp_path):
    (tmp_path / "timed.launch.xml").write_text(TIMED_PARENT)
    with Probe("/bimanual") as probe, launched("timed.launch.xml"):
        assert "setting rotation: 45" in probe.status("fusion", is_error).message


@pytest.mark.parametrize("argument", ["model:=missing.model", "rotation:=45"])
def test_alone_bad_input_ends_the_launch_with_a_failure(argument):
    command = ["ros2", "launch", "bimanual_ros", "live.launch.py", argument]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode
    assert argument.partition("=")[2] in done.stdout + done.stderr
