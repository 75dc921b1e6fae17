from itertools import pairwise

import numpy as np
import pytest

from bimanual_ros.detection.blobs.threshold import ThresholdDetector
from bimanual_ros.scenes.gestures import DEMO_GESTURES
from bimanual_ros.scenes.hand_model import PLACE
from bimanual_ros.scenes.performance import RATE, fidget, perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.scenes.vocabulary import vocabulary

CLAP, CROSS, SPREAD = DEMO_GESTURES[:3]


def detect(image):
    return ThresholdDetector().detect(image[..., 1].copy())


def test_a_seed_gives_the_same_take_and_another_seed_another():
    first, again, other = (
        Scene(perform([CROSS], seed), VirtualCamera(160, 120, pan=1), seed).image(1) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    "camera", [VirtualCamera(), VirtualCamera(320, 240, 15, 1.0, 0.2, 0.01), VirtualCamera(360, 640, pan=0.5)]
)
def test_the_true_boxes_are_those_of_the_drawn_hands(camera):
    scene = Scene(perform([SPREAD]), camera)
    time = scene.spans[0].end
    drawn = sorted(hand.box for hand in detect(scene.image(time)))
    assert np.array(drawn) == pytest.approx(np.array(list(scene.boxes(time).values())), abs=3)


def test_frames_count_up_and_the_last_says_so():
    scene = Scene(perform([SPREAD]), VirtualCamera(80, 60, rate=10))
    moments = [frame.moment for frame in scene.frames()]
    assert [moment.time for moment in moments] == pytest.approx(np.arange(scene.frame_count) / 10)
    assert [moment.sequence for moment in moments if moment.last] == [scene.frame_count - 1]


@pytest.mark.parametrize("rest", [0, 1])
def test_gestures_follow_each_other_smoothly_with_the_rest_asked_for(rest):
    performance = perform([CLAP, CROSS, CLAP], rest=rest, repetitions=[2, 2, 5], variation=0)
    assert [(span.label, span.repetitions) for span in performance.spans] == [("clap", 2), ("cross", 1), ("clap", 5)]
    assert performance.spans[2].end - performance.spans[2].start == pytest.approx(5 * CLAP.duration, abs=0.01)
    assert all(rest < later.start - earlier.end < 2 * rest + 0.7 for earlier, later in pairwise(performance.spans))
    assert np.abs(np.diff(performance.states[..., PLACE], axis=0)).max() * RATE < 12


def test_hands_that_leave_are_out_of_the_picture_at_rest():
    assert detect(Scene(perform([SPREAD], hands_leave=True)).image(0)) == []


def test_a_longer_vocabulary_begins_with_the_shorter_and_mixes_the_kinds():
    short, long = vocabulary(15), vocabulary(200)
    assert all(np.array_equal(a.right, b.right) for a, b in zip(short, long, strict=False))
    assert len({gesture.label for gesture in long}) == 200
    assert sum(gesture.periodic for gesture in short) == sum(gesture.left is None for gesture in short) == 5


def test_fidgeting_moves_and_is_no_gesture():
    performance = fidget(5)
    assert (performance.duration, performance.spans) == (5, ())
    assert np.ptp(performance.states[..., PLACE], axis=0).min() > 0.3
