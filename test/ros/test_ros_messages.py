import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pytest
import scenario
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CameraInfo

from bimanual_ros import msg
from bimanual_ros.action import Teach
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.records.detections import HandDetection, View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.outcomes import Gesture, Reason
from bimanual_ros.records.tracks import HandState, HandTrack, Side
from bimanual_ros.ros import links
from bimanual_ros.ros.bearing import info_for_topic, locate, read_calibration
from bimanual_ros.ros.conversion import from_message, message_type, to_message
from bimanual_ros.teaching.live import Phase, Progress

ROOT = Path(__file__).resolve().parents[2]
TOPICS = [each for each in vars(links).values() if isinstance(each, links.Topic) and each is not links.POINTER]


@pytest.mark.parametrize("record", [*(topic.record for topic in TOPICS), HandDetection, HandTrack, View])
def test_records_and_messages_have_the_same_fields(record):
    assert {field.name for field in fields(record)} == set(message_type(record).get_fields_and_field_types()) - {
        "header"
    }


def test_the_messages_constants_are_the_records_choices():
    def constants(message):
        return {
            getattr(message, name)
            for name in dir(message)
            if name.isupper() and isinstance(getattr(message, name), str)
        }

    assert constants(msg.Rejection) == set(get_args(Reason))
    assert constants(msg.HandTrack) == {*get_args(Side), *get_args(HandState)}
    assert constants(Teach.Feedback) == set(get_args(Phase))
    assert set(get_type_hints(Progress)) == set(Teach.Feedback.get_fields_and_field_types())


@pytest.mark.parametrize(
    "path", [p for kind in ("msg", "srv", "action") for p in sorted((ROOT / kind).iterdir())], ids=lambda p: p.name
)
def test_every_field_has_a_comment(path):
    declarations = [line for line in path.read_text().splitlines() if re.match(r"\w\S* [a-z]", line)]
    assert declarations
    assert [line for line in declarations if "  # " not in line] == []


def assert_same(one, other):
    if is_dataclass(one):
        for field in fields(one):
            assert_same(getattr(one, field.name), getattr(other, field.name))
    elif isinstance(one, tuple):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    elif isinstance(one, np.ndarray):
        np.testing.assert_array_equal(one, other, strict=bool(one.size))
    else:
        assert one == other


def test_what_the_stages_hand_on_crosses_dds_unchanged(model):
    for result in Pipeline(model).run(scenario.scene("cross").frames()):
        for record in (result.frame, result.tracks, result.segment, result.outcome.belief):
            message = deserialize_message(serialize_message(to_message(record)), message_type(type(record)))
            assert_same(record, from_message(type(record), message))


def located(pixel, info, upright=((1, 0), (0, 1))):
    gesture = Gesture(Moment(1, 0, 0.0), "id", "come", 1.0, 0.0, 0.0, (*pixel, *pixel))
    return locate(gesture, View("learned", 640, 480, np.array(upright), np.eye(2, 3), None, LANDMARKS), info)


K = [500.0, 0.0, 320.0, 0.0, 500.0, 240.0, 0.0, 0.0, 1.0]


@pytest.mark.parametrize(
    ("upright", "pixel", "bearing"),
    [
        (((1, 0), (0, 1)), (70, 240), np.arctan(0.5)),
        (((1, 0), (0, 1)), (320, 0), 0),
        (((-1, 0), (0, 1)), (70, 240), -np.arctan(0.5)),  # mirrored
        (((0, -1), (1, 0)), (320, 490), np.arctan(0.5)),  # on its side
    ],
)
def test_the_bearing_is_positive_to_the_robots_left(upright, pixel, bearing):
    assert located(pixel, CameraInfo(width=640, height=480, k=K), upright).bearing == pytest.approx(bearing)


@pytest.mark.parametrize("info", [None, CameraInfo(width=640, height=480)])
def test_an_uncalibrated_camera_gives_no_bearing(info):
    assert not located((70, 240), info).has_bearing


def test_lens_distortion_is_taken_out_unless_the_topic_is_rectified():
    p = [500.0, 0.0, 320.0, 0.0, 0.0, 500.0, 240.0, 0.0, 0.0, 0.0, 1.0, 0.0]
    info = CameraInfo(width=640, height=480, k=K, p=p, d=[-0.2, 0.0, 0.0, 0.0, 0.0])
    distorted = 320 + 500 * 0.5 * (1 - 0.2 * 0.5**2), 240
    assert located(distorted, info_for_topic(info, "/image_raw")).bearing == pytest.approx(-np.arctan(0.5), abs=1e-3)
    assert located((570, 240), info_for_topic(info, "/image_rect")).bearing == pytest.approx(-np.arctan(0.5))


def test_a_fisheye_calibration_file_gives_the_angle_in_proportion_to_the_radius(tmp_path):
    (tmp_path / "camera.yaml").write_text(
        f"image_width: 640\nimage_height: 480\ncamera_matrix: {{rows: 3, cols: 3, data: {K}}}\n"
        "distortion_model: equidistant\ndistortion_coefficients: {rows: 1, cols: 4, data: [0, 0, 0, 0]}\n"
    )
    assert located((20, 240), read_calibration(tmp_path / "camera.yaml")).bearing == pytest.approx(0.6)
