"""Live teaching with no ROS: the lesson, changes to the model file, and `bimanual teach` on a source of its own."""

import math
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from recordings import write_video

from bimanual_ros.cli.main import main
from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.scenes.gestures import DEMO_GESTURES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Camera, Scene
from bimanual_ros.sources.frame import Moment
from bimanual_ros.teaching.live import MOST_REFUSALS, Lesson
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import add_lesson, forget, in_own_process

SPREAD = next(gesture for gesture in DEMO_GESTURES if gesture.label == "spread")
TAKE = 4.0  # s


def take(seed):
    scene = Scene(perform([SPREAD], seed), Camera(320, 240))
    images = list(scene.images())
    return images + images[-1:] * (round(30 * TAKE) + 1 - len(images))


@cache
def tracked():
    pipeline = Pipeline(config=Config(detector="threshold"))
    return [pipeline.feed(image, index / 30).tracks for index, image in enumerate(take(0))]


def show(lesson, takes, *, stream=1, hands=True):
    """What the lesson says while the same take is repeated."""
    said = []
    for index, tracks in enumerate(tracked() * takes):
        shown = replace(tracks, moment=Moment(stream, index, index / 30), hands=tracks.hands if hands else ())
        if not lesson.over and (progress := lesson.step(shown)):
            said.append(progress)
    return said


def taught(label, examples=1):
    show(lesson := Lesson(label, examples, 0, TAKE - 0.02), examples + 1)
    return lesson


def test_a_lesson_counts_down_records_and_leaves_time_to_undo_the_last_example():
    said = show(lesson := Lesson("spread", 1, countdown=2, duration=3), 2)
    assert [(each.phase, each.seconds_left) for each in said] == [
        *[("countdown", 2), ("countdown", 1), ("recording", 3), ("recording", 2), ("recording", 1)],
        *[("kept", 0), ("countdown", 2), ("countdown", 1), ("training", 0)],
    ]
    (example,) = lesson.examples
    assert (example.tracks[0].moment.time, example.tracks[-1].moment.time) == (2, 5)


def test_undo_drops_only_the_last_example():
    lesson = Lesson("spread", 3, 0, TAKE - 0.02)
    assert lesson.undo() is None
    show(lesson, 2)
    first, _ = lesson.examples
    assert lesson.undo().kept == 1
    assert lesson.examples == [first]


def test_a_take_across_a_break_in_the_stream_is_refused():
    show(lesson := Lesson("spread", 1, 0, 2 * TAKE), 1)
    assert "interrupted" in show(lesson, 1, stream=2)[0].message


def test_a_lesson_that_sees_no_hands_gives_up_and_teaches_what_it_had(tmp_path):
    show(lesson := Lesson("spread", 3, 0, TAKE - 0.02), 1)
    said = show(lesson, MOST_REFUSALS + 1, stream=2, hands=False)
    assert lesson.over
    assert [each.phase for each in said].count("refused") == MOST_REFUSALS
    assert "in a row were refused" in add_lesson(tmp_path / "model", lesson, {}).message
    assert len(load_model(tmp_path / "model").examples) == 1


@pytest.mark.parametrize(
    "goal", [{"label": " "}, {"label": "a\nb"}, {"examples": 0}, {"countdown": math.nan}, {"duration": 1e9}]
)
def test_a_senseless_lesson_is_refused_by_name(goal):
    with pytest.raises(InputError, match=next(iter(goal))):
        Lesson(**{"label": "spread", **goal})


def test_examples_are_added_and_forgotten_and_the_models_options_stay(tmp_path):
    path = tmp_path / "new folder" / "model"
    add_lesson(path, taught("één", 2), {"either_hand": True, "mirrored": True})
    in_own_process(partial(add_lesson, path, taught("10"), {}))
    first, *_ = load_model(path).examples
    forget(path, "één", last_example_only=True, may_delete=False)
    model = load_model(path)
    assert sorted((each.label, each.name == first.name) for each in model.examples) == [("10", False), ("één", True)]
    assert model.options.either_hand
    forget(path, "10", last_example_only=False, may_delete=False)
    with pytest.raises(InputError, match="nothing would be left"):
        in_own_process(partial(forget, path, "één", last_example_only=False, may_delete=False))
    assert load_model(path).labels == ("één",)


def test_teach_from_a_source_of_its_own_gives_a_model_that_recognises(tmp_path, capsys):
    video, model = write_video(tmp_path / "takes.mp4", [*take(1), *take(2), *take(3)]), str(tmp_path / "model")
    times = ["--countdown", "0", "--duration", str(TAKE - 0.02), "--detector", "threshold"]
    assert main(["teach", "come here", "--model", model, "--source", str(video), *times]) == 0
    assert "Taught come here: 3 new" in capsys.readouterr().out
    assert [each.label for each in Pipeline(model).gestures(write_video(tmp_path / "new.mp4", take(4)))] == [
        "come here"
    ]
    assert main(["teach", "come here", "--model", model, "--undo"]) == 0
    assert len(load_model(tmp_path / "model").examples) == 2


def test_teach_with_nothing_to_see_writes_no_model(tmp_path, capsys):
    video = write_video(tmp_path / "dark.mp4", [np.zeros((240, 320, 3), np.uint8)] * 30)
    assert main(["teach", "x", "--model", str(tmp_path / "m"), "--source", str(video), "--detector", "threshold"]) == 1
    assert "nothing was taught" in capsys.readouterr().err
    assert not (tmp_path / "m").exists()
