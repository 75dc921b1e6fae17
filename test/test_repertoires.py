"""Entwined hands, on generated tracks in which every reading is drawn at random from the gesture's own poses."""

from functools import cache
from itertools import count

import numpy as np
import pytest
from performances import labels, outcomes

from bimanual_ros.segmentation.detections import View
from bimanual_ros.segments.examples import Example
from bimanual_ros.segments.repertoires import EDGES, GROUPS, Likeness
from bimanual_ros.sources.frame import Moment
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach
from bimanual_ros.tracking.tracks import HandTrack, HandTracks

SIZE, RATE, PERIOD = 100.0, 30, 0.5  # px, Hz, s
VIEW = View("learned", 640, 480, np.eye(2), np.eye(2, 3), None)
_streams = count(1)


def rubbing(poses, seed, seconds=3.0, *, way=1, radius=0.2, gap=0.4, swing=0.0, sides=("left", "right"), drift=0.0):
    """The hands circle `gap` apart, and part by `swing` more in each cycle. Distances are hand sizes."""
    rng, stream, frames = np.random.default_rng(seed), next(_streams), []
    known = np.random.default_rng(poses).normal(0, 0.25, (12, 63))

    def place(side, time):
        phase, sign = 2 * np.pi * time / PERIOD, 1 if side == "left" else -1
        across = sign * (gap + swing * (1 + np.cos(phase)) / 2) / 2 + drift * time
        return np.array([across, 0]) + sign * radius * np.array([0.5 * np.cos(phase), way * np.sin(phase)])

    for number in range(round(seconds * RATE)):
        time, hands = number / RATE, []
        if number % 3 == 0:
            shapes = (known[rng.integers(len(known), size=2)] + rng.normal(0, 0.015, (2, 63))).astype(np.float32)
        for index, side in enumerate(sides):
            x, y = (320, 240) + SIZE * place(side, time)
            velocity = tuple((place(side, time + 0.01) - place(side, time)) / 0.01)
            box = (x - 40, y - 50, x + 40, y + 50)
            hands.append(HandTrack(index + 1, side, "visible", box, velocity, SIZE, 0.9, shapes[index], np.empty(0)))
        touch = len(hands) == 2 and abs(hands[0].box[0] - hands[1].box[0]) < 80
        moment = Moment(stream, number, time)
        frames.append(HandTracks(moment, VIEW, tuple(hands), touch, (0, 0, 1, 1) if touch else None))
    return frames


def examples(label, poses, **manner):
    return [Example(label, str(seed), rubbing(poses, seed, **manner)) for seed in range(2)]


@cache
def model():
    return teach([*examples("palms", 1), *examples("backs", 2)])


@pytest.mark.parametrize(("poses", "expected"), [(1, ["palms"]), (2, ["backs"]), (3, [])])
def test_erratic_readings_give_the_one_gesture_that_showed_them(poses, expected):
    assert labels(model(), rubbing(poses, 9, seconds=6)) == expected


def test_repetitions_are_counted_by_the_examples_period():
    assert outcomes(model(), rubbing(1, 9, seconds=5))[-1].belief.repetitions == pytest.approx(5 / PERIOD, abs=1)


@pytest.mark.parametrize(
    "manner",
    [{"radius": 0}, {"radius": 0, "drift": 1.0}, {"gap": 3}, {"sides": ("right",)}, {"sides": ()}],
    ids=["clasped", "clasped and walking", "apart", "one hand", "no hand"],
)
def test_the_same_poses_are_no_gesture_unless_both_hands_rub(manner):
    assert labels(model(), rubbing(1, 9, **manner)) == []


@pytest.mark.parametrize(("way", "expected"), [(1, "forward"), (-1, "back")])
def test_two_ways_round_are_told_apart(way, expected):
    taught = teach([*examples("forward", 1), *examples("back", 1, way=-1)])
    assert labels(taught, rubbing(1, 9, way=way)) == [expected]


def test_a_movement_filed_under_none_is_ignored():
    def half_alike(seed):
        alike, other = rubbing(1, seed), rubbing(3, seed)
        return [
            HandTracks(frame.moment, VIEW, (frame.hands[0], twin.hands[1]), True, frame.occlusion)
            for frame, twin in zip(alike, other, strict=True)
        ]

    assert labels(teach(examples("palms", 1)), half_alike(9)) == ["palms"]
    taught = teach([*examples("palms", 1), Example("_none", "half", half_alike(5))])
    assert labels(taught, half_alike(9)) == []
    assert labels(taught, rubbing(1, 9)) == ["palms"]


def test_hands_that_part_as_in_clapping_are_left_to_their_chain():
    fitted = teach([*examples("clap", 1, swing=2.5), *examples("palms", 2)]).fitted
    assert fitted["repertoire_gestures"].tolist() == [1]


def test_a_stored_model_keeps_its_repertoires(tmp_path):
    save_model(model(), tmp_path / "model")
    assert labels(load_model(tmp_path / "model"), rubbing(2, 9)) == ["backs"]


@pytest.mark.parametrize("seed", range(5))
def test_likeness_equals_its_plain_formula(seed):
    known, value = np.split(np.random.default_rng(seed).normal(0, 0.2, (8, EDGES[-1])), [7])
    distances = np.add.reduceat((known - value) ** 2, EDGES[:-1], axis=1)
    ratios = np.average(np.maximum(0.9 - np.log1p(distances), -1.5), axis=1, weights=[each.gain for each in GROUPS])
    assert Likeness(known, np.array([0, 3])).ratios(value)[0] == pytest.approx([ratios[:3].max(), ratios[3:].max()])
