import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pytest
import scenario
from rclpy.serialization import deserialize_message, serialize_message

from bimanual_ros import msg
from bimanual_ros.action import Teach
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.detections import HandDetection, View
from bimanual_ros.records.outcomes import Reason
from bimanual_ros.records.spatial import DepthReading, Position, Ray, Span
from bimanual_ros.records.tracks import HandState, HandTrack, Side
from bimanual_ros.ros import links
from bimanual_ros.ros.conversion import from_message, message_type, to_message
from bimanual_ros.teaching.live import Phase, Progress

ROOT = Path(__file__).resolve().parents[2]
SPATIAL = Calibration, DepthReading, Position, Ray, Span
TOPICS = [each for each in vars(links).values() if isinstance(each, links.Topic) and each is not links.POINTER]


@pytest.mark.parametrize("record", [*(topic.record for topic in TOPICS), HandDetection, HandTrack, View, *SPATIAL])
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
        np.testing.assert_array_equal(one, other)
        assert not one.size or (one.shape, one.dtype) == (other.shape, other.dtype)
    else:
        assert one == other


def test_what_the_stages_hand_on_crosses_dds_unchanged(model):
    for result in Pipeline(model).run(scenario.scene("cross").frames()):
        for record in (result.frame, result.tracks, result.segment, result.outcome.belief):
            message = deserialize_message(serialize_message(to_message(record)), message_type(type(record)))
            assert_same(record, from_message(type(record), message))
