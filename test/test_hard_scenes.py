"""Two people, posters, windows, a rolled camera, dots and gloves, against the real networks."""

import math

import cv2
import numpy as np
import pytest
import staged
from pasted import Studio, read_clip, sign

from bimanual_ros.cli.main import main
from bimanual_ros.config import Config
from bimanual_ros.pipeline import Pipeline


@pytest.fixture(scope="module")
def model(shared_data):
    return staged.sign_model(shared_data)


@pytest.fixture(scope="module")
def studio(shared_data):
    return Studio(shared_data)


def views(images, **settings):
    return [result.tracks.view for result in Pipeline(config=Config(**settings)).run(staged.recording(images))]


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("poster_near", ["again", "help", "student"]),
        ("backlit", ["again", "help", "student"]),
        ("help_after_rest", ["help"]),
    ],
)
def test_the_field_scenes_give_their_signs_from_one_person(shared_data, model, name, right):
    gestures = Pipeline(model).gestures(shared_data / "field" / f"{name}.mp4")
    assert [(gesture.label, gesture.person) for gesture in gestures] == [(label, 1) for label in right]


@pytest.mark.parametrize("on_left", [True, False])
def test_the_nearer_is_obeyed_though_the_farther_began(shared_data, model, on_left):
    near, far = (staged.performing(shared_data, script, 100) for script in ({10: "again"}, {0: "book"}))
    assert staged.commands(Pipeline(model), staged.side_by_side(near, far, on_left), on_left) == [("again", "nearer")]


def test_a_poster_larger_than_life_yields(shared_data, model):
    poster = cv2.resize(sign(shared_data, "yes")[25][:, 140:500], None, fx=1.3, fy=1.3)[:480]
    assert staged.labels(model, staged.with_poster(sign(shared_data, "again"), poster, 520, 0)) == ["again"]


@pytest.mark.parametrize(("x", "y"), [(520, 150), (230, 90)], ids=["far out", "above the shoulder"])
def test_a_picture_of_a_hand_makes_room_for_the_persons_own(studio, x, y):
    wall = studio.paste(studio.person, (x, y), "left" if x > 320 else "right", "fist")
    rising = (studio.pair(wall, (240, 470 - 6 * step), (400, 470 - 6 * step)) for step in range(25))
    results = list(Pipeline().run(staged.recording([*[wall] * 20, *rising])))
    assert [hand.box[1] < 200 for hand in results[19].tracks.hands] == [True]
    assert [hand.box[1] > 250 for hand in results[-1].tracks.hands] == [True, True]


def test_a_window_does_not_hide_a_dim_person(shared_data, model):
    assert staged.labels(model, staged.backlit(sign(shared_data, "again"), 0.15, np.s_[:, 480:])) == ["again"]


def roll_of(view):
    return math.degrees(math.atan2(view.upright[0, 1], view.upright[0, 0]))


@pytest.mark.parametrize("degrees", [-15, 15])
def test_a_rolled_camera_is_levelled(shared_data, model, degrees):
    images = staged.rolled(sign(shared_data, "again"), degrees)
    assert roll_of(views(images[:5])[-1]) == pytest.approx(degrees, abs=5)
    assert staged.labels(model, images) == ["again"]


@pytest.mark.parametrize("label", ["again", "book", "hungry"])
@pytest.mark.parametrize("degrees", [-15, 20])
def test_a_tilted_head_is_no_rolled_camera(shared_data, label, degrees):
    images = sign(shared_data, label)[:3]
    tilted = views(staged.with_tilted_head(images, views(images)[0].face, degrees))
    assert tilted[-1].face and roll_of(tilted[-1]) == 0


def test_a_projectors_dots_are_named_and_taken_out_and_give_no_wrong_sign(shared_data, model):
    """The networks still lose a hand in some clips, and in which ones depends on OpenCV's version."""
    pipeline, recognised = Pipeline(model), 0
    for label in model.labels:
        found = [each.label for each in pipeline.gestures(staged.recording(staged.dotted(sign(shared_data, label))))]
        assert found in ([], [label]) and "projector" in pipeline.hint
        recognised += len(found)
    assert recognised >= 3


def test_noise_is_not_taken_for_dots(studio):
    pipeline, noise = Pipeline(), np.random.default_rng(0).normal(0, 12, (480, 640, 1))
    pipeline.feed((studio.person + noise).clip(0, 255).astype(np.uint8), 0.0)
    assert not pipeline.hint


def test_the_command_line_suggests_gloves_once_and_not_for_bare_hands(shared_data, studio, tmp_path, capsys):
    writer = cv2.VideoWriter(path := str(tmp_path / "mittens.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (640, 480))
    for image in staged.mittens(studio.person, 45):
        writer.write(image)
    writer.release()
    assert main(["track", path, str(shared_data / "asl/again/p01_01.mp4")]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(path) and "gloves" in line and "skin_patch" in line


def shifted(image, across):
    return cv2.warpAffine(image, np.array([[1.0, 0, across], [0, 1, 0]]), (640, 480), borderMode=cv2.BORDER_REPLICATE)


def ids(images, **settings):
    return {view.person for view in views(images, **settings) if view.face}


@pytest.mark.parametrize("detector", ["learned", "skin"])
def test_an_id_lasts_while_its_bearer_turns_away(studio, detector):
    left, top, right, bottom = map(round, views([studio.person])[0].face)
    away = cv2.rectangle(studio.person.copy(), (left - 10, top - 10), (right + 10, bottom + 10), (30, 40, 60), -1)
    seen = views([studio.person] * 5 + [away] * 130 + [studio.person] * 100, detector=detector)
    assert seen[130].face is None and seen[-1].face
    assert {view.person for view in seen} == {1}


def test_an_id_lasts_while_the_camera_pans_or_jolts(studio):
    assert ids([shifted(studio.person, across) for across in (*range(-200, 200, 8), *[80] * 60)]) == {1}


def test_someone_else_in_the_same_place_gets_another_id(shared_data):
    first, second = (next(read_clip(shared_data / "asl" / name)) for name in ("again/p01_01.mp4", "book/p03_01.mp4"))
    seen = views([first] * 10 + [second] * 100 + [first] * 100)
    assert [seen[index].person for index in (9, 109, -1)] == [1, 2, 1]
