import signal

import pytest
import scenario
from diagnostic_msgs.msg import DiagnosticStatus
from running import Driver, Probe, Stages
from scenario import REST

from bimanual_ros.ros.plan import STAGES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.sources.clock import SECOND

SPREAD = scenario.images("spread")
LONG_CLAP = Scene(perform([scenario.GESTURES["clap"]], 100, repetitions=9), VirtualCamera(320, 240))
RESTART_TIME = round(0.7 * SECOND)  # ns of the scene's time; short enough for the stream to go on


@pytest.fixture(scope="module")
def five_processes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    model = scenario.write_model(folder / "model", ("clap", "spread"))
    arguments = {"model": model, "image_topic": "image", "separate_processes": True}
    with Probe() as probe, Stages(folder, probe.namespace, **arguments) as stages:
        yield stages, Driver(probe).connect(REST)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_killed_in_a_gesture_that_was_announced_recovers_and_does_not_announce_it_again(five_processes, stage):
    stages, driver = five_processes
    driver.afresh()
    images = LONG_CLAP.images()
    while not driver.gestures:
        driver.send(image := next(images))
    stages.kill(stage)
    stages.start(stage)
    driver.stamp += RESTART_TIME
    driver.connect(image)
    driver.play([*images, *SPREAD])
    assert driver.labels(2) == ["clap", "spread"]


def test_a_pause_outlasts_a_crash_but_not_a_clean_exit(tmp_path, probe):
    with Stages(tmp_path, probe.namespace, image_topic="image", detector="threshold") as stages:
        assert probe.call("pause").success
        stages.kill("camera")
        stages.start("camera")
        driver = Driver(probe).connect(REST)
        assert activity(probe, driver) == "paused"
        assert stages.stop(signal.SIGINT) == [0]
        stages.start("camera")
        assert activity(probe, driver.connect(REST)) == "no gestures are taught yet"


def test_a_pause_outlasts_a_restart_that_fails(tmp_path, probe):
    arguments = {"image_topic": "image", "detector": "threshold"}
    with Stages(tmp_path, probe.namespace, **arguments) as stages:
        assert probe.call("pause").success
        stages.kill("camera")
        with Stages(tmp_path, probe.namespace, calibration=tmp_path / "gone.yaml", **arguments) as failing:
            assert failing.wait() > 0
        assert "gone.yaml" in failing.log
        stages.start("camera")
        assert activity(probe, Driver(probe).connect(REST)) == "paused"


def test_a_pause_that_cannot_last_says_so(tmp_path, probe, model):
    (tmp_path / "bimanual_ros").touch()  # where its folder should be
    with Stages(tmp_path, probe.namespace, model=model, stages="segmenter"):
        assert probe.call("pause").message.startswith("paused; the pause will not outlast a crash")
        assert probe.call("resume").message == "running"


def activity(probe, driver):
    """Diagnostics name it only while frames flow."""
    return probe.status("segmenter", lambda status: driver.send(REST) or status.level == DiagnosticStatus.OK).message
