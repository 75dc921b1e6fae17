"""A robot's parameter file, of which only a part is ours."""

import pytest

from bimanual_ros.config import load_config
from bimanual_ros.errors import InputError

ROBOT = """
/**:
  ros__parameters:
    use_sim_time: false
    robot_radius: 0.2
    camera_name: front
    mode: fast
    footprint: {left: [0.1, 0.2]}
    mirrored: true
    strictness: 2
amcl:
  ros__parameters: {rate: 5000, strictness: 9}
camera:
  ros__parameters: {pixel_format: yuyv2rgb, rotation: 180}
/**/camera:
  ros__parameters: {video_device: /dev/video0}
/robot1/bimanual/fusion:
  ros__parameters:
    strictness: 3
    gesture_strictness: {stop: 0.5, 'yes': 4}
robot2:
  bimanual:
    fusion:
      ros__parameters: {gesture_strictness.stop: 7}
    segmentation:
      ros__parameters: {mirrored: false}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, *namespace):
        (tmp_path / "robot.yaml").write_text(text)
        return load_config(tmp_path / "robot.yaml", *namespace).given

    return load


@pytest.mark.parametrize(
    ("namespace", "expected"),
    [
        ("bimanual", {"mirrored": True, "strictness": 2}),
        ("/robot1/bimanual", {"mirrored": True, "strictness": 3, "gesture_strictness": ("stop=0.5", "yes=4")}),
        ("/robot2/bimanual", {"mirrored": False, "strictness": 2, "gesture_strictness": ("stop=7",)}),
    ],
)
def test_each_graph_takes_its_own_sections_in_silence(load, caplog, namespace, expected):
    assert load(ROBOT, namespace) == expected
    assert not caplog.messages


def test_what_ros2_param_dump_writes_is_read(load):
    dump = """
/bimanual/fusion:
  ros__parameters:
    always_armed: []
    qos_overrides: {/bimanual/gesture: {publisher: {depth: 100}}}
    start_type_description_service: true
    wake_gesture: '10'
"""
    assert load(dump) == {"always_armed": (), "wake_gesture": "10"}


@pytest.mark.parametrize("section", ["/bimanual/fusion", "bimanual/fusion", "/**/fusion", "/**/bimanual/*"])
def test_a_mistyped_name_under_our_own_node_is_refused(load, section):
    with pytest.raises(InputError, match=r"robot\.yaml: line \d+: .*did you mean strictness"):
        load(f"{ROBOT}{section}:\n  ros__parameters: {{strictnes: 2}}")


def test_a_mistyped_name_for_every_node_is_refused_in_our_own_file_and_named_in_a_shared_one(load, caplog):
    with pytest.raises(InputError, match="did you mean detector"):
        load("/**:\n  ros__parameters: {detecter: skin}")
    assert load("/**:\n  ros__parameters: {detecter: skin, robot_radius: 0.2}") == {}
    assert "did you mean detector" in caplog.text


@pytest.mark.parametrize(
    "entry", ["model: waffle", "model: /nets/yolo.onnx", "source: lidar", "rate: 5000", "region: eu", "clock: steady"]
)
def test_a_value_for_every_node_that_cannot_be_ours_is_left_alone(load, caplog, entry):
    assert load(f"/**:\n  ros__parameters:\n    robot_radius: 0.2\n    {entry}") == {}
    assert "left to other nodes" in caplog.text


def test_a_driver_called_camera_keeps_its_own_values(load):
    assert load("/**/camera:\n  ros__parameters: {video_device: /dev/video0, pixel_format: yuyv2rgb}") == {}


def test_a_shared_file_can_name_our_model_and_a_bad_value_of_a_name_that_is_only_ours_is_refused(load):
    shared = "/**:\n  ros__parameters:\n    robot_radius: 0.2\n    "
    assert load(shared + "model: missing.model") == {"model": "missing.model"}
    with pytest.raises(InputError, match="setting strictness"):
        load(shared + "strictness: -1")


@pytest.mark.parametrize("section", ["fusion", "/robot1/bimanual/fusion"])
def test_a_file_with_sections_only_for_another_namespace_says_so(load, caplog, section):
    assert load(f"{section}:\n  ros__parameters: {{strictness: 2}}") == {}
    assert "is not read, since the namespace is /bimanual" in caplog.text
