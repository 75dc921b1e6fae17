import os
import pty
import resource
import shutil
import signal
import subprocess
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import scenario
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.action import ActionClient
from recordings import write_scene
from running import BIMANUAL, PATIENCE, Driver, Probe, Stages, until
from scenario import REST

from bimanual_ros.action import Teach
from bimanual_ros.errors import InputError
from bimanual_ros.ros.teach_client import find_graph, is_answered
from bimanual_ros.srv import ForgetGesture, ListGestures
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.revision import remove_examples
from bimanual_ros.teaching.safe_writing import locked
from bimanual_ros.teaching.training import teach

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
    def __init__(self, probe, driver, label, examples, retry=False):
        self.feedback, self._driver = [], driver
        client = ActionClient(probe.node, Teach, "teach")
        assert client.wait_for_server(PATIENCE) and is_answered(probe.node, time.sleep, PATIENCE)
        goal = Teach.Goal(label=label, examples=examples, retry=retry, **TIMES)

        def on_spinning_thread(request, *arguments):
            """rclpy drops an answer that comes before it has noted the request."""
            return until(probe.node.executor.create_task(request, *arguments).result)

        sent = on_spinning_thread(client.send_goal_async, goal, lambda message: self.feedback.append(message.feedback))
        self.rest_until(sent.done)
        self.goal = sent.result()
        self._answer = on_spinning_thread(self.goal.get_result_async)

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


def test_a_lesson_after_the_file_was_moved_away_keeps_every_gesture(probe, driver, own_model):
    own_model.rename(own_model.with_name("elsewhere"))
    assert "No such file" in probe.call("list_gestures", ListGestures).drift
    pupil = Pupil(probe, driver, "new", 1)
    pupil.show(CROSS)
    assert "removed from outside" in pupil.answer().result.findings[-1]
    assert load_model(own_model).labels == ("cross", "new", "pull down", "spread") == tuple(sorted(known(probe)))
    assert not probe.call("list_gestures", ListGestures).drift


def test_a_file_that_lost_a_gesture_which_a_setting_names_is_reported_and_takes_no_lesson(probe, driver, own_model):
    remove_examples(own_model, ["spread"])
    assert probe.status("segmenter", lambda status: "reload_model" in status.message).level == DiagnosticStatus.WARN
    pupil = Pupil(probe, driver, "new", 1)
    assert "without 'spread', which the setting always_armed names" in pupil.answer().result.message
    assert not pupil.feedback
    assert not probe.call("reload_model").success
    assert "spread" in known(probe)


def test_a_first_lesson_says_that_the_wake_gesture_is_still_to_be_taught(tmp_path, probe):
    with Stages(tmp_path, probe.namespace, image_topic="image", detector="threshold", wake_gesture="hello"):
        pupil = Pupil(probe, Driver(probe).connect(REST), "new", 1)
        pupil.show(CROSS)
        assert "wake_gesture: the model has no gesture 'hello'" in pupil.answer().result.findings[-1]


def test_twenty_edits_at_once_from_the_command_line_and_the_graph_lose_none(tmp_path, probe, model):
    first = load_model(model).examples[0]
    doomed = [replace(first, label=f"old {number}") for number in range(15)]
    save_model(teach([first, *doomed]), path := tmp_path / "shared.model")
    clip = tmp_path / "clip.mp4"
    write_scene(clip, [scenario.GESTURES["spread"]])
    commands = [["gestures", path, "--remove", each.label] for each in doomed[:7]]
    for number in range(4):
        (folder := tmp_path / f"more {number}" / f"new {number}").mkdir(parents=True)
        shutil.copy(clip, folder)
        commands.append(["train", folder.parent, "--output", path, "--add"])
    with Stages(tmp_path, probe.namespace, model=path, image_topic="image"):
        driver, client = Driver(probe).connect(REST), probe.node.create_client(ForgetGesture, "forget_gesture")
        pupil = Pupil(probe, driver, "live", 1)
        pupil.rest_until(lambda: pupil.feedback)
        with locked(path):  # so that all twenty are under way before the first one ends
            processes = [subprocess.Popen([BIMANUAL, *command]) for command in commands]
            answers = [client.call_async(ForgetGesture.Request(label=each.label)) for each in doomed[7:]]
            pupil.show(SPREAD)
        pupil.rest_until(lambda: pupil.feedback[-1].phase == "training")
        assert [process.wait(4 * PATIENCE) for process in processes] == [0] * 11
        assert [until(answer.result).success for answer in answers] == [True] * 8
        assert pupil.answer().result.success
    assert set(load_model(path).labels) == {first.label, "live", "new 0", "new 1", "new 2", "new 3"}


