from dataclasses import replace
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.features.outline import ShapeFeatures
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.postures.classifier import PostureClassifier
from bimanual_ros.postures.features import palm_place
from bimanual_ros.postures.mouse import GestureMouse
from bimanual_ros.postures.rules import built_in_posture
from bimanual_ros.postures.settings import PostureSettings
from bimanual_ros.postures.stage import PostureStage
from bimanual_ros.recognition.examples import POSTURE_PREFIX, Example
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.scenes.gestures import key, mirrored
from bimanual_ros.scenes.hand_model import POSES, draw_hand, outline

RATE = 30
POINTER = PostureSettings(pointer=True)


@cache
def tracked(pose, lean=0.0, side="right", size=60):
    """One frame of a generated hand that is held still."""
    image, state = np.zeros((240, 320, 3), np.uint8), key(-1, 0, pose, lean)
    points = outline(state if side == "right" else mirrored(state), side == "right")
    draw_hand(image, points * size + (160, 140), size, (220, 220, 220))
    pipeline = Pipeline(config=Config(detector="threshold"))
    tracks = [pipeline.step(Frame(Moment(1, n, n / RATE), image)).tracks for n in range(5)][-1]
    return replace(tracks, hands=(replace(tracks.hands[0], side=side),))


def moved(tracks, x, y):
    hand = tracks.hands[0]
    return replace(tracks, hands=(replace(hand, box=tuple(hand.box + np.array([x, y, x, y]) * hand.size)),))


def played(stage, *script, stream=1):
    """`script` alternates a pose (or tracks, or None for no hand) and a number of frames."""
    frames = [shown for shown, count in zip(script[::2], script[1::2], strict=True) for _ in range(count)]
    frames = [replace(tracked("fist"), hands=()) if shown is None else shown for shown in frames]
    frames = [tracked(shown) if isinstance(shown, str) else shown for shown in frames]
    return [stage.step(replace(tracks, moment=Moment(stream, n, n / RATE))) for n, tracks in enumerate(frames)]


def changes(results):
    return [(change.label, change.held) for result in results for change in result.changes]


def lesson(**poses):
    return [Example(POSTURE_PREFIX + label, "1", [tracked(*np.atleast_1d(pose))] * 3) for label, pose in poses.items()]


@pytest.mark.parametrize("pose", POSES)
def test_open_fist_and_pointing_need_no_teaching_and_other_shapes_are_rejected(pose):
    expected = pose if pose in ("open", "fist", "pointing") else None
    assert {built_in_posture(tracked(pose, lean).hands[0]) for lean in (-0.5, 0.0, 0.7)} == {expected}


@pytest.mark.parametrize(
    ("compactness", "fingers", "expected"),
    [(0.451, 1, "pointing"), (0.498, 1, "pointing"), (0.180, 5, "open"), (0.724, 0, "fist")],
)
def test_the_rules_take_the_compactness_of_the_textbooks_left_right_stop_and_none(compactness, fingers, expected):
    hand = tracked({0: "fist", 1: "pointing", 5: "open"}[fingers]).hands[0]
    for value, label in ((compactness, expected), (0.35, None)):
        shape = ShapeFeatures(*hand.shape)._replace(compactness=value)
        assert built_in_posture(replace(hand, shape=np.array(shape))) == label


def test_taught_shapes_are_known_on_either_hand_leaning_and_further_off_and_others_are_rejected():
    classifier = PostureClassifier(lesson(peace="victory", rock="horns", call="phone"))
    expected = {"victory": "peace", "horns": "rock", "phone": "call", "fist": "fist"}
    for pose in ("victory", "horns", "phone", "fist", "flat", "thumb", "corner"):
        hands = [tracked(pose, 0.5), tracked(pose, -0.2, "left"), tracked(pose, size=40)]
        assert {classifier.classify(tracks.hands[0]) for tracks in hands} == {expected.get(pose)}, pose


