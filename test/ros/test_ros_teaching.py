import os
import pty
import shutil
import signal
import subprocess
import time
from itertools import count

import numpy as np
import pytest
import scenario
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from running import BIMANUAL, PATIENCE, Driver, Stages, until
from scenario import REST

from bimanual_ros.action import Teach
from bimanual_ros.nodes.teach_client import is_answered
from bimanual_ros.srv import ForgetGesture, ListGestures
from bimanual_ros.teaching.model_file import load_model

SPREAD, CROSS = scenario.images("spread"), scenario.images("cross")
TIMES = {"countdown": 0.3, "duration": 4.0}


@pytest.fixture
def own_model(tmp_path, model):
    return shutil.copy(model, tmp_path / "own.model")


@pytest.fixture
def driver(tmp_path, probe, own_model):
    with Stages(tmp_path, probe.namespace, model=own_model, image_topic="image", always_armed="spread"):
        yield Driver(probe).connect(REST)


def known(probe):
    answer = probe.call("list_gestures", ListGestures)
    return dict(zip(answer.labels, answer.examples, strict=True))


class Pupil:
    def __init__(self, probe, driver, label, examples):
        self.feedback, self._driver = [], driver
        client = ActionClient(probe.node, Teach, "teach")
        assert client.wait_for_server(PATIENCE) and is_answered(probe.node, time.sleep, PATIENCE)
        sent = client.send_goal_async(
            Teach.Goal(label=label, examples=examples, **TIMES), lambda message: self.feedback.append(message.feedback)
        )
        self.rest_until(sent.done)
        self.goal = sent.result()
        self._answer = self.goal.get_result_async()

    def rest_until(self, condition):
        until(lambda: condition() or self._driver.send(REST))

    def show(self, images):
        """One take. Returns the verdict."""
        self.rest_until(lambda: self.feedback and self.feedback[-1].phase == "recording")
        seen = len(self.feedback)

        def verdicts():
            return [each for each in self.feedback[seen:] if each.phase in ("kept", "refused")]

        self._driver.play(images)
        until(lambda: verdicts() or self._driver.send(images[-1]))
        return verdicts()[0]

    def answer(self):
        self.rest_until(self._answer.done)
        return self._answer.result()


def test_a_gesture_is_taught_with_feedback_while_the_stream_runs_and_no_gesture_is_published(probe, driver, own_model):
    pupil = Pupil(probe, driver, "cross", 2)  # the model knows this movement, so it would be announced
    assert pupil.show(CROSS).phase == "kept"
    assert not Pupil(probe, driver, "another", 1).answer().result.success
    assert probe.call("undo_example").success
    assert pupil.show(scenario.images("cross", seed=7)).kept == 1
    assert pupil.show(scenario.images("cross", seed=8)).kept == 2
    answer = pupil.answer()
    assert (answer.status, answer.result.success) == (GoalStatus.STATUS_SUCCEEDED, True)
    assert not driver.gestures
    assert known(probe)["cross"] == 5
    assert len(load_model(own_model).examples) == 11
    sequences = [belief.moment.sequence for belief in driver.beliefs[-100:]]
    assert set(np.diff(sequences)) == {1}
    driver.play(CROSS)
    assert driver.labels(1) == ["cross"]


def test_a_take_without_hands_is_refused_and_cancelling_changes_nothing(probe, driver, own_model):
    before = own_model.read_bytes()
    pupil = Pupil(probe, driver, "new", 2)
    pupil.rest_until(lambda: pupil.feedback)
    until(lambda: driver.send(np.zeros_like(REST)) or any(each.phase == "refused" for each in pupil.feedback))
    assert pupil.show(SPREAD).phase == "kept"
    pupil.goal.cancel_goal_async()
    assert pupil.answer().status == GoalStatus.STATUS_CANCELED
    assert own_model.read_bytes() == before
    driver.play(SPREAD)
    assert driver.labels(1) == ["spread"]


def test_pause_forget_and_reload(probe, driver, model, own_model):
    assert probe.call("pause").success
    driver.play(SPREAD)
    assert probe.call("resume").success
    driver.play(CROSS)
    assert driver.labels(1) == ["cross"]

    assert "its labels are" in probe.call("forget_gesture", ForgetGesture, label="unheard of").message
    assert "always_armed" in probe.call("forget_gesture", ForgetGesture, label="spread").message
    assert probe.call("forget_gesture", ForgetGesture, label="cross").success
    assert known(probe) == {"spread": 3, "pull down": 3}
    driver.play([*CROSS, *SPREAD])
    assert driver.labels(2) == ["cross", "spread"]

    own_model.write_bytes(b"not a model")
    refusal = probe.call("reload_model")
    assert not refusal.success
    assert own_model.name in refusal.message
    assert len(known(probe)) == 2
    shutil.copy(model, own_model)
    assert probe.call("reload_model").success
    driver.play(CROSS)
    assert driver.labels(3) == ["cross", "spread", "cross"]


def test_a_new_user_teaches_from_a_terminal_and_the_next_launch_remembers(tmp_path, probe):
    keyboard, terminal = pty.openpty()
    output, arguments = tmp_path / "terminal.txt", {"image_topic": "image", "detector": "threshold"}

    def teach(*words):
        command = [BIMANUAL, "teach", "--namespace", probe.namespace, "--countdown", "1", "--duration", "4", *words]
        with output.open("w") as file:
            return subprocess.Popen(command, stdin=terminal, stdout=file, stderr=file)

    def rest_until(text, times=1):
        until(lambda: output.read_text().count(text) >= times or driver.send(REST))

    with Stages(tmp_path, probe.namespace, **arguments):
        driver = Driver(probe).connect(REST)
        command, seeds = teach("come here", "-n", "2"), count()
        for take in (1, 2, 3):
            rest_until("NOW", take)
            driver.play(scenario.images("spread", seed=next(seeds)))
            rest_until("kept", take)
            if take == 1:
                os.write(keyboard, b"\n")
                until(lambda: "Example 1 undone" in output.read_text())
        rest_until("Taught come here: 2 new, 2 in all")
        assert command.wait(PATIENCE) == 0

        command = teach("interrupted")
        rest_until("NOW")
        command.send_signal(signal.SIGINT)
        until(lambda: command.poll() is not None or driver.send(REST))
        assert "Traceback" not in output.read_text()
        until(lambda: driver.send(REST) or driver.beliefs[-1].labels)
        driver.play(SPREAD)
        assert driver.labels(1) == ["come here"]
        assert teach("come here", "--undo").wait(PATIENCE) == 0
    with Stages(tmp_path, probe.namespace, **arguments):
        driver.connect(REST)
        assert known(probe) == {"come here": 1}
        assert probe.call("forget_gesture", ForgetGesture, label="come here").success
        assert known(probe) == {}
