"""`bimanual doctor` on real clips, spoilt in one way each, and on broken installations."""

import os
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import pytest
import staged
from diagnosis import Diagnosis, dimmed, farther, in_process
from pasted import Studio, sign
from recordings import EPOCH, TOPIC, camera_info, image_message, write_bag, write_messages, write_rgbd, write_video
from test_camera import Device

from bimanual_ros.doctor import installation
from bimanual_ros.doctor.examination import is_topic

ROOT = Path(__file__).parents[1]


@pytest.fixture
def doctor(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    return in_process(capsys, monkeypatch)


@pytest.fixture(scope="module")
def clip(shared_data):
    return sign(shared_data, "again")[15:50]


def run_alone(*words, flags=(), path=()):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [*path, ROOT]))}
    command = [sys.executable, *flags, "-m", "bimanual_ros.cli", "doctor", *words]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert "Traceback" not in done.stderr and len(done.stderr.splitlines()) == 1, done.stderr
    return Diagnosis.of(done.returncode, done.stdout)


def test_it_starts_with_no_library_at_all_and_names_each():
    diagnosis = run_alone("clip.mp4", "--detector", "skin", flags=["-S"])
    for name in ("numpy", "PyYAML", "opencv-python-headless", "ai-edge-litert", "hmmlearn", "rosbags"):
        assert f"{name} is missing" in diagnosis.faults["library"]
    assert "scripts/setup" in diagnosis.faults["library"] and "pip install 'rosbags>=" in diagnosis.faults["library"]


@pytest.mark.parametrize(
    ("module", "source", "cause"),
    [
        ("hmmlearn", "raise ModuleNotFoundError(name='hmmlearn')", "hmmlearn is missing"),
        ("cv2", "raise ValueError('numpy.dtype size changed')", "cannot be imported (numpy.dtype size changed)"),
        ("rosbags", "__version__ = '0.9.23'", "rosbags is 0.9.23, and 0.11 or newer is needed"),
    ],
)
def test_one_library_that_is_missing_broken_or_old_is_named(tmp_path, module, source, cause):
    (tmp_path / module).mkdir()
    (tmp_path / module / "__init__.py").write_text(source)
    (tmp_path / module / "rosbag2.py").touch()
    diagnosis = run_alone(path=[tmp_path])
    (text,) = [text for level, _, text, _ in diagnosis.findings if level == "FAULT"]
    assert cause in text


def test_every_requirement_is_read_as_pip_reads_it():
    from packaging.requirements import Requirement

    stated = [Requirement(line) for line in installation._stated() if line]
    needed = [(each.name, str(each.specifier)) for each in stated if not each.marker or each.marker.evaluate()]
    assert [(name, least and f">={least}") for name, least in installation.requirements()] == needed != []