@pytest.mark.parametrize("detector", ["learned", "skin"])
def test_photographed_hands_are_taught_and_told_apart(shared_data, tmp_path, detector):
    pipeline = Pipeline(config=Config(detector=detector))

    def photographed(name, degrees):
        hand = cv2.imread(str(shared_data / f"hands/{name}.png"), cv2.IMREAD_UNCHANGED)
        hand = cv2.warpAffine(hand, cv2.getRotationMatrix2D((64, 64), degrees, 1), (128, 128))
        image, cover = np.full((360, 480, 3), (110, 90, 60), np.uint8), hand[..., 3:] / 255
        image[100:228, 100:228] = hand[..., :3] * cover + image[100:228, 100:228] * (1 - cover)
        cv2.imwrite(str(tmp_path / "photo.png"), image)
        return [result.tracks for result in pipeline.run(tmp_path / "photo.png")]

    shown = {"halt": photographed("flat", 80), "grip": photographed("fist", 80)}
    classifier = PostureClassifier(Example(POSTURE_PREFIX + label, "1", tracks) for label, tracks in shown.items())
    flat, fist, spread = (photographed(name, 65)[-1].hands[0] for name in ("flat", "fist", "spread"))
    assert (classifier.classify(flat), classifier.classify(fist)) == ("halt", "grip")
    assert classifier.classify(spread) != "grip"
    if detector == "learned":
        assert (built_in_posture(spread), built_in_posture(fist)) == ("open", "fist")


def test_postures_that_look_alike_are_named():
    assert PostureClassifier(lesson(two="victory", rock="horns", peace="victory")).look_alikes() == [("peace", "two")]


def test_pointing_left_and_right_can_be_two_postures():
    leans = {"left": 1.4, "right": -1.4}
    examples = [Example(POSTURE_PREFIX + label, "1", [tracked("pointing", lean)]) for label, lean in leans.items()]
    classifier = PostureClassifier(examples)
    assert [classifier.classify(tracked("pointing", lean).hands[0]) for lean in (1.2, -1.6)] == ["left", "right"]


def test_a_clip_teaches_the_raised_hand_not_the_idle_one_nor_its_way_up():
    idle = moved(tracked("flat", side="left"), 0, 2).hands
    clip = [moved(tracked("thumb"), 0, 1.5)] * 20 + [tracked("corner")] * 2 + [tracked("victory")] * 10
    example = Example(POSTURE_PREFIX + "peace", "1", [replace(each, hands=each.hands + idle) for each in clip])
    classify = PostureClassifier([example]).classify
    assert [classify(tracked(pose).hands[0]) for pose in ("victory", "flat", "thumb", "corner")] == [
        "peace",
        *[None] * 3,
    ]


def test_teaching_a_built_in_shape_renames_it_and_the_pointer_says_what_it_lacks():
    model = SimpleNamespace(examples=lesson(stop="open"))
    assert PostureClassifier(model.examples).labels == ("stop", "fist", "pointing")
    with pytest.raises(InputError, match="pointer_postures: the model has no posture open"):
        PostureStage(model, POINTER)


def test_a_posture_is_taken_and_left_once_despite_flicker():
    results = played(
        PostureStage(), "open", 10, "fist", 2, "open", 3, None, 3, "open", 5, "flat", 3, "fist", 12, None, 12
    )
    assert changes(results) == [("open", True), ("open", False), ("fist", True), ("fist", False)]
    assert next(index for index, result in enumerate(results) if result.held) == 0.2 * RATE


def test_a_hand_whose_side_is_corrected_is_never_held_on_both():
    results = played(
        PostureStage(),
        "open",
        10,
        replace(tracked("open"), hands=(replace(tracked("open").hands[0], side="left"),)),
        10,
    )
    assert max(len(result.held) for result in results) == 1
    assert results[-1].held[0].side == "left"


def test_shapes_in_passing_are_no_posture():
    assert not changes(played(PostureStage(), "open", 4, "pointing", 4, "fist", 4, "open", 4))


def test_a_new_stream_or_a_recordings_end_leaves_every_posture():
    stage = PostureStage()
    played(stage, "open", 10)
    assert changes(played(stage, "fist", 10, stream=2)) == [("open", False), ("fist", True)]
    assert changes([stage.step(replace(tracked("fist"), moment=Moment(2, 10, 0.4, last=True)))]) == [("fist", False)]


@pytest.mark.parametrize(
    ("route", "after_a", "after_b", "after_c"),
    [
        ("A", (0, 0), (1, 0), (0, 1)),  # state 1: stay, E12, E13
        ("AB", (0, 0), (1, 0), (1, 1)),  # state 2: E21, stay, E24
        ("AC", (0, 0), (1, 0), (0, 1)),  # state 3: E31, E32, stay
        ("ABC", (0, 0), (0, 0), (1, 1)),  # state 4: E41, E41, stay
    ],
)
def test_every_transition_of_the_mouse(route, after_a, after_b, after_c):
    tracks, shapes = tracked("open"), dict(zip("ABC", POINTER.pointer_postures, strict=True))
    for last, buttons in zip("ABC", (after_a, after_b, after_c), strict=True):
        mouse = GestureMouse(POINTER)
        assert [mouse.step(tracks, tracks.hands[0], shapes[shape]) for shape in route + last][-1].buttons == buttons


