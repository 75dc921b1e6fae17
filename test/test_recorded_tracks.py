"""Bags of tracks as a source, on generated hands."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from manual import ROOT
from recordings import EPOCH, TOPIC, image_message

from bimanual_ros import parallel
from bimanual_ros.cli.main import main
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.errors import InputError
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.hand_kind import Group, HandKind
from bimanual_ros.records.tracks import HandTrack, HandTracks
from bimanual_ros.sources.definitions import HANDS_TYPE
from bimanual_ros.sources.opening import open_source
from bimanual_ros.sources.output_bag import OutputBag
from bimanual_ros.sources.settings import CameraSettings
from bimanual_ros.sources.track_messages import tracks_message
from bimanual_ros.teaching.model_file import load_model

THRESHOLD = ("--detector", "threshold")
MODEL = ("--model", "gestures.model")
SHAPE, LEVELS = np.arange(63, dtype=np.float32), np.arange(112, dtype=np.uint8)
HAND = HandTrack(7, "right", "occluded", (1, 2, 30, 40.5), (0.1, -2), 33.3, 0.0, SHAPE, LEVELS[:0], LEVELS)
VIEW = View("learned", 640, 480, np.array([[0, 1], [-1, 0]]), np.arange(6).reshape(2, 3), (5, 6, 7, 8), LANDMARKS, 3)


def frame(sequence=0, hands=(HAND,), stream=5, view=VIEW):
    moment = Moment(stream, sequence, sequence / 4, EPOCH + sequence * 250_000_000, "optical")
    return HandTracks(moment, view, hands, True, (0, 1, 2, 3))


def write_tracks(path, frames, topics=("/bimanual/hands",), images=()):
    bag = OutputBag(path)
    for tracks in frames:
        for topic in topics:
            bag.write(topic, HANDS_TYPE, tracks_message(tracks))
    for topic in images:
        bag.write(topic, "sensor_msgs/msg/Image", image_message(np.zeros((8, 8, 3), np.uint8)))
    bag.close()
    return path


def read(path, **settings):
    with open_source(path, CameraSettings(**settings)) as source:
        return list(source)


@pytest.fixture(scope="module")
def recorded(taught, tmp_path_factory):
    """Beside the videos, `session` and `tracks/<label>/<take>` as bags of tracks."""
    folder = shutil.copytree(taught, tmp_path_factory.mktemp("tracks") / "recorded")
    for video in folder.rglob("*.mp4"):
        bag = folder / str(video.relative_to(folder).with_suffix("")).replace("examples", "tracks")
        assert main(["track", str(video), "--record", str(bag), *THRESHOLD]) == 0
    return folder


@pytest.fixture
def bimanual(recorded, monkeypatch, capsys):
    monkeypatch.chdir(recorded)
    monkeypatch.setattr(parallel, "core_count", lambda: 1)

    def run(*words, status=0):
        assert main(list(map(str, words))) == status
        printed = capsys.readouterr()
        return (printed.err if status else printed.out).splitlines()

    return run


def forbid_detectors(monkeypatch):
    monkeypatch.setattr(Segmentation, "__init__", lambda *_: pytest.fail("a detector was loaded"))


@pytest.mark.parametrize("command", [("track", *THRESHOLD), ("run", *MODEL, "--rejected", "--postures", "--pointer")])
def test_tracks_give_what_their_video_gives_with_no_detector(bimanual, monkeypatch, command):
    from_video = bimanual(*command, "--json", "session.mp4")
    forbid_detectors(monkeypatch)
    assert bimanual(*command, "--json", "session") == [line.replace(".mp4", "") for line in from_video] != []


def test_tracks_teach_the_model_that_their_videos_teach(bimanual, monkeypatch, tmp_path):
    forbid_detectors(monkeypatch)
    bimanual("train", "tracks", "--output", tmp_path / "model")
    assert load_model(tmp_path / "model").id == load_model("gestures.model").id


def test_tracks_are_evaluated(bimanual, monkeypatch):
    forbid_detectors(monkeypatch)
    for words in (("tracks",), ("session", *MODEL, "--labels", "labels.csv")):
        assert json.loads(bimanual("evaluate", *words, "--json")[0])["recall"] == 1


def test_several_sources_stay_in_order_in_one_bag(bimanual, tmp_path):
    bimanual("track", "examples/spread/1.mp4", "examples/clap/1.mp4", "--record", tmp_path / "both", *THRESHOLD)
    first, second = Pipeline("gestures.model").gestures(tmp_path / "both")
    assert (first.label, second.label) == ("spread", "clap")
    assert first.end < second.start


def test_an_own_detectors_tracks_are_taught_and_added_to_without_it(bimanual, tmp_path):
    for folder, label in (("first", "clap"), ("more", "spread")):
        frames = [replace(each, view=replace(each.view, detector="mine")) for each in read(f"tracks/{label}/1")]
        bag = write_tracks(tmp_path / folder / label / "1", frames)
        bimanual("train", tmp_path / folder, "--output", tmp_path / "model", *["--add"] * (folder == "more"))
    assert [gesture.label for gesture in Pipeline(tmp_path / "model").gestures(bag)] == ["spread"]


def test_bad_input_gets_one_line(bimanual, tmp_path):
    learned = write_tracks(tmp_path / "learned", [frame()])
    own = replace(VIEW, hand_kind=HandKind("own", (Group("all", 63, 0.3),)))
    fingerless = write_tracks(tmp_path / "fingerless", [frame(hands=(), view=own)])
    for words, cause in (
        (("run", fingerless, "--postures"), "postures need landmarks or silhouettes, which own hands do not have"),
        (("run", learned, *MODEL), "learned: the model was taught with the threshold detector, not learned"),
        (("evaluate", learned, *MODEL), "learned: the model was taught with the threshold detector, not learned"),
        (("track", learned, *THRESHOLD), "learned: holds tracks from the learned detector, not from threshold"),
        (("train", "tracks", "-o", tmp_path / "model", "--detector", "skin"), "1: holds tracks from the threshold"),
        (("run", "session", *MODEL, "--video", tmp_path / "a.mp4"), "session: holds tracks and no images, so --video"),
        (("track", "session.mp4", "--record", "session"), "session: exists already"),
        (("track", "session", "--record", "labels.csv/bag"), "labels.csv/bag: Not a directory"),
        (("track", "missing.mp4", "--record", tmp_path / "out"), "missing.mp4: No such file"),
    ):
        (line,) = bimanual(*words, status=1)
        assert cause in line
    assert set(tmp_path.iterdir()) == {learned, fingerless}


@pytest.mark.parametrize(
    ("hands", "cause"),
    [
        ([replace(HAND, shape=SHAPE[:60])], r"have \(60, 0, 112\) values, not \(63, 0, 112\)"),
        ([replace(HAND, shape=SHAPE * np.nan)], "not finite"),
        ([replace(HAND, box=(0, 0, np.inf, 1))], "not finite"),
        ([replace(HAND, size=0)], "size is 0 px"),
        ([replace(HAND, state="")], "state is ''"),
        ([replace(HAND, side="Left")], "one left and one right"),
        ([HAND, HAND], "one left and one right"),
    ],
)
def test_bad_hands_are_refused_with_their_frame(tmp_path, hands, cause):
    with pytest.raises(InputError, match=f"^{tmp_path}/bag: frame 1 has .*{cause}"):
        read(write_tracks(tmp_path / "bag", [frame(), frame(1, hands)]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"face": (0, 0, 0, 0)}, "a face that is no rectangle"),
        ({"face": (50, 0, 0, 50)}, "a face that is no rectangle"),
        ({"width": 0}, "a picture of 0x480 px"),
    ],
)
def test_a_view_that_nothing_can_be_measured_in_is_refused_with_its_frame(tmp_path, change, cause):
    with pytest.raises(InputError, match=f"^{tmp_path}/bag: frame 1 has {cause}"):
        read(write_tracks(tmp_path / "bag", [frame(), frame(1, view=replace(VIEW, **change))]))


def test_every_field_comes_back(tmp_path):
    own = replace(VIEW, face=None, hand_kind=HandKind("own", (Group("all", 63, 0.3),)))
    frames = [frame(), frame(1, (replace(HAND, appearance=LEVELS[:0], missed=True),), view=own), frame(2, ())]
    for before, after in zip(frames, read(write_tracks(tmp_path / "bag", frames)), strict=True):
        moment = replace(before.moment, stream=after.moment.stream, last=before is frames[-1])
        np.testing.assert_equal(asdict(after), asdict(replace(before, moment=moment)))


def test_a_recording_counts_from_its_first_frame_and_skips_stale_repeats(tmp_path):
    frames = [frame(40), frame(41), frame(41, ()), frame(43), frame(40), frame(9, stream=6)]
    found = read(write_tracks(tmp_path / "bag", frames))
    assert [(each.moment.sequence, each.moment.time) for each in found] == [(0, 0), (1, 0.25), (3, 0.75), *[(0, 0)] * 2]
    assert all(each.hands for each in found)
    assert len({each.moment.stream for each in [*found, *read(tmp_path / "bag")]}) == 6


def test_images_come_before_hands_and_hands_before_the_debug_image(tmp_path):
    hands, debug = ["/robot1/bimanual/hands"], "/robot1/bimanual/debug_image"
    assert read(write_tracks(tmp_path / "graph", [frame()], hands, [debug]))[0].hands
    everything = write_tracks(tmp_path / "all", [frame()], hands, [debug, TOPIC])
    assert read(everything)[0].image.shape == (8, 8, 3)
    assert read(everything, bag_topic=hands[0])[0].hands
    with pytest.raises(InputError, match=r"several hands topics; choose one .*: /a/hands, /b/hands"):
        read(write_tracks(tmp_path / "two", [frame()], ["/a/hands", "/b/hands"]))


@pytest.mark.skipif(not find_spec("setuptools"), reason="needs setuptools")  # importing it here would replace distutils
def test_a_package_built_for_pip_records_tracks(recorded, tmp_path):
    source = tmp_path / "source"
    for name in ("bimanual_ros", "msg"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("setup.py", "setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "setup.py", "-q", "build", "--build-lib", "../site"], cwd=source, check=True)
    command = [sys.executable, "-m", "bimanual_ros.cli", "track", recorded / "session", "--record", "again"]
    subprocess.run(command, cwd=tmp_path / "site", check=True, stdout=subprocess.DEVNULL)
    assert len(read(Path(tmp_path, "site/again"))) == len(read(recorded / "session"))
