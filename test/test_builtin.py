"""The built-in gestures on generated landmarks, through the tracker, the segmenter and fusion."""

import math
from dataclasses import replace

import numpy as np
import pytest

from bimanual_ros.builtin.explaining import conditions
from bimanual_ros.builtin.performances import (
    FACE,
    HAND_SIZE,
    HEIGHT,
    POSES,
    RATE,
    TO_BODY,
    TO_CAMERA,
    VIEW,
    WIDTH,
    Placed,
    example_of,
    shown,
    tracks_of,
)
from bimanual_ros.builtin.rules import RULES
from bimanual_ros.builtin.settings import BUILTIN_LABELS
from bimanual_ros.builtin.skeleton import FIST, INDEX_OUT, OPEN, THUMB_OUT, Shape
from bimanual_ros.builtin.stage import segmenter_for
from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import CORRECTION_PREFIX, Example
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.teaching.training import teach

(STOP,), (WAVE,), (THUMBS_UP,), (POINT,) = (POSES[label] for label in ("stop", "wave", "thumbs_up", "point"))
PAUSE = [[]] * 45


def events(frames, model=None, view=VIEW, rate=RATE, builtin="all", **settings):
    return list(Pipeline(model, Config(builtin=builtin, **settings)).gestures(tracks_of(frames, view, rate)))


def heard(*arguments, **settings):
    return [gesture.label for gesture in events(*arguments, **settings)]


def mirrored(hand):
    def flip(vector):
        return (-vector[0], *vector[1:])

    side = "left" if hand.side == "right" else "right"
    return replace(hand, side=side, wrist=flip(hand.wrist), along=flip(hand.along), palm=flip(hand.palm))


def still(hand, seconds):
    return [[hand]] * round(seconds * RATE)


def test_every_built_in_name_has_a_rule_and_a_performance():
    assert tuple(RULES) == tuple(POSES) == BUILTIN_LABELS


@pytest.mark.parametrize("label", BUILTIN_LABELS)
@pytest.mark.parametrize("rate", [10, 30, 60])
def test_each_is_announced_once_promptly_with_either_hand(label, rate):
    for hands in (POSES[label], [mirrored(hand) for hand in POSES[label]]):
        (gesture,) = events(shown(hands, 5, rate), rate=rate)
        assert gesture.label == label and gesture.confidence > 0.85
        assert gesture.moment.time < 0.4 + 1.2


@pytest.mark.parametrize("label", BUILTIN_LABELS)
def test_each_works_without_a_face_and_again_after_a_pause(label):
    once = shown(POSES[label])
    assert heard(once + PAUSE + once, view=replace(VIEW, face=None)) == [label] * 2


@pytest.mark.parametrize("label", BUILTIN_LABELS)
def test_a_shape_in_passing_is_no_gesture(label):
    assert heard(shown(POSES[label], 0.1)) == []


@pytest.mark.parametrize("label", BUILTIN_LABELS)
def test_a_gesture_that_is_off_gives_nothing_and_is_not_taken_for_another(label):
    assert heard(shown(POSES[label], 3), builtin=[other for other in BUILTIN_LABELS if other != label]) == []


def test_none_is_on_unless_asked_for():
    pipeline = Pipeline()
    assert pipeline.labels == ()
    assert not any(result.outcome for result in pipeline.run(example_of("stop").tracks))


