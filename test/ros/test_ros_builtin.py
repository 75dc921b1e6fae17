"""The built-in gestures in the graph, on generated tracks."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from running import Stages, until
from scenario import recorded
from test_builtin import PAUSE, grab
from test_recorded_tracks import write_tracks
from test_ros_teaching import Pupil

from bimanual_ros.builtin.performances import POSES, VIEW, shown, tracks_of
from bimanual_ros.msg import Belief, Gesture
from bimanual_ros.msg import HandTracks as HandsMessage
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.conversion import to_message
from bimanual_ros.ros.plan import BAD_INPUT
from bimanual_ros.srv import ForgetGesture, ListGestures
from bimanual_ros.teaching.model_file import load_model

NOBODY = HandTracks(Moment(0, 0, 0.0), VIEW, (), False, None)


def made(label):
    return tracks_of(shown(POSES[label]) + PAUSE)


class Tracker:
    """Stands in for the first three stages, and sends the next frame when the last has come through."""

    def __init__(self, probe):
        self._gestures, self._beliefs = probe.collect(Gesture, "gesture"), probe.collect(Belief, "belief")
        self._publisher, self._sequence = probe.node.create_publisher(HandsMessage, "hands", 100), count()
        self._time = 0.0
        until(lambda: self._publish(NOBODY, step=0.001) and self._beliefs)

    def _publish(self, tracks, step=1 / 30):
        self._time += step
        moment = Moment(1, next(self._sequence), self._time, 10**18 + round(self._time * 1e9))
        self._publisher.publish(to_message(replace(tracks, moment=moment)))
        return moment

    def send(self, tracks):
        moment = self._publish(tracks if isinstance(tracks, HandTracks) else NOBODY)
        until(lambda: self._beliefs[-1].moment.sequence == moment.sequence)

    def play(self, frames):
        for tracks in frames:
            self.send(tracks)

    def heard(self, frames, expected):
        self._gestures.clear()
        self.play([NOBODY] * 15 + frames)
        until(lambda: len(self._gestures) >= expected)
        return [gesture.label for gesture in self._gestures]


def test_a_replay_in_five_processes_needs_no_model(tmp_path, probe):
    frames = [hands for label in POSES for hands in shown(POSES[label], 1.2) + PAUSE[:20]]
    write_tracks(tmp_path / "tracks", tracks_of(frames))
    arguments = {"source": tmp_path / "tracks", "rate": 0, "record": tmp_path / "out", "separate_processes": True}
    with Stages(tmp_path, probe.namespace, replay=True, builtin="all", **arguments) as stages:
        assert stages.wait() == 0
    assert [gesture.label for gesture in recorded(tmp_path / "out")["gesture"]] == list(POSES)


def test_they_are_listed_paused_and_taught_over_but_never_stored(tmp_path, probe):
    settings = {"builtin": "stop,wave", "always_armed": "stop"}
    with Stages(tmp_path, probe.namespace, stages="segmenter,fusion", **settings):
        tracker = Tracker(probe)
        listed = probe.call("list_gestures", ListGestures)
        assert (listed.labels, list(listed.examples), listed.builtin) == (["stop", "wave"], [0, 0], ["stop", "wave"])
        assert "no gesture 'point'" in probe.set("fusion", wake_gesture="point")

        assert probe.call("pause").success
        tracker.play(made("wave"))
        assert probe.call("resume").success
        assert tracker.heard(made("stop"), 1) == ["stop"]

        own_stop = tracks_of(grab(0.2) + PAUSE)
        pupil = Pupil(probe, tracker, "stop", 1)
        assert pupil.show(own_stop).phase == "kept"
        assert pupil.answer().result.success
        listed = probe.call("list_gestures", ListGestures)
        assert (listed.labels, listed.builtin) == (["stop", "wave"], ["wave"])
        assert [example.label for example in load_model(Path(listed.model)).examples] == ["stop"]
        assert tracker.heard(made("stop") + made("wave") + own_stop, 2) == ["wave", "stop"]

        assert probe.call("forget_gesture", ForgetGesture, label="stop").success
        assert probe.set("fusion", wake_gesture="wave") is None
        assert tracker.heard(made("stop") + made("wave"), 2) == ["stop", "wave"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"wake_gesture": "wave"}, "no gesture 'wave', only stop"), ({"detector": "threshold"}, "needs the fingers")],
)
def test_settings_that_cannot_work_are_refused_at_the_start(tmp_path, probe, settings, message):
    with Stages(tmp_path, probe.namespace, image_topic="image", builtin="stop", **settings) as stages:
        assert stages.wait(30) == BAD_INPUT
        assert message in stages.log
