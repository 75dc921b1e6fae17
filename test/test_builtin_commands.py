"""The built-in gestures from the command line, and through the real networks."""

import json

import pytest
from pasted import Studio
from recordings import write_video
from test_recorded_tracks import write_tracks

from bimanual_ros import parallel
from bimanual_ros.builtin.performances import POSES, shown, tracks_of
from bimanual_ros.cli.main import main


@pytest.fixture
def session(tmp_path, monkeypatch):
    """A bag of generated tracks, in which a gesture starts every 4 s."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    frames = [hands for label in ("stop", "wave", "time_out") for hands in (shown(POSES[label]) + [[]] * 60)[:120]]
    write_tracks(tmp_path / "session", tracks_of(frames))
    return "session"


def said(capsys, *words):
    assert main([*words, "--json"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ("--builtin all", ["stop", "wave", "time_out"]),
        ("--builtin wave", ["wave"]),
        ("--builtin time_out --builtin stop", ["stop", "time_out"]),
        ("--builtin time_out,stop", ["stop", "time_out"]),
        ("--set builtin=wave", ["wave"]),
        ("--config robot.yaml", ["wave", "time_out"]),
    ],
)
def test_run_needs_no_model(session, tmp_path, capsys, options, labels):
    (tmp_path / "robot.yaml").write_text("builtin: all\nwake_gesture: wave\n")
    assert [each["label"] for each in said(capsys, "run", session, *options.split())] == labels


@pytest.mark.parametrize("more", [(), ("again",)])
def test_evaluate_needs_no_model(session, tmp_path, capsys, more):
    write_tracks(tmp_path / "again", tracks_of([[]] * 10))
    (tmp_path / "labels.csv").write_text("source,label,start,end\nsession,stop,0,2\nsession,point,4,6\n")
    (report,) = said(capsys, "evaluate", session, *more, "--builtin", "stop,point", "--labels", "labels.csv")
    assert (report["precision"], report["recall"]) == (1, 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--builtin thumbs", "no built-in gesture 'thumbs'; the choices are all, stop, wave, thumbs_up"),
        ("", "or --builtin all"),
        ("--builtin stop --detector threshold", "landmarks, which the threshold detector does not give"),
        ("--builtin stop --model gestures.model", "landmarks, which the threshold detector does not give"),
    ],
)
def test_bad_input_gets_one_line(taught, monkeypatch, capsys, options, message):
    monkeypatch.chdir(taught)
    assert main(["run", "session.mp4", *options.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_photographed_hands_make_a_t_and_cross(shared_data, tmp_path, capsys):
    studio = Studio(shared_data)

    def made(right, left):
        """Each hand is a place and an angle."""
        rising = []
        for below in range(200, -1, -20):
            image = studio.person
            for side, (x, y, degrees) in (("left", left), ("right", right)):
                image = studio.paste(image, (x, y + below), side, "flat", size=110, degrees=degrees)
            rising.append(image)
        return [studio.person] * 5 + rising + rising[-1:] * 45 + rising[::-1] + [studio.person] * 40

    images = made((315, 210, -8), (325, 305, -82)) + made((400, 240, 40), (240, 240, -40))
    clip = write_video(tmp_path / "clip.mp4", images)
    labels = [each["label"] for each in said(capsys, "run", str(clip), "--builtin", "all")]
    assert labels == ["time_out", "crossed_arms"]