LEANING_OUT = Placed("right", OPEN, (-1.0, 1.2), (-0.6, -1, 0), TO_CAMERA)
PRAYING = Placed("right", OPEN, (-0.1, 1.9), (0, -1, 0), (1, 0, 0))
MEETING = Placed("right", INDEX_OUT, (-0.6, 2.2), (1, -1, 0), TO_BODY)
CUPPED = Placed("right", OPEN, (-0.15, 1.3), (-0.7, -1, 0), (1, -0.7, 0))
FOLDED = Placed("right", FIST, (0.6, 2.0), (1, -0.1, 0), TO_BODY)
GUARD = Placed("right", FIST, (-0.6, 1.2), (0.1, -1, 0), TO_BODY)
LOOK_ALIKES = {
    "the back of a raised hand": [replace(STOP, palm=TO_BODY)],
    "a palm on its side": [replace(STOP, along=(-1, -0.3, 0))],
    "a palm at the hip": [STOP.moved(0, 2.5)],
    "four fingers": [replace(STOP, shape=Shape((0, 0, 0, 0), "folded"))],
    "two fingers": [replace(STOP, shape=Shape((0, 0, 1, 1), "folded"))],
    "a raised fist": [replace(STOP, shape=FIST)],
    "an open hand by the ear": [replace(STOP, wrist=(-0.45, 0.6))],
    "a thumb to the side": [replace(STOP, shape=THUMB_OUT)],
    "a thumb and a little finger": [replace(THUMBS_UP, shape=Shape((1, 1, 1, 0), "out"))],
    "a thumb at the hip": [THUMBS_UP.moved(0, 2.2)],
    "a thumb on the table under a talking hand": [THUMBS_UP.moved(0, 1.3), mirrored(replace(GUARD, wrist=(-1.5, 2)))],
    "a finger on the lips": [Placed("right", INDEX_OUT, (-0.1, 1.1), (0, -1, 0), (1, 0, 0))],
    "a finger on the chest": [Placed("right", INDEX_OUT, (-0.7, 1.9), (1, -0.4, 0.5), (0, 1, 0))],
    "a finger that hangs": [Placed("right", INDEX_OUT, (-1.2, 3.2), (0, 1, 0), TO_BODY)],
    "praying hands": [PRAYING, mirrored(PRAYING)],
    "two fingertips that meet": [MEETING, mirrored(MEETING)],
    "hands that cup the chin": [CUPPED, mirrored(CUPPED)],
    "folded arms": [FOLDED, mirrored(FOLDED)],
    "a boxer's guard": [GUARD, mirrored(GUARD)],
    "a T upside down": [POSES["time_out"][0].moved(0, 1.1), POSES["time_out"][1]],
}


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_look_alikes_give_nothing(name):
    assert heard(shown(LOOK_ALIKES[name], 3)) == []


def test_two_palms_that_lean_apart_are_one_stop_and_no_crossed_arms():
    assert heard(shown([LEANING_OUT, mirrored(LEANING_OUT)], 3)) == ["stop"]


def test_crossed_arms_may_have_flat_hands():
    assert heard(shown([replace(hand, shape=OPEN) for hand in POSES["crossed_arms"]])) == ["crossed_arms"]


def test_crossed_fists_count_when_their_sides_are_mistaken():
    mistaken = [replace(hand, side=mirrored(hand).side, palm=TO_CAMERA) for hand in POSES["crossed_arms"]]
    assert heard(shown(mistaken)) == ["crossed_arms"]


def test_a_thumb_counts_over_a_half_open_index_finger():
    assert heard(shown([replace(THUMBS_UP, shape=Shape((0.5, 1, 1, 1), "out"))])) == ["thumbs_up"]


def test_pointing_at_the_floor_is_a_point():
    assert heard(shown([replace(POINT, wrist=(-2.0, 2.8), along=(-1, 1, 0))])) == ["point"]


def test_a_stop_wins_over_what_the_other_hand_shows():
    assert heard(shown([STOP, mirrored(POINT)], 4)) == ["stop"]


def test_a_pose_needs_longer_while_the_other_hand_takes_part():
    both = [STOP, replace(mirrored(GUARD), wrist=(-0.3, 1.3))]
    assert heard(shown([STOP], 0.8)) == heard(shown(both, 2)) == ["stop"]
    assert heard(shown(both, 0.8)) == []


def test_a_loose_shape_needs_longer_and_is_believed_less():
    (plain,), (loose,) = (events(shown([hand], 3)) for hand in (STOP, replace(STOP, along=(-0.85, -1, 0))))
    assert loose.moment.time > plain.moment.time + 0.2 and loose.confidence < plain.confidence


def test_strictness_asks_for_a_plainer_shape():
    loose = replace(STOP, along=(-0.85, -1, 0))
    assert heard(shown([loose], 3), gesture_strictness=["stop=100"]) == []
    assert heard(shown([STOP], 3), strictness=1000.0) == ["stop"]


@pytest.mark.parametrize(("swing", "pace"), [(0.08, 3.5), (0.12, 1.2), (0.3, 0.8), (0.5, 2.0)])
def test_waves_of_any_usual_size_and_pace_are_no_stop(swing, pace):
    assert heard(shown([replace(WAVE, swing=swing, pace=pace)], 3)) == ["wave"]


def test_a_waves_repetitions_are_counted():
    results = Pipeline(config=Config(builtin="wave")).run(tracks_of(shown([WAVE], 4)))
    assert max(result.outcome.belief.repetitions for result in results) == pytest.approx(8, abs=1)


def test_a_palm_that_lingers_after_a_wave_is_a_stop_only_when_it_stays():
    waving = shown([WAVE], 1.5)[:-12]
    assert heard(waving + still(WAVE, 0.8)) == ["wave"]
    assert heard(waving + still(WAVE, 2)) == ["wave", "stop"]


def test_half_a_wave_does_not_end_in_a_stop():
    assert heard(shown([WAVE], 0.5)[:-12] + still(WAVE, 0.8)) in ([], ["wave"])


