"""Generated silhouettes before a flat depth, through bags, recorded tracks and the command line."""

import json
import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from recordings import DEPTH_TOPIC, ROS1, ROS2, header, image_message, write_rgbd

from bimanual_ros.cli.main import main
from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.scenes.gestures import DEMO_GESTURES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.teaching.model_file import save_model
from bimanual_ros.teaching.training import teach

SPREAD = next(gesture for gesture in DEMO_GESTURES if gesture.label == "spread")
METRES = np.full((60, 80), 1.25, np.float32)
MILLIMETRES = np.full((60, 80), 1250, np.uint16)


def scene(seed):
    return Scene(perform([SPREAD], seed, rest=0.5), VirtualCamera(320, 240))


@pytest.fixture(scope="module")
def images():
    return list(scene(100).images())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    pipeline, path = Pipeline(config=Config(detector="threshold")), tmp_path_factory.mktemp("depth") / "spread.model"
    takes = [[each.tracks for each in pipeline.run(scene(seed).frames())] for seed in range(3)]
    save_model(teach([Example("spread", str(seed), take) for seed, take in enumerate(takes)]), path)
    return path


def raw(stamp):
    return image_message(MILLIMETRES, stamp, "16UC1")


def compressed(stamp, encoding, pixels, quantisation=(0, 0)):
    data = np.frombuffer(struct.pack("<iff", 0, *quantisation) + cv2.imencode(".png", pixels)[1].tobytes(), np.uint8)
    return ROS2.types["sensor_msgs/msg/CompressedImage"](header(stamp), f"{encoding}; compressedDepth png", data)


def located(path, model):
    (gesture,) = Pipeline(model, Config(depth_topic=DEPTH_TOPIC)).gestures(path)
    return gesture


@pytest.mark.parametrize(
    ("depth", "storage"),
    [
        (raw, "sqlite3"),
        (lambda stamp: image_message(MILLIMETRES, stamp, "16UC1", ROS1), "ros1"),
        (lambda stamp: image_message(METRES.astype(">f4"), stamp + 4 * 10**7, "32FC1"), "mcap"),
        (lambda stamp: raw(0), "mcap"),
        (lambda stamp: compressed(stamp, "16UC1", MILLIMETRES), "mcap"),
        (lambda stamp: compressed(stamp, "32FC1", np.full((60, 80), 7071, np.uint16), (10100, -1009)), "mcap"),
    ],
    ids=["millimetres", "ROS 1", "big-endian metres, a little late", "zero stamps", "compressed", "inverse depth"],
)
def test_a_bags_depth_gives_the_position(tmp_path, images, model, depth, storage):
    gesture = located(write_rgbd(tmp_path / "in.bag", images, depth, storage=storage), model)
    assert (gesture.position.method, gesture.position.part, gesture.position_cause) == ("depth", "hand", "")
    assert gesture.position.point[2] == pytest.approx(1.25, abs=0.001)


@pytest.mark.parametrize(
    ("depth", "cause"),
    [
        (lambda stamp: None, "no readable image"),
        (lambda stamp: raw(stamp - 10**10), "s older"),
        (lambda stamp: replace(raw(stamp), header=replace(header(stamp), frame_id="depth")), "not aligned"),
        (lambda stamp: replace(raw(stamp), height=600), "buffer is short"),
        (lambda stamp: replace(raw(stamp), encoding="rgb8"), "no depth encoding"),
        (lambda stamp: compressed(stamp, "16UC1", MILLIMETRES.astype(np.uint8)), "16-bit"),
    ],
)
def test_gestures_go_on_whatever_is_wrong_with_the_depth(tmp_path, images, model, depth, cause):
    gesture = located(write_rgbd(tmp_path / "in", images, depth), model)
    assert gesture.position.method == "size"
    assert DEPTH_TOPIC in gesture.position_cause
    assert cause in gesture.position_cause


def run(capsys, *arguments):
    assert not main(["run", *map(str, arguments), "--json"])
    (line,) = map(json.loads, capsys.readouterr().out.splitlines())
    return {key: value for key, value in line.items() if key != "source"}


def test_recorded_tracks_keep_their_calibration_and_depth(tmp_path, images, model, capsys):
    bag, tracks = write_rgbd(tmp_path / "in", images, raw), tmp_path / "tracks"
    main(["track", str(bag), "--detector=threshold", f"--set=depth_topic={DEPTH_TOPIC}", f"--record={tracks}"])
    capsys.readouterr()
    line = run(capsys, bag, "--model", model, "--depth-topic", DEPTH_TOPIC)
    assert line["position"]["point"][2] == 1.25
    assert line["span"]["length_change"] > 0.1
    assert run(capsys, tracks, "--model", model) == line


def test_arrays_from_ones_own_loop_give_the_position_and_the_operator(images, model):
    pipeline = Pipeline(model, calibration=Calibration(320, 240, 300, 300, 160, 120))
    assert pipeline.operator() is None
    seen = [
        (pipeline.feed(image, index / 30, METRES).gesture, pipeline.operator()) for index, image in enumerate(images)
    ]
    ((gesture, operator),) = [each for each in seen if each[0]]
    assert gesture.position.point[2] == 1.25
    assert operator.present
    assert operator.position == gesture.position
    with pytest.raises(InputError, match="depth must be height x width"):
        pipeline.feed(images[0], 100, images[0])


def test_the_calibration_setting_serves_a_source_that_has_none(tmp_path, model):
    (tmp_path / "camera.yaml").write_text(
        "image_width: 640\nimage_height: 480\ncamera_matrix: {data: [600, 0, 320, 0, 600, 240, 0, 0, 1]}\n"
        "distortion_coefficients: {data: []}\n"
    )
    tracks = [each.tracks for each in Pipeline(model).run(scene(100).frames())]
    (without,) = Pipeline(model).gestures(tracks)
    (given,) = Pipeline(model, Config(calibration=str(tmp_path / "camera.yaml"))).gestures(tracks)
    assert without.position is None
    assert "no calibration" in without.position_cause
    assert given.position.method == "size"
