import signal

import numpy as np
from running import Driver, Stages, StalledListener, until
from scenario import REST
from sensor_msgs.msg import Joy

from bimanual_ros.msg import Posture
from bimanual_ros.scenes.gestures import GestureScript, key
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.sources.clock import SECOND

RATE = 10  # Hz; few frames, so that a loaded machine gets through them without seeming a silent camera
OPEN, RAISED_FIST = key(-1.2, 0.3, "open"), key(-1.2, -0.9, "fist")
STEERING = GestureScript("steer", 2.0, np.array([OPEN] * 10 + [key(-1.2, 0.3, "fist")] + [RAISED_FIST] * 9), None)
SCENE = Scene(perform([STEERING], variation=0), VirtualCamera(640, 480, RATE))
IMAGES = list(SCENE.images())[: round(RATE * SCENE.spans[0].end) - 1]


def released(joy):
    return not any(joy.axes) and not any(joy.buttons)


def steer(driver, pointer):
    """Shows it again if the machine was so slow that the pointer took the camera for silent."""

    def steering():
        pointer.clear()
        driver.afresh()
        driver.period = SECOND // RATE
        driver.play(IMAGES)
        return any(joy.buttons[0] and joy.axes[1] > 0.2 for joy in pointer)

    until(steering)


def test_the_pointer_lets_go_when_the_camera_is_silent_when_paused_and_at_the_end(tmp_path, probe):
    pointer, postures = probe.collect(Joy, "pointer"), probe.collect(Posture, "posture")
    with (
        StalledListener(tmp_path, Joy, f"{probe.namespace}/pointer") as teleop,
        Stages(tmp_path, probe.namespace, image_topic="image", detector="threshold", pointer=True) as stages,
    ):
        driver = Driver(probe).connect(REST)
        steer(driver, pointer)
        until(lambda: released(pointer[-1]))
        changes = [("open", True), ("open", False), ("fist", True), ("fist", False)]
        until(lambda: [(each.label, each.held) for each in postures if each.side == "right"][-4:] == changes)

        assert probe.call("pause").success
        driver.play(IMAGES)
        assert released(pointer[-1])
        assert probe.call("resume").success

        until(lambda: driver.send(REST) or teleop.last)
        steer(driver, pointer)
        teleop.stall()
        assert stages.stop(signal.SIGTERM) == [0]
        until(lambda: released(pointer[-1]) and teleop.last == str(pointer[-1]))


def test_the_pointer_is_off_unless_asked_for(tmp_path, probe):
    postures = probe.collect(Posture, "posture")
    with Stages(tmp_path, probe.namespace, image_topic="image", detector="threshold"):
        Driver(probe).connect(REST).play([IMAGES[-1]] * 15)
        until(lambda: postures)
        assert probe.node.count_publishers("pointer") == 0