def test_a_palm_that_sweeps_past_is_no_stop():
    assert heard([[STOP.moved(-1.5 * frame / RATE, 0)] for frame in range(45)]) == []


def moved_picture(shift, camera):
    """A raised palm and its face, which are `shift(time)` px to the side. The scene moves with them if `camera`."""
    shifts = [shift(frame / RATE) for frame in range(60)]
    tracks = tracks_of([[STOP.moved(x / HAND_SIZE, 0)] for x in shifts])
    for each, x, step in zip(tracks, shifts, np.diff(shifts, prepend=shifts[0]), strict=True):
        face = None if camera else (FACE[0] + x, FACE[1], FACE[2] + x, FACE[3])
        view = replace(VIEW, face=face, camera_motion=np.array([[1, 0, step * camera], [0, 1, 0]]))
        yield replace(each, view=view)


def swaying(time):
    return 15 * math.sin(9 * time)


@pytest.mark.parametrize(("shift", "camera"), [(swaying, True), (swaying, False), (lambda time: 120 * time, False)])
def test_a_palm_is_a_stop_from_a_swaying_camera_and_on_a_walking_person(shift, camera):
    gestures = Pipeline(config=Config(builtin="all")).gestures(moved_picture(shift, camera))
    assert [gesture.label for gesture in gestures] == ["stop"]


def test_a_hand_that_is_lost_for_a_moment_is_not_announced_again():
    assert heard(still(STOP, 2) + [[]] * 15 + still(STOP, 2)) == ["stop"]


def test_belief_lasts_while_the_pose_does():
    results = list(Pipeline(config=Config(builtin="stop")).run(tracks_of(still(STOP, 6))))
    assert np.mean([result.outcome.belief.root[0] > 0.9 for result in results[RATE:]]) > 0.95


def test_no_hold_spans_a_gap_or_a_change_of_operator():
    tracks = tracks_of(still(STOP, 0.8))
    late = [replace(each, moment=replace(each.moment, time=each.moment.time + 2)) for each in tracks]
    other = [replace(each, view=replace(VIEW, person=2)) for each in tracks]
    pipeline = Pipeline(config=Config(builtin="stop"))
    assert [len(list(pipeline.gestures(tracks[:12] + rest[12:]))) for rest in (tracks, late, other)] == [1, 0, 0]


def test_a_point_carries_its_ray():
    pipeline = Pipeline(config=Config(builtin="point"), calibration=Calibration(WIDTH, HEIGHT, 600, 600, 320, 240))
    (gesture,) = pipeline.gestures(example_of("point").tracks)
    assert gesture.ray.side == "right" and gesture.ray.direction[0] < -0.9


def test_a_built_in_gesture_can_wake_and_be_always_armed():
    stop, wave, thumb = (shown(POSES[label]) + PAUSE for label in ("stop", "wave", "thumbs_up"))
    said = heard(thumb + stop + wave + thumb, wake_gesture="wave", always_armed=["stop"])
    assert said == ["stop", "wave", "thumbs_up"]
    with pytest.raises(InputError, match=r"wake_gesture.*'wave', only stop"):
        Pipeline(config=Config(builtin="stop", wake_gesture="wave"))


def test_a_movement_that_is_none_of_them_is_rejected_with_the_nearest():
    nearly = replace(THUMBS_UP, along=(1, -1.6, 0))
    results = Pipeline(config=Config(builtin="all")).run(tracks_of(shown([nearly]) + PAUSE))
    assert [each.nearest_label for result in results if (each := result.outcome.rejection)] == ["thumbs_up"]


def test_fed_hands_need_no_depth():
    pipeline = Pipeline(config=Config(builtin="all"))
    results = [
        pipeline.feed_hands([hand.pixels()[:, :2] for hand in hands], number / RATE, (WIDTH, HEIGHT), face=FACE)
        for number, hands in enumerate(shown([STOP]) + PAUSE + shown([THUMBS_UP]))
    ]
    assert [result.gesture.label for result in results if result.gesture] == ["stop", "thumbs_up"]


def test_an_unknown_name_gets_the_choices():
    with pytest.raises(InputError, match="no built-in gesture 'stpo'; the choices are all, stop, wave, thumbs_up"):
        Config(builtin=["wave", "stpo"])


def test_the_conditions_say_what_failed():
    def failed(label, hands, seconds):
        return [each.text for each in conditions(label, tracks_of(shown(hands, seconds))) if not each.met]

    assert all(failed(label, POSES[label], 1.5) == [] for label in BUILTIN_LABELS)
    assert failed("stop", [STOP], 0.1) == ["it is held for 0.5 s"]
    assert failed("stop", [replace(STOP, palm=TO_BODY)], 1)[0] == "the palm faces the camera"
    assert failed("time_out", [STOP], 1) == ["both hands are seen"]


