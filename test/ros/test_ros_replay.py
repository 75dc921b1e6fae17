import re
import subprocess
import time
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import psutil
import pytest
import scenario
from rclpy.serialization import serialize_message
from recordings import EPOCH, ROS2, TOPIC, header, image_message, write_bag, write_messages
from rosbags.rosbag2 import StoragePlugin, Writer
from rosgraph_msgs.msg import Clock
from running import PROGRAMS, Stages, stamp_of, until
from scenario import recorded
from test_recorded_tracks import HAND, VIEW, frame, read, write_tracks

from bimanual_ros.cli.main import main
from bimanual_ros.msg import Belief, Gesture, HandTracks
from bimanual_ros.ros.conversion import to_message
from bimanual_ros.ros.plan import BAD_INPUT
from bimanual_ros.ros.transport import profile_variable
from bimanual_ros.sources.clock import to_stamp
from bimanual_ros.sources.definitions import HANDS_TYPE, current_types


def replay(folder, probe, source, **arguments):
    return Stages(folder, probe.namespace, **{"replay": True, "source": source, "rate": 0, **arguments})


def test_five_processes_give_the_gestures_that_the_run_command_gives(tmp_path, probe, bag, model):
    gestures, beliefs = probe.collect(Gesture, "gesture"), probe.collect(Belief, "belief")
    with replay(tmp_path, probe, bag, model=model, separate_processes=True, wait_for_subscribers=1) as stages:
        assert len(stages.processes) == 5
        assert stages.wait() == 0
        until(lambda: beliefs and beliefs[-1].moment.last and len(gestures) >= len(scenario.SHOWN))
    assert scenario.as_run_gives(gestures) == scenario.run_command(bag, model)
    assert tuple(gesture.label for gesture in gestures) == scenario.SHOWN
    assert len({gesture.event_id for gesture in gestures}) == len(gestures)
    assert {gesture.header.frame_id for gesture in gestures} == {"camera_optical_frame"}


@pytest.mark.parametrize("separate", [False, True])
def test_a_replay_records_every_frame_and_ends_with_the_report(tmp_path, probe, bag, model, separate):
    shown = scenario.scene(*scenario.SHOWN)
    rows = [f"{span.label},{span.start},{span.end}" for span in shown.spans[:-1]]  # the last is left unlabelled
    (tmp_path / "labels.csv").write_text("\n".join(["label,start,end", *rows]))
    outputs = {"record": tmp_path / "out", "labels": tmp_path / "labels.csv"}
    with replay(tmp_path, probe, bag, model=model, separate_processes=separate, **outputs) as stages:
        assert stages.wait() == 0
    assert stages.log.count("no gesture gave spread") == 1
    assert "precision" in stages.log.lower()
    topics = recorded(tmp_path / "out")
    for name in ("detections", "hands", "segments", "belief"):
        assert [message.moment.sequence for message in topics[name]] == list(range(shown.frame_count))
    assert tuple(message.label for message in topics["gesture"]) == scenario.SHOWN


@pytest.mark.parametrize("separate", [False, True])
def test_recorded_tracks_replay_with_no_detector(tmp_path, probe, bag, model, separate):
    tracks = tmp_path / "tracks"
    assert main(["track", str(bag), "--record", str(tracks), "--detector", "threshold"]) == 0
    with replay(tmp_path, probe, tracks, model=model, separate_processes=separate, record=tmp_path / "out") as stages:
        assert stages.wait() == 0
    topics = recorded(tmp_path / "out")
    assert len(topics["hands"]) == len(topics["belief"]) == scenario.scene(*scenario.SHOWN).frame_count
    assert scenario.as_run_gives(topics["gesture"]) == scenario.run_command(bag, model)
    assert scenario.run_command(tmp_path / "out", model) == scenario.run_command(tracks, model)
    with replay(tmp_path, probe, tracks, model_dir="/dev/null/networks") as stages:  # the default detector would fail
        assert stages.wait() == 0


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_hands_as_ros_serialises_them_are_read(tmp_path, storage):
    bare = frame(2, (replace(HAND, appearance=HAND.silhouette),), view=replace(VIEW, face=None))
    frames = [frame(), frame(1, ()), replace(bare, occlusion=None)]
    with Writer(tmp_path / "bag", version=9, storage_plugin=StoragePlugin[storage.upper()]) as writer:
        connection = writer.add_connection("/robot1/bimanual/hands", HANDS_TYPE, typestore=current_types())
        for tracks in frames:
            writer.write(connection, tracks.moment.stamp, serialize_message(to_message(tracks)))
    for before, after in zip(frames, read(tmp_path / "bag"), strict=True):
        np.testing.assert_equal(asdict(after), asdict(replace(before, moment=after.moment)))


def test_a_replay_waits_for_a_stage_that_starts_late(tmp_path, probe, bag, model):
    early = "camera,segmentation,segmenter,fusion"
    with replay(tmp_path, probe, bag, model=model, stages=early, record=tmp_path / "out") as stages:
        probe.status("camera", lambda status: "waiting for the other stages" in status.message)
        with replay(tmp_path, probe, bag, stages="tracker"):
            assert stages.wait() == 0
    assert len(recorded(tmp_path / "out")["belief"]) == scenario.scene(*scenario.SHOWN).frame_count