def test_a_healthy_set_up_has_no_fault_and_built_in_gestures_need_no_model(doctor, clip, tmp_path):
    messages = [("/camera/camera_info", EPOCH, camera_info(640, 480, 600))]
    messages += [
        (TOPIC, (t := EPOCH + n * 10**9 // 30) + 10**7, image_message(x, t, "jpeg")) for n, x in enumerate(clip)
    ]
    diagnosis = doctor(write_messages(tmp_path / "bag", messages), "--builtin", "all")
    assert not diagnosis.faults and set(diagnosis.warnings) <= {"library"}  # Pillow may be missing
    said = diagnosis.at("ok")
    assert "wave" in said["model"] and said["rate"].startswith("30.0") and "0.010 s" in said["stamps"]
    assert said["calibration"].startswith("56 degrees across; the person is 1.") and {"light", "face", "hands"} < set(
        said
    )


@pytest.mark.parametrize(("gain", "level"), [(0.05, "FAULT"), (0.15, "FAULT"), (0.3, "warning"), (0.5, "ok")])
def test_a_dim_picture_is_named(doctor, clip, tmp_path, gain, level):
    diagnosis = doctor(write_video(tmp_path / "dim.mp4", dimmed(clip, gain)))
    assert ("dim" in diagnosis.at(level)["light"]) == (level != "ok") and set(diagnosis.faults) <= {"light"}


@pytest.mark.parametrize(("scale", "level"), [(0.15, "FAULT"), (0.28, "FAULT"), (0.39, "warning")])
def test_tiny_hands_are_named_even_when_nothing_is_found(doctor, clip, tmp_path, scale, level):
    diagnosis = doctor(write_video(tmp_path / "far.mp4", farther(clip, scale)))
    assert "small" in diagnosis.at(level)["hands"] and "Stand nearer" in diagnosis.at(level)["hands"]
    assert set(diagnosis.faults) <= {"hands"}


def test_a_window_and_overexposure_are_named(doctor, clip, shared_data, tmp_path):
    assert "against the light" in doctor(shared_data / "field/backlit.mp4", "--seconds", 1).warnings["light"]
    assert "overexposed" in doctor(write_video(tmp_path / "white.mp4", dimmed(clip, 2.6))).faults["light"]


def test_an_empty_room_is_no_fault(doctor, shared_data):
    diagnosis = doctor(shared_data / "idle/no_people/p00_01.mp4", "--seconds", 1)
    assert not diagnosis.faults and "none is seen" in diagnosis.warnings["hands"] and "face" in diagnosis.warnings


def test_a_turned_camera_a_wrong_region_and_gloves_are_named(doctor, clip, shared_data, tmp_path):
    turned = write_video(tmp_path / "turned.mp4", [cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE) for image in clip])
    assert "Set rotation to 270" in doctor(turned).faults["person"]
    assert not doctor(turned, "--rotation", 270).faults
    assert "outside" in doctor(turned, "--rotation", 270, "--set", "region=[0,0,0.2,1]").faults["person"]
    gloved = write_video(tmp_path / "gloved.mp4", staged.mittens(Studio(shared_data).person, 45))
    assert "For gloves, set detector" in doctor(gloved).faults["hands"]


@pytest.fixture
def of_bag(doctor, tmp_path):
    """Of small plain frames, at these stamps and recording times in seconds."""

    def diagnosis(stamps, recorded):
        image = np.full((24, 32, 3), 120, np.uint8)
        times = zip(stamps, recorded, strict=True)
        messages = [
            (TOPIC, EPOCH + round(r * 1e9), image_message(image, s and EPOCH + round(s * 1e9))) for s, r in times
        ]
        return doctor(write_messages(tmp_path / "bag", messages), "--detector", "threshold")

    return diagnosis


TIMES = np.arange(1, 61) / 30


@pytest.mark.parametrize(
    ("stamps", "recorded", "level", "subject", "words"),
    [
        (TIMES, TIMES + 0.8, "warning", "stamps", "0.80 s early"),
        (TIMES + 10, TIMES, "warning", "stamps", "10.00 s late"),
        (TIMES, TIMES * 2, "warning", "stamps", "not steadily"),
        ([0] * 60, TIMES, "warning", "stamps", "zero"),
        (TIMES[np.arange(60) % 4 != 1],) * 2 + ("warning", "drops", "15 of 60"),
        (TIMES * 4, TIMES * 4, "warning", "rate", "7.5 frames"),
        (TIMES * 10, TIMES * 10, "FAULT", "rate", "3.0 frames"),
        (TIMES * 60, TIMES * 60, "FAULT", "rate", "no frame follows"),
        (TIMES[:1], TIMES[:1], "FAULT", "rate", "only one frame"),
        (TIMES + 3 * (TIMES > 1),) * 2 + ("warning", "gaps", "at 1 of 60"),
    ],
)
def test_a_bags_rate_drops_and_stamps_are_judged(of_bag, stamps, recorded, level, subject, words):
    assert words in of_bag(stamps, recorded).at(level)[subject]


def test_a_calibration_or_depth_that_cannot_be_used_is_a_fault(doctor, clip, tmp_path):
    small = [cv2.resize(image, (320, 240)) for image in clip[:12]]
    bag = write_rgbd(tmp_path / "far", small, lambda t: image_message(np.full((240, 320), 2, np.uint16), t, "16UC1"))
    assert "millimetres" in doctor(bag, "--depth-topic", "/camera/aligned_depth/image_raw").faults["depth"]
    wide = write_rgbd(tmp_path / "wide", [image[:180] for image in small], lambda _: None)
    assert "other proportions" in doctor(wide).faults["calibration"]


def test_the_model_is_checked_and_the_source_still_is_when_it_is_bad(doctor, taught, tmp_path):
    session, model = taught / "session.mp4", taught / "gestures.model"
    good = doctor(session, "--model", model, "--seconds", 4)
    assert not good.faults and "clap, cross, spread" in good.at("ok")["model"] and "spread" in good.at("ok")["gestures"]
    (cut := tmp_path / "cut.model").write_bytes(model.read_bytes()[:500])
    for words, cause in [
        (("--model", cut), "cut.model"),
        (("--model", tmp_path / "absent"), "absent"),
        (("--model", model, "--set", "wake_gesture=hello"), "no gesture 'hello'"),
    ]:
        diagnosis = doctor(session, "--detector", "threshold", "--seconds", 1, *words)
        assert cause in diagnosis.faults["model"] and "rate" in diagnosis.at("ok")
    assert "only tracked" in doctor(session, "--detector", "threshold", "--seconds", 1).warnings["model"]


def test_bad_settings_networks_and_sources_are_faults(doctor, tmp_path):
    bag = write_bag(tmp_path / "bag", [np.zeros((24, 32, 3), np.uint8)] * 2)
    assert "rotation" in doctor(bag, "--rotation", 45).faults["settings"]
    assert "lens.yaml" in doctor(bag, "--calibration", tmp_path / "lens.yaml").faults["settings"]
    assert "download-networks" in doctor(bag, "--model-dir", tmp_path).faults["detector"]
    assert "absent.mp4" in doctor(tmp_path / "absent.mp4", "--detector", "threshold").faults["source"]
    assert "no /dev/video97" in doctor(97, "--detector", "threshold").faults["source"]


def test_a_topic_is_told_from_a_file_or_a_camera(tmp_path):
    assert is_topic("/image_raw") and is_topic("/camera/color/image_raw")
    assert not any(map(is_topic, ["/dev/video0", "0", "recording", "/clip.mp4", str(tmp_path / "absent")]))


def test_a_camera_is_timed_and_watched_and_then_released(doctor, clip, monkeypatch):
    device, images = Device(), cycle(dimmed(clip + clip[::-1], 0.3))
    device.read = lambda: time.sleep(1 / 30) or (True, next(images))
    monkeypatch.setattr(cv2, "VideoCapture", device.open)
    diagnosis = doctor(0, "--seconds", 2)
    assert diagnosis.at("ok")["source"] == "camera 0, 640x480" and "dim" in diagnosis.warnings["light"]
    assert {"rate", "drops", "hands"} < {subject for _, subject, *_ in diagnosis.findings} and not device.in_use
