"""The processes that our launch file starts when a robot's includes it."""

import os
import shutil
import subprocess

import pytest
import rclpy
import scenario
from diagnostic_msgs.msg import DiagnosticStatus
from running import PATIENCE, PROGRAMS, Driver, Probe, Stages
from scenario import REST

from bimanual_ros.ros import transport
from bimanual_ros.ros.options import Options
from bimanual_ros.ros.plan import BAD_INPUT

THRESHOLD = {"detector": "threshold", "image_topic": "image"}


def failure(probe, stage="fusion"):
    return probe.status(stage, lambda status: status.level == DiagnosticStatus.ERROR).message


def test_a_missing_model_is_named_once_and_in_diagnostics_and_the_graph_starts_when_it_comes(tmp_path, probe, model):
    with Stages(tmp_path, probe.namespace, group=(), model=tmp_path / "late.model", image_topic="image") as stages:
        assert "late.model: No such file" in failure(probe, "segmenter")
        assert "late.model: No such file" in failure(probe, "camera")
        shutil.copy(model, tmp_path / "late.model")
        driver = Driver(probe).connect(REST)
        driver.play(scenario.images("spread"))
        assert driver.labels(1) == ["spread"]
        assert stages.log.count("No such file") == 1


@pytest.mark.parametrize(
    ("arguments", "group", "cause"),
    [
        ({"rotation": 45}, (), "setting rotation: 45"),
        ({"config": "missing.yaml"}, (), "missing.yaml: No such file"),
        ({}, ("-p", "strictness:=-1"), "setting strictness"),
        ({}, ("--params-file", __file__), "test_ros_guest.py"),
    ],
)
def test_a_bad_setting_is_named_in_diagnostics_and_the_exit_is_clean(tmp_path, probe, arguments, group, cause):
    with Stages(tmp_path, probe.namespace, group=group, **THRESHOLD, **arguments) as stages:
        assert cause in failure(probe)
        assert stages.stop() == [0]


def test_two_graphs_take_their_own_settings_from_one_file(tmp_path, model):
    with Probe() as first, Probe() as second:
        (tmp_path / "robot.yaml").write_text(f"""
/**:
  ros__parameters: {{robot_radius: 0.2, model: waffle, image_topic: image}}
/**/segmenter:
  ros__parameters: {{model: {model}}}
{first.namespace}/fusion:
  ros__parameters: {{strictness: 2, always_armed: [], start_type_description_service: true}}
{second.namespace}/fusion:
  ros__parameters: {{wake_gesture: cross}}
""")
        group = ("--params-file", tmp_path / "robot.yaml", "-p", "mode:=fast")
        with Stages(tmp_path, first.namespace, group=group), Stages(tmp_path, second.namespace, group=group):
            drivers = [Driver(probe).connect(REST) for probe in (first, second)]
            for driver in drivers:
                driver.play(scenario.images("spread", "cross"))
            assert (drivers[0].labels(2), drivers[1].labels(1)) == (["spread", "cross"], ["cross"])
            assert [probe.get("fusion", "strictness") for probe in (first, second)] == [2, 1]


@pytest.mark.parametrize("namespace", ["/bimanual", "/a/bimanual", "/a/b/bimanual", "/b"])
def test_sections_are_matched_and_ranked_as_rclpy_does(tmp_path, namespace):
    sections = ["/**", "/*/fusion", "/a/**", "/a/*/fusion", "fusion", "bimanual/fusion", "/**/b/*/fusion"]
    text = "".join(f"{each}:\n  ros__parameters: {{strictness: {n}.0}}\n" for n, each in enumerate(sections, 1))
    (tmp_path / "robot.yaml").write_text(text)
    words = ["--ros-args", "--params-file", str(tmp_path / "robot.yaml"), "-p", "strictness:=50.0"]
    rclpy.init(args=words, context=(context := rclpy.Context()))
    try:
        node = rclpy.create_node("fusion", namespace=namespace, context=context)
        expected = node.declare_parameter("strictness", 0.0).value
        node.destroy_node()
    finally:
        context.shutdown()
    assert Options(words).config_for(namespace, "fusion").fusion.strictness == expected


def test_a_build_without_the_pip_only_libraries_gives_one_line_with_the_remedy(tmp_path, monkeypatch, probe):
    blocked = "import sys\nsys.modules.update(dict.fromkeys(['ai_edge_litert', 'hmmlearn', 'rosbags']))"
    (tmp_path / "sitecustomize.py").write_text(blocked)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    done = subprocess.run([PROGRAMS / "stages", "segmentation"], capture_output=True, text=True, timeout=PATIENCE)
    (line,) = done.stderr.splitlines()
    assert done.returncode == BAD_INPUT
    assert "run scripts/setup" in line
    with Stages(tmp_path, probe.namespace, group=(), image_topic="image"):
        assert "run scripts/setup" in failure(probe)


@pytest.mark.parametrize(("version", "variable"), [("8.4.3", "FASTRTPS"), ("9.3.2", "FASTDDS")])
def test_each_fast_dds_gets_its_own_variable(tmp_path, monkeypatch, version, variable):
    (tmp_path / "package.xml").write_text(f"<package><version>{version}</version></package>")
    monkeypatch.setattr(transport, "get_package_share_path", lambda _: tmp_path)
    assert transport.profile_variable() == f"{variable}_DEFAULT_PROFILES_FILE"


@pytest.mark.parametrize("file", ["DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml", "other.xml"])
def test_a_default_profile_in_the_working_folder_is_respected(tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(transport.profile_variable(), "")
    (tmp_path / file).touch()
    transport.make_room_for_images()
    assert bool(os.environ[transport.profile_variable()]) == (file == "other.xml")
