"""What release 0.1.0 gave its users: a model and bags of generated silhouettes, and its manual's programs."""

import runpy
import shutil
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from bimanual_ros import parallel
from bimanual_ros.config import Config
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.sources.bag_files import open_storage
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach

RELEASED = Path(__file__).with_name("released")
SHOWN = ["spread", "clap", "cross"]


@pytest.fixture
def printed_by(taught, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(taught, tmp_path / "reader"))
    shutil.copy(RELEASED / "gestures.npz", "gestures.model")

    def run(program):
        runpy.run_path(str(RELEASED / program), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


@pytest.mark.parametrize("program", ["recognise.py", "feed.py"])
def test_its_programs_recognise_with_its_model(printed_by, program):
    assert [line.split()[0] for line in printed_by(program)] == SHOWN


def test_its_program_teaches(printed_by, monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    original = Config.__init__  # the program takes the default detector, which finds no hand in a silhouette
    monkeypatch.setattr(Config, "__init__", lambda self, **given: original(self, **{"detector": "threshold", **given}))
    assert printed_by("teach.py") == ["('clap', 'cross', 'spread') []"]
    assert [gesture.label for gesture in Pipeline("gestures.model").gestures("session.mp4")] == SHOWN


def test_its_model_opens_whole_and_can_be_taught_again(taught, tmp_path):
    model, stored = load_model(RELEASED / "gestures.npz"), np.load(RELEASED / "gestures.npz")
    assert [example.label for example in model.examples] == ["_none", *sorted(SHOWN * 2)]
    for index, example in enumerate(model.examples):
        before, after = stored[f"examples/{index}"], example.packed.rows
        for name in set(before.dtype.names) - {"hands"}:
            np.testing.assert_array_equal(after[name], before[name])
        if example.is_gesture:
            for name in before["hands"].dtype.names:
                np.testing.assert_array_equal(after["hands"][name], before["hands"][name])
        assert all(hand.missed == (hand.score == 0) for frame in example.tracks for hand in frame.hands)
    save_model(teach(model.examples, model.options), tmp_path / "again")
    assert [gesture.label for gesture in Pipeline(tmp_path / "again").gestures(taught / "session.mp4")] == SHOWN


@pytest.mark.parametrize(("name", "repeats"), [("replayed", 0), ("live", 2)])
def test_its_bags_of_hands_open_whole(name, repeats):
    """`replayed` is from `record:=`. `live` has the bytes that /robot1's graph sent while its camera stalled twice."""
    bag = RELEASED / f"{name}.mcap.zstd"
    with ExitStack() as resources:
        reader = open_storage(bag, resources)
        (topic,) = (each for each in reader.connections if each.topic.endswith("/hands"))
        types = get_typestore(Stores.EMPTY)
        types.register(get_types_from_msg(topic.msgdef.data, topic.msgtype))
        stored = [types.deserialize_cdr(data, topic.msgtype) for _, _, data in reader.messages([topic])]
    results = list(Pipeline(RELEASED / "gestures.npz").run(bag))
    assert len(results) == len(stored) - repeats
    for result, message in zip(results, (each for each in stored if each.hands), strict=True):
        for hand, old in zip(result.tracks.hands, message.hands, strict=True):
            assert hand.box == (old.box.x0, old.box.y0, old.box.x1, old.box.y1)
            assert hand.missed == (old.score == 0)
            for field in ("id", "side", "state", "velocity", "size", "score", "shape", "silhouette", "appearance"):
                np.testing.assert_array_equal(getattr(hand, field), getattr(old, field))
    assert [result.gesture.label for result in results if result.gesture] == ["spread"]
