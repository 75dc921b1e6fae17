"""Generated silhouettes before a generated depth, through the graph."""

import json
import subprocess
from contextlib import ExitStack

import numpy as np
import pytest
import scenario
from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data
from recordings import DEPTH_TOPIC, EPOCH, image_message, write_rgbd
from running import BIMANUAL, Driver, Stages, stamp_of, until
from scenario import REST, recorded
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image

from bimanual_ros.msg import Operator
from bimanual_ros.records.frames import Moment
from bimanual_ros.ros.conversion import to_image

SPREAD = scenario.images("spread")


@pytest.mark.parametrize(
    "hosts",
    [
        ["camera,segmentation,tracker,segmenter,fusion"],
        ["camera,segmentation,tracker", "segmenter,fusion"],
        ["camera", "segmentation", "tracker", "segmenter", "fusion"],
    ],
    ids=len,
)
def test_any_split_of_the_graph_measures_as_the_run_command_does(tmp_path, probe, model, hosts):
    def receding(stamp):
        return image_message(np.full((60, 80), 1000 + (stamp - EPOCH) // 10**7, np.uint16), stamp, "16UC1")

    bag = write_rgbd(tmp_path / "in", SPREAD, receding)
    settings = {
        "replay": True,
        "source": bag,
        "rate": 0,
        "model": model,
        "depth_topic": DEPTH_TOPIC,
        "record": tmp_path / "out",
    }
    with ExitStack() as running:
        started = [
            running.enter_context(Stages(tmp_path, probe.namespace, stages=each, **settings)) for each in hosts[::-1]
        ]
        assert started[-1].wait() == 0
    command = [BIMANUAL, "run", bag, "--model", model, "--depth-topic", DEPTH_TOPIC, "--json"]
    line = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    topics = recorded(tmp_path / "out")
    (gesture,) = topics["gesture"]
    (position,), (span,) = gesture.position, gesture.span
    assert position.method == line["position"]["method"] == "depth"
    assert [round(getattr(position.point, axis), 4) for axis in "xyz"] == line["position"]["point"]
    for name in ("length", "length_change", "angle", "angle_change"):
        assert round(getattr(span, name), 4) == line["span"][name]
    assert [each.moment.sequence for each in topics["operator"]] == list(range(len(SPREAD)))
    assert topics["operator"][gesture.moment.sequence].position == gesture.position


def test_live_depth_is_used_while_it_comes_and_the_operator_is_followed(tmp_path, probe, model):
    operators, poses = probe.collect(Operator, "operator"), probe.collect(PoseStamped, "operator_pose")
    info = probe.node.create_publisher(CameraInfo, "camera_info", 1)
    depth = probe.node.create_publisher(Image, "depth", qos_profile_sensor_data)
    with Stages(tmp_path, probe.namespace, model=model, image_topic="image", depth_topic="depth"):
        driver = Driver(probe).connect(REST)
        until(depth.get_subscription_count)
        for image in SPREAD:
            info.publish(CameraInfo(width=320, height=240, k=[300.0, 0.0, 60.0, 0.0, 300.0, 120.0, 0.0, 0.0, 1.0]))
            moment = Moment(0, 0, 0.0, driver.stamp + driver.period, "test_optical_frame")
            depth.publish(to_image(np.full((60, 80), 1.25, np.float32), moment))
            driver.send(image)
        driver.labels(1)
        driver.play(SPREAD)
        assert driver.labels(2) == ["spread"] * 2
        probe.status("camera", lambda status: "without depth" in status.message or driver.send(REST))
        driver.play(SPREAD[: len(SPREAD) // 2])
        until(lambda: operators[-1].position_cause == "no frame comes from the camera")
    measured, estimated = driver.gestures[:2]
    assert (measured.position[0].method, measured.position[0].point.z) == ("depth", 1.25)
    assert estimated.position[0].method == "size"
    assert "s older" in estimated.position_cause
    assert not operators[-1].present
    assert operators[-2].present
    (pose,) = [each.pose for each in poses if stamp_of(each) == stamp_of(measured)]
    assert pose.position == measured.position[0].point
    ahead, _, up = Rotation.from_quat([getattr(pose.orientation, axis) for axis in "xyzw"]).as_matrix().T
    assert up == pytest.approx((0, -1, 0))
    assert ahead[0] / ahead[2] == pytest.approx(pose.position.x / pose.position.z)
