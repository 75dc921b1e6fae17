import json
import os
import shutil
import subprocess

import pytest
import scenario
from diagnostic_msgs.msg import DiagnosticStatus
from pasted import sign
from running import BIMANUAL, PATIENCE, Driver, Stages, until
from staged import recording

from bimanual_ros.history.store import FOLDER, History
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.srv import Correct
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach

SPREAD, WAVE = scenario.images("spread"), scenario.images("wave")


class User:
    """Shows things to a running graph, and types commands beside it."""

    def __init__(self, folder, probe):
        self._folder, self._probe = folder, probe
        self.history = History(folder / "bimanual_ros" / probe.namespace.strip("/"))
        self._driver = Driver(probe)

    def show(self, images):
        """The gestures that were announced."""
        self._driver.afresh()
        self._driver.connect(images[0]).play([*[images[0]] * 15, *images, *[images[-1]] * 30])
        return [gesture.label for gesture in self._driver.gestures]

    def show_for_entry(self, images, kind):
        """The gestures, and the id of the longest entry of that kind which they made."""
        known = {entry.id for entry in self.history.entries()[0]}
        announced = self.show(images)
        new = until(lambda: [each for each in self.history.entries()[0] if each.id not in known and each.kind == kind])
        return announced, max(new, key=lambda each: each.span[1] - each.span[0]).id

    def types(self, *words, status=0):
        command = [BIMANUAL, *map(str, words), "--namespace", self._probe.namespace]
        home = os.environ | {"ROS_HOME": str(self._folder)}
        done = subprocess.run(command, capture_output=True, text=True, env=home, cwd=self._folder, timeout=PATIENCE)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout


@pytest.fixture
def own_model(tmp_path, model):
    return shutil.copy(model, tmp_path / "own.model")


def test_a_correction_counts_at_once_outlasts_a_crash_with_the_history_and_is_undone(tmp_path, probe, own_model):
    original = load_model(own_model).id
    with Stages(tmp_path, probe.namespace, model=own_model, image_topic="image") as stages:
        user = User(tmp_path, probe)
        announced, missed = user.show_for_entry(WAVE, "rejection")
        assert announced == []
        assert "the choices are: cross, pull down, spread, _none" in user.types("correct", missed, "crosss", status=1)
        assert "its ids are 1" in probe.call("correct", Correct, id="99", label="cross").message
        assert "was ignored, is now announced as cross" in user.types("correct", missed, "cross")
        assert user.show(scenario.images("wave", seed=7)) == ["cross"]
        stages.kill("camera")
        stages.start("camera")
        announced, later = user.show_for_entry(WAVE, "event")
        listed = {each["id"]: each for each in map(json.loads, user.types("history", "--json").splitlines())}
        assert announced == ["cross"] and listed[missed]["corrected"] == "cross" and later > missed
        assert "was announced as cross, is now ignored" in user.types("correct", "--undo")
        assert user.show(WAVE) == [] and load_model(own_model).id == original


def test_the_graph_runs_on_with_a_history_that_cannot_be_written_or_is_off(tmp_path, probe, own_model):
    user = User(tmp_path, probe)
    user.history.folder.parent.mkdir(parents=True)
    user.history.folder.touch()
    with Stages(tmp_path, probe.namespace, model=own_model, image_topic="image", separate_processes="true"):
        assert user.show(SPREAD) == ["spread"]
        status = probe.status("fusion", lambda each: "the history is not being kept" in each.message)
        assert status.level == DiagnosticStatus.WARN and FOLDER in status.message
        user.history.folder.unlink()
        assert probe.set("fusion", history=False) is None
        assert user.show(SPREAD) == ["spread"] and not user.history.folder.exists()
        assert probe.set("fusion", history=True) is None
        assert "fitted  begin" in user.types("explain", user.show_for_entry(SPREAD, "event")[1])


def test_one_correction_mends_a_stranger_s_missed_sign_and_one_a_false_event(tmp_path, probe, shared_data):
    """The sign `student` begins with `learn`, so another signer's `learn` stands for their way of making it."""
    brother, sister, student, learn = (sign(shared_data, name) for name in ("brother", "sister", "student", "learn"))
    examples = [
        Example(label, "1", [each.tracks for each in Pipeline().run(recording(images))])
        for label, images in (("brother", brother), ("student", student))
    ]
    save_model(teach(examples), model := tmp_path / "signs.model")
    # `sister` ends as `brother` does. At the default strictness, whether it passes hangs on the detector's last digit.
    with Stages(tmp_path, probe.namespace, model=model, image_topic="image", gesture_strictness="brother=0.03"):
        user = User(tmp_path, probe)
        announced, missed = user.show_for_entry(learn, "rejection")
        assert announced == []
        announced, false = user.show_for_entry(sister, "event")
        assert announced == ["brother"]
        assert "It is now announced as student." in user.types("correct", missed, "student")
        assert "It is now ignored." in user.types("correct", false, "_none")
        assert list(map(user.show, (learn, sister, brother, student))) == [["student"], [], ["brother"], ["student"]]


def test_a_replay_leaves_its_last_event_in_the_history_too(tmp_path, probe, model, bag):
    with Stages(tmp_path, probe.namespace, model=model, source=bag, replay=True, rate=0) as stages:
        assert stages.wait() == 0
    events = [each for each in User(tmp_path, probe).history.entries()[0] if each.kind == "event"]
    assert [(each.label, each.replayed) for each in events] == [(label, True) for label in scenario.SHOWN]
