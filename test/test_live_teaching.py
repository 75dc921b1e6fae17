"""Live teaching with no ROS: the lesson, changes to the model file, and `bimanual teach` on a source of its own."""

import math
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pytest
from full_disk import room_for
from recordings import write_video

from bimanual_ros.cli.main import main
from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.records.frames import Moment
from bimanual_ros.scenes.gestures import DEMO_GESTURES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.sources.clock import SECOND, StreamClock
from bimanual_ros.teaching import waiting_takes
from bimanual_ros.teaching.live import MOST_REFUSALS, Lesson
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import add_lesson, forget, retry_lesson
from bimanual_ros.teaching.trainer_process import in_own_process

SPREAD = next(gesture for gesture in DEMO_GESTURES if gesture.label == "spread")
TAKE = 4.0  # s


@pytest.fixture(autouse=True)
def spare(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(waiting_takes, "SPARE_FOLDERS", [folder := tmp_path_factory.mktemp("spare")])
    return folder


def take(seed):
    scene = Scene(perform([SPREAD], seed), VirtualCamera(320, 240))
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


@pytest.mark.parametrize("countdown", [0, 3])
def test_a_lesson_whose_frames_are_too_far_apart_ends_and_says_so(countdown):
    lesson, clock = Lesson("spread", 1, countdown), StreamClock()
    for stamp in range(1, 20 * SECOND, round(1.1 * SECOND)):
        if not lesson.over:
            lesson.step(replace(tracked()[0], moment=clock.moment(stamp, stamp)))
    assert lesson.over and "frames came 1.1 s apart" in lesson.trouble


def test_takes_that_cannot_be_saved_wait_for_another_try(tmp_path):
    add_lesson(path := tmp_path / "model", taught("old", 2), {})
    before, lesson = path.read_bytes(), taught("come here")
    with room_for(len(before)), pytest.raises(InputError, match=r"too large.*bimanual teach 'come here' --retry"):
        add_lesson(path, lesson, {})
    assert path.read_bytes() == before
    assert main(["teach", "come here", "--model", str(path), "--retry"]) == 0
    assert load_model(path).labels == ("come here", "old")
    with pytest.raises(InputError, match="no takes of come here are waiting"):
        retry_lesson(path, "come here", {})


def test_takes_wait_elsewhere_when_the_models_folder_cannot_hold_them(tmp_path, spare):
    (obstacle := tmp_path / "folder").touch()
    with pytest.raises(InputError, match=f"wait in {spare}"):
        add_lesson(obstacle / "model", taught("spread", 2), {})
    obstacle.unlink()
    assert "2 new" in retry_lesson(obstacle / "model", "spread", {}).message
    assert not list(spare.iterdir())


def test_a_take_that_the_scorer_refuses_waits_and_the_others_are_taught(tmp_path):
    lesson, path = taught("spread", 2), tmp_path / "model"
    still = [replace(tracked()[-1], moment=frame.moment) for frame in tracked()]
    lesson.examples.append(Example("spread", "still", still))
    revision = add_lesson(path, lesson, {"scorer": "discrete"})
    assert "2 new" in revision.message and "spread/still: has no movement" in " ".join(revision.findings)
    with pytest.raises(InputError, match=r"has no movement.*the takes wait"):
        retry_lesson(path, "spread", {})
    assert "1 new, 3 in all" in retry_lesson(path, "spread", {"scorer": "chains"}).message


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


def test_teach_in_a_terminal_holds_takes_that_no_disk_has_room_for_until_enter(tmp_path, monkeypatch, capsys):
    video, model = write_video(tmp_path / "take.mp4", take(1)), tmp_path / "model"
    options = ["-n", "1", "--countdown", "0", "--duration", str(TAKE - 0.02), "--detector", "threshold"]
    with ExitStack() as full:
        terminal = SimpleNamespace(isatty=lambda: True, readline=lambda: full.close() or "\n")
        monkeypatch.setattr("sys.stdin", terminal)
        monkeypatch.setattr("bimanual_ros.cli.teach._wants_undo", lambda: False)
        full.enter_context(room_for(1000))
        assert main(["teach", "new", "--model", str(model), "--source", str(video), *options]) == 0
    assert "press Enter to try again" in capsys.readouterr().out
    assert load_model(model).labels == ("new",)


def test_teach_with_nothing_to_see_writes_no_model(tmp_path, capsys):
    video = write_video(tmp_path / "dark.mp4", [np.zeros((240, 320, 3), np.uint8)] * 30)
    assert main(["teach", "x", "--model", str(tmp_path / "m"), "--source", str(video), "--detector", "threshold"]) == 1
    assert "nothing was taught" in capsys.readouterr().err
    assert not (tmp_path / "m").exists()
