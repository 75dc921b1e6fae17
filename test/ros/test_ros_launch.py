"""The launch files themselves, under launch_testing. test_ros_replay.py runs the same scenario without launch."""

import pytest

pytest.importorskip("launch_testing", reason="launch_testing comes only with a ROS installation")

import tempfile
import unittest
from pathlib import Path

import launch_testing.markers
import scenario
from launch.actions import IncludeLaunchDescription
from launch_testing.actions import ReadyToTest
from running import PATIENCE, PREFIX, Probe, isolate, until

from bimanual_ros.msg import Gesture
from launch import LaunchDescription

LAUNCH = PREFIX / "share" / "bimanual_ros" / "launch"


@pytest.mark.launch_test
@launch_testing.markers.keep_alive
def generate_test_description():
    isolate()
    folder = tempfile.TemporaryDirectory()
    model, bag = scenario.write_model(Path(folder.name) / "model"), scenario.write_shown(Path(folder.name) / "bag")
    arguments = {"bag": bag, "model": model, "separate_processes": True, "rate": 0, "wait_for_subscribers": 1}
    replay = IncludeLaunchDescription(
        str(LAUNCH / "replay.launch.py"), launch_arguments=[(name, str(value)) for name, value in arguments.items()]
    )
    context = {"folder": folder, "expected": scenario.run_command(bag, model)}
    return LaunchDescription([replay, ReadyToTest()]), context


class TestReplay(unittest.TestCase):
    def test_five_processes_give_the_gestures_that_the_run_command_gives(self, proc_info, expected):
        with Probe("/bimanual") as probe:
            gestures = probe.collect(Gesture, "gesture")
            proc_info.assertWaitForShutdown("fusion-", timeout=PATIENCE)
            until(lambda: len(gestures) >= len(expected))
        assert scenario.as_run_gives(gestures) == expected
        assert expected


@launch_testing.post_shutdown_test()
class TestEnding(unittest.TestCase):
    def test_all_five_end_cleanly(self, proc_info):
        assert len(proc_info.processes()) == 5
        launch_testing.asserts.assertExitCodes(proc_info)