def test_a_replay_keeps_its_rate_and_publishes_its_clock(tmp_path, probe):
    ticks, hands = probe.collect(Clock, "/clock"), probe.collect(HandTracks, "hands")
    short = write_bag(tmp_path / "short", [scenario.REST] * 31, storage="sqlite3")
    began = time.monotonic()
    with replay(tmp_path, probe, short, rate=0.2, clock=True, detector="threshold") as stages:
        assert stages.wait() == 0
    assert time.monotonic() - began > 5
    assert ticks
    assert hands
    assert all(0 <= stamp - EPOCH <= 10**9 for stamp in [*(to_stamp(t.clock) for t in ticks), *map(stamp_of, hands)])


def test_a_bags_camera_info_gives_the_bearing(tmp_path, probe, model):
    region = ROS2.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    k = np.array([200.0, 0, 360, 0, 200, 120, 0, 0, 1])  # the hands, near x = 160, are a focal length to the left
    info = ROS2.types["sensor_msgs/msg/CameraInfo"](
        header(EPOCH), 240, 320, "plumb_bob", np.zeros(5), k, np.zeros(9), np.zeros(12), 0, 0, region
    )
    stamps = range(EPOCH, EPOCH + 10**11, 10**9 // 30)
    frames = [(TOPIC, t, image_message(x, t, "png")) for t, x in zip(stamps, scenario.images("spread"), strict=False)]
    source = write_messages(tmp_path / "in", [("/camera/camera_info", EPOCH, info), *frames])
    with replay(tmp_path, probe, source, model=model, record=tmp_path / "out") as stages:
        assert stages.wait() == 0
    (gesture,) = recorded(tmp_path / "out")["gesture"]
    assert gesture.has_bearing
    assert gesture.bearing == pytest.approx(np.pi / 4, abs=0.1)


@pytest.mark.parametrize("name", ["ros1/aruco_images.bag", "ros2/images"])
def test_bags_from_other_recorders_replay(tmp_path, probe, shared_data, name):
    source = shared_data / "bags" / name
    with replay(tmp_path, probe, source, detector="threshold", record=tmp_path / "out") as stages:
        assert stages.wait() == 0
    assert recorded(tmp_path / "out")["hands"][-1].moment.last


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["model:=missing.model"], "missing.model: No such file"),
        (["model:=cut.model"], "cut.model: "),
        (["model:=good.model", "detector:=skin"], "taught with the threshold detector"),
        (["source:=missing.mp4", "detector:=threshold"], "missing.mp4: No such file"),
        (["source:=two_cameras", "detector:=threshold"], "/left/image, /right/image"),
        (["source:=tracks", "model:=good.model"], "taught with the threshold detector"),
        (["source:=tracks", "detector:=skin"], "tracks: holds tracks from the learned detector, not from skin"),
        (["mirorred:=true"], "no setting 'mirorred'; did you mean mirrored?"),
        (["rotation:=45"], "setting rotation: 45 is not one of"),
        (["hidden_time:=-1"], "setting hidden_time: -1.0 is outside"),
        (["image_topic:=/a b", "detector:=threshold"], "not a valid topic name"),
        (["calibration:=cut.model", "detector:=threshold"], "cut.model: is not a ROS camera calibration"),
        (["replay:=true", "record:=two_cameras"], "two_cameras: exists already"),
    ],
)
def test_bad_input_ends_the_graph_at_start_up_with_one_line(tmp_path, model, arguments, cause):
    (tmp_path / "good.model").write_bytes(model.read_bytes())
    (tmp_path / "cut.model").write_bytes(model.read_bytes()[:200])
    write_tracks(tmp_path / "tracks", [frame()])
    topics = ("/left/image", "/right/image")
    write_messages(tmp_path / "two_cameras", [(topic, EPOCH, image_message(scenario.REST)) for topic in topics])
    command = [PROGRAMS / "stages", "--ros-args", *(word for argument in arguments for word in ("-p", argument))]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == BAD_INPUT
    (line,) = (line for line in done.stderr.splitlines() if not line.startswith("[INFO]"))
    assert cause in line


@pytest.mark.parametrize("own_profile", [False, True])
def test_the_camera_makes_room_for_images_unless_the_user_has_a_profile(tmp_path, monkeypatch, bag, own_profile):
    monkeypatch.delenv(profile_variable())
    if own_profile:
        (tmp_path / "own.xml").write_text('<dds xmlns="http://www.eprosima.com"><profiles/></dds>')
        monkeypatch.setenv(profile_variable(), str(tmp_path / "own.xml"))
    with Stages(tmp_path, "alone", stages="camera", source=bag, replay=True) as stages:
        until(lambda: "waiting for the other stages" in stages.log)
        files = psutil.Process(stages.processes["camera"].pid).open_files()
        # Of the segments that a process has mapped, it holds the lock file of its own.
        segments = [
            Path(file.path.removesuffix("_el"))
            for file in files
            if re.search(r"/fast(rtps|dds)_[0-9a-f]+_el$", file.path)
        ]
        largest = max(segment.stat().st_size for segment in segments)
    assert (largest > 640 * 480 * 3) != own_profile
