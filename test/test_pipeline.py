import cv2
import numpy as np
import pytest
from recordings import EPOCH, TOPIC, image_message, write_messages

from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.sources.opening import open_source

SHOWN = ["spread", "clap", "cross"]


@pytest.fixture(scope="module")
def session(taught):
    with open_source(taught / "session.mp4") as source:
        return [frame.image for frame in source]


def recognised(taught, images, rate=30, **settings):
    pipeline = Pipeline(taught / "gestures.model", Config(**settings))
    results = (pipeline.feed(image, index / rate) for index, image in enumerate(images))
    return [result.gesture.label for result in results if result.gesture]


def test_another_frame_rate_and_a_size_that_changes_mid_gesture_give_the_same_gestures(taught, session):
    sizes = [(640, 480)] * 22 + [(1440, 1080)] * 20 + [(320, 240)] * len(session)
    assert recognised(taught, map(cv2.resize, session[::2], sizes), rate=15) == SHOWN


def test_a_mirrored_camera_on_its_side_gives_the_same_gestures(taught, session):
    images = (cv2.rotate(cv2.flip(image, 1), cv2.ROTATE_90_COUNTERCLOCKWISE) for image in session)
    assert recognised(taught, images, mirrored=True, rotation=90) == SHOWN


def test_a_looping_bag_gives_each_loop_its_gestures_but_none_across_the_jump(taught, session, tmp_path):
    played = [*enumerate(session[:45]), *((index - 45, session[index]) for index in range(45, 100))]
    played += [*enumerate(session[:100])] * 2
    messages = (
        (TOPIC, EPOCH + n, image_message(image, EPOCH + k * 10**9 // 30)) for n, (k, image) in enumerate(played)
    )
    gestures = list(Pipeline(taught / "gestures.model").gestures(write_messages(tmp_path / "loop", messages)))
    assert not any(gesture.start < 44.5 / 30 < gesture.end for gesture in gestures)
    first, second = (gesture for gesture in gestures if gesture.start > 100 / 30)
    assert (first.label, second.label, second.start - first.start) == ("spread", "spread", pytest.approx(100 / 30))
    assert first.event_id != second.event_id


def test_feed_drops_a_repeated_time_and_refuses_what_is_no_picture(session):
    pipeline = Pipeline(config=Config(detector="threshold"))
    assert [bool(pipeline.feed(session[0], time)) for time in (0, 0, 0.1)] == [True, False, True]
    with pytest.raises(InputError, match="height x width x 3"):
        pipeline.feed(np.zeros((4, 4)), 1)