def test_a_trainer_ends_with_its_graph_and_the_takes_wait(tmp_path, probe, own_model):
    before = own_model.read_bytes()
    with Stages(tmp_path, probe.namespace, model=own_model, image_topic="image") as stages:
        driver, tasks = Driver(probe).connect(REST), Path(f"/proc/{stages.processes['camera'].pid}/task")
        pupil = Pupil(probe, driver, "new", 1)
        pupil.rest_until(lambda: pupil.feedback)
        with locked(own_model):  # the trainer cannot finish
            pupil.show(CROSS)
            pupil.rest_until(lambda: pupil.feedback[-1].phase == "training")
            trainer = until(lambda: "".join(path.read_text() for path in tasks.glob("*/children")).strip())
            until(lambda: f" {trainer} " in Path("/proc/locks").read_text())
            stages.kill("camera")
            until(lambda: f" {trainer} " not in Path("/proc/locks").read_text())
        assert own_model.read_bytes() == before
        stages.start("camera")
        driver.connect(REST)
        subprocess.run([BIMANUAL, "teach", "new", "--retry", "--namespace", probe.namespace], check=True)
        assert known(probe)["new"] == 1


def test_the_graph_holds_takes_that_no_disk_has_room_for(tmp_path, probe, own_model):
    with Stages(tmp_path, probe.namespace, model=own_model, image_topic="image") as stages:
        driver, graph = Driver(probe).connect(REST), stages.processes["camera"].pid
        pupil = Pupil(probe, driver, "new", 1)
        limits = resource.prlimit(graph, resource.RLIMIT_FSIZE, (2000, resource.RLIM_INFINITY))
        pupil.show(CROSS)
        assert "the takes wait in the running graph" in pupil.answer().result.message
        resource.prlimit(graph, resource.RLIMIT_FSIZE, limits)
        assert Pupil(probe, driver, "new", 1, retry=True).answer().result.success
        assert known(probe)["new"] == 1


def test_teach_finds_a_pushed_graph_and_its_lesson_ends_when_it_is_killed(tmp_path, own_model):
    before, output = own_model.read_bytes(), tmp_path / "terminal.txt"
    with (
        Probe("/robot1/bimanual") as probe,
        Stages(tmp_path, probe.namespace, model=own_model, image_topic="image") as stages,
        output.open("w") as file,
    ):
        driver = Driver(probe).connect(REST)
        command = subprocess.Popen([BIMANUAL, "teach", "new", "-n", "1", "--countdown", "0.5"], stdout=file)
        until(lambda: "example 1 of 1 in" in output.read_text() or command.poll() or driver.send(REST))
        command.kill()
        assert command.wait() == -signal.SIGKILL
        driver.play([*CROSS, *[REST] * 30])
        until(lambda: "client has gone; the model is as it was\n" in stages.log)
        driver.afresh()
        driver.play(SPREAD)
        assert driver.labels(1) == ["spread"]
    assert own_model.read_bytes() == before


def test_teach_does_not_guess_among_several_graphs(probe):
    for robot in ("robot1", "robot2"):
        probe.node.create_service(ListGestures, f"/{robot}/bimanual/list_gestures", lambda _, answer: answer)
    with pytest.raises(InputError, match="graphs run in /robot1/bimanual, /robot2/bimanual"):
        find_graph(probe.node, None)
    assert find_graph(probe.node, "robot2") == "/robot2/bimanual"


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
