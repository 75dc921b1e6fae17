"""`bimanual doctor` as installed, against a driver of real video and against the running graph."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager

import cv2
import pytest
from diagnosis import Diagnosis, dimmed, farther, in_process
from pasted import sign
from rosgraph_msgs.msg import Clock
from running import BIMANUAL, PATIENCE, Stages
from scenario import REST
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String

from bimanual_ros.doctor import middleware
from bimanual_ros.doctor.findings import fault
from bimanual_ros.records.frames import Moment
from bimanual_ros.ros.conversion import to_image, to_time
from bimanual_ros.sources.clock import SECOND

QUICK = ("--seconds", "1", "--detector", "threshold")


def installed(*words, **environment):
    command = [BIMANUAL, "doctor", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=PATIENCE)
    assert "Traceback" not in done.stderr, done.stderr
    return Diagnosis.of(done.returncode, done.stdout)


@pytest.fixture
def doctor(capsys, monkeypatch):
    return in_process(capsys, monkeypatch)


@contextmanager
def driver(probe, images, stamp=time.time_ns, *, clock=False):
    """Loops the images at about 20 Hz, with their calibration."""
    publisher, done = probe.node.create_publisher(Image, "image", 5), threading.Event()
    info = probe.node.create_publisher(CameraInfo, "camera_info", 1)
    times = probe.node.create_publisher(Clock, "/clock", 1) if clock else None
    height, width = images[0].shape[:2]
    lens = CameraInfo(
        width=width, height=height, k=[float(x) for x in (width, 0, width / 2, 0, width, height / 2, 0, 0, 1)]
    )

    def play():
        shown = 0
        while not done.wait(0.05):
            if times:
                times.publish(Clock(clock=to_time(stamp())))
            publisher.publish(to_image(images[shown % len(images)], Moment(0, 0, 0.0, stamp(), "test_optical_frame")))
            info.publish(lens)
            shown += 1

    (thread := threading.Thread(target=play)).start()
    try:
        yield publisher.topic_name
    finally:
        done.set()
        thread.join()


@pytest.fixture(scope="module")
def signer(shared_data):
    images = [cv2.resize(image, (480, 360)) for image in sign(shared_data, "again")[25:50]]
    return images + images[::-1]


def test_a_healthy_topic_gives_no_fault(probe, signer):
    with driver(probe, signer) as topic:
        diagnosis = installed(topic, "--builtin", "all", "--seconds", 2)
    said = diagnosis.at("ok")
    assert not diagnosis.faults and {"middleware", "model", "calibration", "light", "face", "hands"} < set(said)
    assert "480x360 in the frame 'test_optical_frame'" in said["source"]


def test_a_silent_topic_is_named_with_its_cause(probe):
    probe.node.create_publisher(Image, "image", 1)
    probe.node.create_publisher(String, "words", 1)
    causes = {"image": "sends no images", "imgae": "nothing publishes it", "words": "String, not an image"}
    command = [BIMANUAL, "doctor", *QUICK, "--image-topic"]
    running = [
        subprocess.Popen([*command, f"{probe.namespace}/{n}"], stdout=subprocess.PIPE, text=True) for n in causes
    ]
    for (name, cause), process in zip(causes.items(), running, strict=True):
        output, _ = process.communicate(timeout=PATIENCE)
        said = Diagnosis.of(process.returncode, output).faults["source"]
        assert f"{probe.namespace}/{name}: " in said and cause in said
        assert (
            "read its log" in said if name == "image" else f"{probe.namespace}/image" in said.partition("published")[2]
        )


@pytest.mark.parametrize(("offset", "words"), [(-SECOND * 8 // 10, "s early"), (10 * SECOND, "s late")])
def test_offset_stamps_are_named(doctor, probe, offset, words):
    with driver(probe, [REST], lambda: time.time_ns() + offset) as topic:
        said = doctor(topic, *QUICK).faults["stamps"]
    assert words in said and "chrony" in said
    assert float(said.split()[3]) == pytest.approx(abs(offset) / SECOND, abs=0.2)


def test_zero_stamps_are_named_and_simulated_time_is_no_offset(doctor, probe):
    with driver(probe, [REST], lambda: 0) as topic:
        assert "zero" in doctor(topic, *QUICK).warnings["stamps"]
    with driver(probe, [REST], time.monotonic_ns, clock=True) as topic:
        diagnosis = doctor(topic, *QUICK)
    assert "timed by /clock" in diagnosis.at("ok")["source"] and "stamps" not in diagnosis.faults


def test_a_running_graph_is_judged_by_what_it_publishes(doctor, shared_data, tmp_path, probe, signer):
    here = ("--namespace", probe.namespace, "--seconds", 1)
    with Stages(tmp_path, probe.namespace, image_topic="image", builtin="all"):
        probe.status("camera", lambda status: "nothing publishes" in status.message)
        silent = doctor(*here)
        with driver(probe, signer):
            probe.status("fusion", lambda status: status.message == "running")
            healthy = doctor(*here)
        with driver(probe, farther(sign(shared_data, "again")[30:31], 0.15)):
            far = doctor(*here)
        probe.call("pause")
        with driver(probe, dimmed(signer, 0.1), lambda: time.time_ns() - 3 * SECOND):
            probe.status("camera", lambda status: "early" in status.message)
            spoilt = doctor(*here)
    assert list(silent.faults) == ["graph"] and "/image: nothing publishes it" in silent.faults["graph"]
    assert not healthy.faults and "wave" in healthy.at("ok")["model"]
    assert {"calibration", "light", "face", "hands"} < set(healthy.at("ok"))
    assert "too small" in far.faults["hands"]
    assert "s early" in spoilt.faults["stamps"] and "dim" in spoilt.faults["light"]
    assert "paused" in spoilt.warnings["graph"] and "model" not in spoilt.warnings


def test_a_stage_that_is_missing_or_cannot_start_is_named(doctor, tmp_path, probe):
    here = ("--namespace", probe.namespace, "--seconds", 1)
    with driver(probe, [REST]), Stages(tmp_path, probe.namespace, image_topic="image", stages="camera"):
        probe.status("camera", lambda status: "reading" in status.message)
        assert "/segmentation is not running" in doctor(*here).faults["graph"]
    with Stages(tmp_path, probe.namespace, group=(), model=tmp_path / "absent.model"):
        probe.status("camera")
        assert "absent.model" in doctor(*here).faults["graph"]
    assert "runs in /nowhere" in doctor("--namespace", "/nowhere").faults["graph"]


def test_one_failed_echo_is_tried_again(monkeypatch):
    failures, echo = [fault("middleware", "ROS does not start", "")], middleware._echo
    monkeypatch.setattr(middleware, "_echo", lambda: failures.pop() if failures else echo())
    assert next(middleware.check_middleware(is_needed=True)).level == "ok" and not failures


def test_a_middleware_that_does_not_start_or_carries_nothing_is_named(monkeypatch):
    assert "rmw_absent" in installed("/image", *QUICK, RMW_IMPLEMENTATION="rmw_absent").faults["middleware"]
    if os.environ.get("ROS_DISTRO") == "humble":
        pytest.skip("Humble has no discovery range")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "OFF")
    monkeypatch.setenv("FASTDDS_DEFAULT_PROFILES_FILE", "absent.xml")
    monkeypatch.setattr(middleware, "PATIENCE", 5.0)
    echo, *others = middleware.check_middleware(is_needed=True)
    assert echo.level == "FAULT" and "carries no message" in echo.text and "RANGE=OFF" in echo.text
    assert any("absent.xml, which is no file" in each.text for each in others)
