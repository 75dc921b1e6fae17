"""Entwined hands, on generated tracks in which every reading is drawn at random from the gesture's own poses."""

from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from performances import labels, outcomes

from bimanual_ros.features.landmarks import APPEARANCE_LENGTH, LANDMARKS
from bimanual_ros.recognition.chains.exemplars import EDGES, Likeness
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import HandTrack, HandTracks
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach

SIZE, RATE, PERIOD = 100.0, 30, 0.5  # px, Hz, s
VIEW = View("learned", 640, 480, np.eye(2), np.eye(2, 3), None, LANDMARKS)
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


def looking(kind, frames):
    """The same tracks, with an appearance that scatters around the kind's own."""
    usual, rng = np.random.default_rng(kind).uniform(30, 60, APPEARANCE_LENGTH), np.random.default_rng(len(frames))

    def seen(hand):
        return replace(hand, appearance=rng.normal(usual, 3).astype(np.uint8))

    return [replace(frame, hands=tuple(map(seen, frame.hands))) for frame in frames]


def examples(label, poses, **manner):
    return [Example(label, str(seed), rubbing(poses, seed, **manner)) for seed in range(2)]


@cache
def model():
    return teach([*examples("palms", 1), *examples("backs", 2)])


@cache
def model_with_appearance(either_hand=False):
    """Two gestures with the very same landmarks."""
    kinds = {"flat": 1, "interlaced": 2}
    shown = [Example(label, str(seed), looking(kinds[label], rubbing(1, seed))) for label in kinds for seed in range(2)]
    return teach(shown, TeachingSettings(either_hand=either_hand))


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


@pytest.mark.parametrize("either_hand", [False, True])
@pytest.mark.parametrize(("kind", "expected"), [(1, ["flat"]), (2, ["interlaced"]), (3, [])])
def test_gestures_with_the_same_landmarks_are_told_apart_by_appearance(kind, expected, either_hand):
    assert labels(model_with_appearance(either_hand), looking(kind, rubbing(1, 9))) == expected


def test_a_lone_hand_counts_only_if_it_looks_as_it_did_with_the_other_behind_it():
    def alone():
        return rubbing(1, 9, sides=("right",))

    assert labels(model_with_appearance(), looking(1, alone())) == ["flat"]
    assert labels(model_with_appearance(), looking(3, alone())) == []
    assert labels(model_with_appearance(), alone()) == []
    assert labels(model(), looking(1, alone())) == []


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
    assert fitted["exemplar_gestures"].tolist() == [1]


@pytest.mark.parametrize(("glimpses", "entwined"), [([0, 0], False), ([5, 0], False), ([5, 5, 5], True), ([12], True)])
def test_a_glimpse_of_the_covered_hand_tells_rubbing_from_a_one_handed_gesture(glimpses, entwined):
    def shown(seed, glimpse):
        both, one = rubbing(1, seed), rubbing(1, seed, sides=("left",))
        return [*one[:40], *both[40 : 40 + glimpse], *one[40 + glimpse :]]

    fitted = teach([Example("rub", str(seed), shown(seed, frames)) for seed, frames in enumerate(glimpses)]).fitted
    assert ("exemplar_gestures" in fitted) == entwined


@pytest.mark.parametrize("believed", [0, 40], ids=["dropped at once", "believed to be behind the other"])
@pytest.mark.parametrize("count", [1, 3, 8])
def test_a_false_second_hand_does_not_add_up_over_the_examples(count, believed):
    def shown(seed):
        both, one = rubbing(1, seed), rubbing(1, seed, sides=("left",))
        covered = [replace(f, hands=(f.hands[0], replace(f.hands[1], state="occluded", missed=True))) for f in both]
        return [*one[:40], *both[40:43], *covered[43 : 43 + believed], *one[43 + believed :]]

    assert "exemplar_gestures" not in teach([Example("wipe", str(n), shown(n)) for n in range(count)]).fitted


def test_a_stored_model_keeps_its_exemplars(tmp_path):
    save_model(model(), tmp_path / "model")
    assert labels(load_model(tmp_path / "model"), rubbing(2, 9)) == ["backs"]


def test_a_model_of_format_2_opens_whole_and_learns_more():
    stored = load_model(Path(__file__).with_name("models") / "format-2.npz")
    ((first, *others),), original = (each.tracks for each in stored.examples), looking(1, rubbing(1, 0, seconds=2))
    assert len(others) == len(original) - 1
    for hand, twin in zip(first.hands, original[0].hands, strict=True):
        assert (*hand.box, *hand.shape) == pytest.approx((*twin.box, *twin.shape))
        assert hand.appearance.tolist() == twin.appearance.tolist()
    assert labels(stored, looking(1, rubbing(1, 9))) == ["palms"]
    more = teach([*stored.examples, Example("backs", "new", looking(2, rubbing(2, 0)))])
    assert labels(more, looking(2, rubbing(2, 9))) == ["backs"]


@pytest.mark.parametrize("seed", range(5))
def test_likeness_equals_its_plain_formula(seed):
    known, value = np.split(np.random.default_rng(seed).normal(0, 0.2, (8, EDGES[-1])), [7])
    known[::2, EDGES[-2] :] = 0  # no appearance
    distances = np.add.reduceat((known - value) ** 2, EDGES[:-1], axis=1)
    pose, fingers, course, appearance = np.maximum(0.9 - np.log1p(distances), -1.5).T
    shape = pose + 0.5 * fingers
    shape[1::2] = (shape * 0.4 / 1.5 + 1.1 * appearance)[1::2]
    ratios = (shape + 0.4 * course) / 1.9
    assert Likeness(known, np.array([0, 3])).ratios(value)[0] == pytest.approx([ratios[:3].max(), ratios[3:].max()])
