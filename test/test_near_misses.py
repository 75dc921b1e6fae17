"""The movement counts, not the hands that make it: near misses, poses, repeats and other people, all generated."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from performances import GESTURES, announced, example, labels, model_of, outcomes, shown, tracks_of

from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.records.segments import PARTS
from bimanual_ros.scenes.gestures import key, symmetric
from bimanual_ros.scenes.hand_model import LEAN, PLACE, POSE, POSES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.teaching.training import teach

STROKES = ("spread", "cross", "pull down")


def rekeyed(label, change, duration=None):
    script = GESTURES[label]
    return replace(script, right=change(script.right), left=change(script.left), duration=duration or script.duration)


NEAR_MISSES = {
    "withdrawn": lambda label: rekeyed(label, lambda keys: keys[[0, 0]], 0.1),
    "held": lambda label: rekeyed(label, lambda keys: keys[[0, 0]], 2.0),
    "backwards": lambda label: rekeyed(label, lambda keys: keys[::-1]),
    "broken off": lambda label: rekeyed(label, lambda keys: np.array([keys[0], 0.3 * keys[0] + 0.7 * keys[1]]), 0.4),
}


# To break off "pull down" and lower the hands is to make it. So is to reach from rest to the end of "cross".
@pytest.mark.parametrize(
    ("miss", "label"),
    sorted(set(product(NEAR_MISSES, STROKES)) - {("broken off", "pull down"), ("backwards", "cross")}),
)
def test_a_near_miss_gives_no_event(miss, label):
    assert labels(model_of((label,)), tracks_of(perform([NEAR_MISSES[miss](label)], 21))) == []


def test_the_same_hands_moved_another_way_are_rejected_for_their_motion():
    apart = symmetric("apart", 1.0, key(-1.2, -0.5), key(-2.2, -0.5))
    upward = symmetric("upward", 1.0, key(-1.7, 0.0), key(-1.7, -1.0))
    model = teach(Example("apart", str(seed), tracks_of(perform([apart], seed))) for seed in range(2))
    results = outcomes(model, tracks_of(perform([upward, apart], 9, rest=1.0)))
    assert [each.gesture.label for each in results if each.gesture] == ["apart"]
    assert next((each.rejection.reason, each.rejection.missing) for each in results if each.rejection) == (
        "incomplete",
        "motion",
    )
    said = next(str(each.rejection) for each in results if each.rejection)
    assert said == "ignored: incomplete (nearest: apart, without its motion)"


@pytest.mark.parametrize(
    ("label", "keys", "pose", "missing"),
    [("spread", [0], "open", "begin"), ("cross", [2], "fist", "end"), ("pull down", [1, 2], "open", "end")],
)
def test_a_rejection_names_the_part_that_was_missing(label, keys, pose, missing):
    def other_shape(all_keys):
        changed = all_keys.copy()
        changed[keys, POSE] = POSES[pose]
        return changed

    results = outcomes(model_of((label,)), tracks_of(perform([rekeyed(label, other_shape)], 21)))
    assert not any(each.gesture for each in results)
    (rejection,) = [each.rejection for each in results if each.rejection]
    assert (rejection.reason, rejection.missing) == ("incomplete", missing)


def test_the_event_and_the_belief_show_each_part():
    model, tracks, gesture = model_of(), shown("cross")[0], model_of().labels.index("cross")
    segmenter = Segmenter(model)
    events = [event for frame in tracks if len((event := segmenter.step(frame)).left)]
    best = max(events, key=lambda event: event.left[gesture])
    evidence, shares = (
        each.reshape(3, len(PARTS), -1)[..., gesture] for each in (best.part_evidence, best.part_shares)
    )
    assert shares.sum() == pytest.approx(1) and shares.any(axis=0).tolist() == [True, True, False, True]
    assert (evidence.sum(axis=0)[shares.any(axis=0)] > 0).all()
    (belief,) = [each.belief for each in outcomes(model, tracks) if each.gesture]
    begin, occlusion, middle, end = belief.parts.reshape(len(PARTS), -1)[:, gesture]
    assert min(begin, end) > 0.8 and 0.2 < occlusion < middle == 1


FRAME = symmetric("frame", 1.5, *[key(-0.8, -0.6, "corner", 0.2)] * 2)


@cache
def with_pose():
    poses = [Example("frame", str(seed), tracks_of(perform([FRAME], seed))) for seed in range(2)]
    return teach([*poses, *(example("spread", take) for take in range(2))])


@pytest.mark.parametrize("seconds", [0.8, 6.0])
def test_a_two_handed_pose_is_announced_once_within_half_a_second(seconds):
    performance = perform([replace(FRAME, duration=seconds)], 8)
    (gesture,) = announced(with_pose(), tracks_of(performance))
    assert gesture.label == "frame" and gesture.moment.time <= performance.spans[0].start + 0.5


def test_a_pose_that_the_hands_only_pass_through_is_no_event():
    passing = symmetric("passing", 1.0, key(-2.2, -0.6, "corner", 0.2), key(-0.4, -0.6, "corner", 0.2))
    assert labels(with_pose(), tracks_of(perform([passing], 8))) == []


@pytest.mark.parametrize("label", STROKES)
def test_a_gesture_made_twice_in_a_row_gives_two_events(label):
    assert labels(model_of(), shown(label, label, rest=0)[0]) == [label, label]


def by_a_stranger(label, lean=0.15):
    """Smaller, higher, more slowly, and with the hands leaning outward."""

    def change(keys):
        keys = keys.copy()
        keys[:, PLACE] = 0.75 * keys[:, PLACE] - (0, 0.3)
        keys[:, LEAN] += lean * np.sign(keys[0, 0])
        return keys

    return rekeyed(label, change, 1.3 * GESTURES[label].duration)


def test_one_example_serves_someone_who_makes_the_gesture_otherwise():
    assert labels(model_of(takes=1), tracks_of(perform([by_a_stranger(label) for label in STROKES], 33))) == [*STROKES]


def test_a_second_teacher_helps_and_lets_nothing_else_in():
    second = Example("spread", "second", tracks_of(perform([by_a_stranger("spread", lean=-0.4)], 5)))
    one, two = teach([example("spread", 0)]), teach([example("spread", 0), second])
    stranger = tracks_of(perform([by_a_stranger("spread", lean=-0.4)], 6))
    assert announced(two, stranger)[0].confidence > max(
        (each.confidence for each in announced(one, stranger)), default=0
    )
    assert labels(two, shown("clap", "cross", "wave", "pull down", "circle")[0]) == []


@pytest.mark.parametrize("before", ["clap", "circle", "cross"])
def test_what_came_before_does_not_change_the_answer(before):
    alone, lead = shown("spread", rest=1.0)[0], shown(before, rest=1.0)[0]
    shift = round(lead[-1].moment.time + 0.55)  # a whole number of ticks

    def later(frame):
        moment, last = frame.moment, lead[-1].moment
        return replace(
            frame, moment=replace(last, sequence=last.sequence + 1 + moment.sequence, time=moment.time + shift)
        )

    lead = [replace(frame, moment=replace(frame.moment, last=False)) for frame in lead]
    (expected,), found = announced(model_of(), alone), announced(model_of(), [*lead, *map(later, alone)])[-1]
    assert (found.label, found.confidence) == (expected.label, pytest.approx(expected.confidence, abs=1e-3))
    assert found.start - shift == pytest.approx(expected.start, abs=1e-3)
