"""`Pipeline.feed_hands`, on generated landmarks."""

from functools import cache

import numpy as np
import pytest

from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.teaching.model_file import save_model
from bimanual_ros.teaching.training import teach

SIZE, RATE = (640, 480), 30
FINGERS = np.radians([-60, -20, 0, 20, 40])
HAND = np.array([(0, 0, 0), *((r * np.sin(a), -r * np.cos(a), -r / 9) for a in FINGERS for r in (35, 50, 60, 70))])
# Each is the right hand's way, in px. The left hand's is its mirror image.
WAYS = {"spread": ((270, 240), (90, 240)), "lower": ((220, 120), (220, 330)), "gather": ((60, 330), (250, 120))}


def performed(label, seed):
    """Each frame's right and left hand, in either order, as a tracker without ids gives them."""
    rng = np.random.default_rng(seed)
    start, end = WAYS[label] + rng.normal(0, 4, (2, 2))
    shape = HAND[:, [1, 0, 2]] if label == "gather" else HAND
    for share in np.linspace(-0.3, 1.3, 45).clip(0, 1):
        right = shape + np.append(start + share * (end - start), 0)
        hands = [right, right * (-1, 1, 1) + (SIZE[0], 0, 0)]
        yield [hands[index] + rng.normal(0, 0.5, HAND.shape) for index in rng.permutation(2)]


def fed(pipeline, frames, size=SIZE):
    pipeline.restart()
    frames = list(frames)
    return [pipeline.feed_hands(hands, n / RATE, size, last=n == len(frames) - 1) for n, hands in enumerate(frames)]


def labels(results):
    return [result.gesture.label for result in results if result.gesture]


@cache
def model(dimensions=3):
    def example(label, seed):
        frames = ([hand[:, :dimensions] for hand in hands] for hands in performed(label, seed))
        return Example(label, str(seed), [result.tracks for result in fed(Pipeline(), frames)])

    return teach([example(label, seed) for label in ("spread", "lower") for seed in range(3)])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_fed_hands_teach_and_are_recognised_with_no_networks(tmp_path, dimensions):
    save_model(model(dimensions), tmp_path / "model")
    pipeline = Pipeline(tmp_path / "model", Config(model_dir=str(tmp_path / "none")))
    for label, expected in (("spread", ["spread"]), ("lower", ["lower"]), ("gather", [])):
        frames = ([hand[:, :dimensions].tolist() for hand in hands] for hands in performed(label, 9))
        assert labels(fed(pipeline, frames)) == expected


def test_hands_keep_their_ids_and_sides_in_whichever_order_they_come():
    results = fed(Pipeline(), performed("lower", 0))
    assert len({(hand.id, hand.side, hand.box[0] < 320) for each in results for hand in each.tracks.hands}) == 2
    assert {hand.side for hand in results[-1].tracks.hands if hand.box[0] < 320} == {"right"}


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_trackers_own_side_counts(side):
    (hand,) = Pipeline().feed_hands([HAND + np.array((200, 200, 0))], 0, SIZE, sides=[side]).tracks.hands
    assert hand.side == side


def test_a_mirrored_camera_on_its_side_gives_the_same_gesture_and_its_own_boxes():
    frames = [[hand[:, [1, 0, 2]] for hand in hands] for hands in performed("spread", 9)]
    results = fed(Pipeline(model(), Config(mirrored=True, rotation=90)), frames, SIZE[::-1])
    assert labels(results) == ["spread"]
    corners = sorted(hand[:, :2].min(axis=0).tolist() for hand in frames[0])
    np.testing.assert_allclose(sorted(hand.box[:2] for hand in results[0].tracks.hands), corners)


def test_hands_outside_the_region_are_left_out():
    hands = [HAND + np.array((x, 200, 0)) for x in (100, 200, 500)]
    assert len(Pipeline(config=Config(region=(0, 0, 0.5, 1))).feed_hands(hands, 0, SIZE).tracks.hands) == 2


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"hands": [HAND[:20]]}, r"21 points .* shape \(20, 3\)"),
        ({"hands": [HAND.ravel()]}, r"21 points .* shape \(63,\)"),
        ({"hands": HAND}, r"21 points .* shape \(3,\)"),
        ({"hands": [[(0, 0), (1,)]]}, "21 points"),
        ({"hands": [HAND * np.nan]}, "not finite"),
        ({"hands": [HAND + np.inf]}, "not finite"),
        ({"hands": [HAND / 640]}, "must be in pixels"),
        ({"hands": [HAND] * 3}, "at most two"),
        ({"sides": ["up"]}, "side must be"),
        ({"sides": ["left", "right"]}, "2 sides were given for 1"),
        ({"face": (0, 0, 0, 0)}, "a face must be"),
        ({"face": (0, 0, np.nan, 9)}, "a face must be"),
        ({"size": (480, 640, 3)}, "width and height"),
        ({"size": (0, 0)}, "width and height"),
        ({"time": np.nan}, "finite number of seconds"),
    ],
)
def test_bad_input_gets_one_line_and_costs_nothing(given, cause):
    pipeline, good = Pipeline(), {"hands": [HAND], "time": 0, "size": SIZE}
    with pytest.raises(InputError, match=cause) as error:
        pipeline.feed_hands(**good | given)
    assert "\n" not in str(error.value)
    assert len(pipeline.feed_hands(**good).tracks.hands) == 1


def test_a_model_of_blobs_takes_no_landmarks(taught):
    with pytest.raises(InputError, match="which the threshold detector and its models do not use"):
        Pipeline(taught / "gestures.model").feed_hands([HAND], 0, SIZE)


def test_two_recordings_are_no_example():
    tracks = [result.tracks for result in fed(Pipeline(), performed("lower", 0))]
    with pytest.raises(InputError, match="lower/twice: its time jumps"):
        teach([Example("lower", "twice", tracks * 2)])