def grab(palm_time):
    """A raised palm waits, closes and is pulled across the body."""
    pull = [[replace(STOP, shape=FIST).moved(frame / 10, frame / 40)] for frame in range(24)]
    return shown([STOP], palm_time)[:-12] + pull + shown(pull[-1], 0)[12:]


def taught(label, *takes, prefix="", **options):
    examples = [Example(label, f"{prefix}{number}", tracks_of(take)) for number, take in enumerate(takes)]
    return teach(examples, TeachingSettings(**options))


@pytest.mark.parametrize("palm_time", [0.6, 0.9, 1.3])
def test_a_taught_gesture_that_starts_with_a_raised_palm_is_not_taken_for_a_stop(palm_time):
    model = taught("grab", grab(0.8), grab(0.9))
    assert heard(grab(palm_time)) == ["stop"]
    assert heard(grab(palm_time) + PAUSE, model) == ["grab"]


def test_a_taught_gesture_that_ends_in_a_raised_palm_is_not_followed_by_a_stop():
    model = taught("release", grab(0.3)[::-1])
    assert heard(grab(0.8)[::-1] + PAUSE, model) == ["release"]


def test_beside_such_a_gesture_a_stop_needs_longer_only_where_that_one_is_made():
    model = taught("grab", grab(0.8))
    (there,), (elsewhere,) = (events(shown([hand], 4), model) for hand in (STOP, mirrored(STOP)))
    assert there.label == elsewhere.label == "stop"
    assert elsewhere.moment.time < 1.2 < there.moment.time < 3


def test_a_taught_pose_of_the_same_shape_keeps_its_name():
    model = taught("halt", shown([STOP], 2))
    assert heard(shown([STOP], 8) + PAUSE + shown([THUMBS_UP]), model) == ["halt", "thumbs_up"]


def test_a_taught_label_takes_the_place_of_the_built_in_one():
    model = taught("stop", grab(0.2))
    assert Pipeline(model, Config(builtin="all")).labels == BUILTIN_LABELS
    assert heard(shown([mirrored(STOP)], 2), model) == []
    assert heard(grab(0.2) + PAUSE + shown([WAVE]), model) == ["stop", "wave"]


def test_a_correction_adds_to_the_built_in_gesture():
    own_way = shown([replace(STOP, palm=TO_BODY)], 2)
    model = taught("stop", own_way, prefix=CORRECTION_PREFIX)
    assert heard(own_way + PAUSE + shown([mirrored(STOP)], 2), model) == ["stop", "stop"]


def test_a_false_event_corrected_as_none_does_not_come_back():
    model = taught("_none", shown([THUMBS_UP], 1)[:-12], prefix=CORRECTION_PREFIX)
    assert heard(shown([THUMBS_UP], 8), model) == []
    assert (
        heard(shown([mirrored(THUMBS_UP)]) + PAUSE + shown([THUMBS_UP.moved(-0.8, -0.9)]), model) == ["thumbs_up"] * 2
    )


def test_no_correction_switches_the_stop_off():
    model = taught("_none", shown([STOP], 1)[:-12], prefix=CORRECTION_PREFIX)
    assert heard(shown([STOP], 3), model) == []
    assert heard(shown([STOP], 6), model) == ["stop"]


@pytest.mark.parametrize("scorer", ["chains", "discrete", "graph"])
def test_taught_gestures_are_decided_as_they_are_alone(scorer):
    circle = [[GUARD.moved(math.cos(frame / 5) - 1, math.sin(frame / 5))] for frame in range(32)]
    take = shown(circle[0], 0)[:12] + circle + shown(circle[-1], 0)[12:]
    model = taught("circle", take, take[1:], take[2:], scorer=scorer)
    frames = take + PAUSE + shown([THUMBS_UP]) + PAUSE
    alone, mixed = events(frames, model, builtin=()), events(frames, model)
    assert [each.label for each in mixed] == ["circle", "thumbs_up"]
    assert (mixed[0].moment, mixed[0].start) == (alone[0].moment, alone[0].start)


def test_the_model_may_be_exchanged():
    segmenter = segmenter_for(None, ["stop"])
    frame = example_of("stop").tracks[0]
    before = segmenter.step(frame)
    segmenter.model = taught("grab", grab(0.2))
    after = segmenter.step(frame)
    assert (before.labels, after.labels) == (("stop",), ("grab", "stop")) and before.model_id != after.model_id