def test_the_pointer_is_off_unless_asked_for():
    assert played(PostureStage(), "open", 10)[-1].pointer is None


def test_the_axes_follow_the_hand_smoothly_from_where_it_opened():
    results = played(PostureStage(None, POINTER), "open", 10, moved(tracked("open"), 0.85, -3), 30)
    sideways = [result.pointer.axes[0] for result in results]
    assert sideways[:10] == [0] * 10
    assert all(0 <= after - before < 0.2 for before, after in pairwise(sideways))
    assert results[-1].pointer.axes == pytest.approx((0.5, 1), abs=0.01)


def test_pressing_a_button_does_not_move_the_pointer():
    results = played(PostureStage(None, POINTER), "open", 10, "fist", 15, "open", 15, "pointing", 15)
    assert {result.pointer.axes for result in results} == {(0, 0)}
    assert [results[index].pointer.buttons for index in (24, 39, 54)] == [(1, 0), (0, 0), (0, 1)]


@pytest.mark.parametrize(("frames_between", "buttons"), [(15, (1, 0)), (45, (0, 0))])
def test_a_hand_may_close_slowly_but_not_wander_off_in_another_shape(frames_between, buttons):
    results = played(PostureStage(None, POINTER), "open", 10, "flat", frames_between, "fist", 10)
    assert results[-1].pointer.buttons == buttons


def test_a_turning_camera_does_not_move_the_pointer():
    tracks = tracked("open")
    view = replace(tracks.view, camera_motion=np.array([[1, 0, 0.1 * tracks.hands[0].size], [0, 1, 0]]))
    script = [each for n in range(1, 20) for each in (replace(moved(tracks, 0.1 * n, 0), view=view), 1)]
    assert played(PostureStage(None, POINTER), "open", 10, *script)[-1].pointer.axes == (0, 0)


def test_losing_the_hand_lets_go_at_once_and_only_an_open_hand_takes_hold_again():
    dragging = moved(tracked("fist"), 1, 1)
    pointers = [
        each.pointer for each in played(PostureStage(None, POINTER), "open", 10, dragging, 20, None, 1, dragging, 20)
    ]
    assert pointers[29].buttons == (1, 0)
    assert all(pointers[29].axes)
    assert {(pointer.axes, pointer.buttons) for pointer in pointers[30:]} == {((0, 0), (0, 0))}


def test_a_hand_that_the_detector_only_guesses_at_commands_nothing():
    guessed = replace(tracked("fist"), hands=(replace(tracked("fist").hands[0], score=0.2),))
    results = played(PostureStage(None, POINTER), "open", 10, "fist", 10, guessed, 2, "fist", 1)
    assert [result.pointer.buttons for result in results[-4:]] == [(1, 0), (0, 0), (0, 0), (1, 0)]


def test_losing_the_camera_lets_go_at_once():
    stage = PostureStage(None, POINTER)
    played(stage, "open", 10, moved(tracked("fist"), 1, 1), 20)
    lost = stage.lost()
    assert (lost.pointer.axes, lost.pointer.buttons, changes([lost])) == ((0, 0), (0, 0), [("fist", False)])


def test_the_palm_is_found_in_a_camera_that_lies_on_its_side():
    image = np.zeros((240, 320, 3), np.uint8)
    draw_hand(image, outline(key(0, 0, "pointing"), True) * 80 + (100, 140), 80, (220, 220, 220))
    pipeline = Pipeline(config=Config(detector="threshold", rotation=90))
    tracks = [pipeline.feed(cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE), n / RATE) for n in range(5)][-1].tracks
    assert palm_place(tracks.hands[0], tracks.view) == pytest.approx((140, 320 - 100), abs=6)


def test_a_posture_hands_over_to_the_next_with_no_gap_and_on_time_despite_jitter():
    results = played(PostureStage(), "open", 10, None, 2, "fist", 10)
    assert all(result.held for result in results[6:])
    stage = PostureStage()
    early = [stage.step(replace(tracked("open"), moment=Moment(1, n, n * 0.033))) for n in range(7)]
    assert early[-1].held
