from pathlib import Path

import pytest

from bimanual_ros.config import DECLARATIONS, load_config
from bimanual_ros.errors import InputError
from bimanual_ros.ros.options import Options
from bimanual_ros.ros.plan import BAD_INPUT, STAGES, after_exit, plan, process_arguments, restart_command
from scripts.write_config import INDENT, config_text

CONFIG = Path(__file__).resolve().parents[1] / "config" / "bimanual.yaml"


ROBOT = {"model": "lite", "config": "nav2.yaml", "rate": "fast", "source": "lidar", "namespace": "robot1"}


def stages(**given):
    return [tuple(Options(each).stages) for each in process_arguments(given)]


def settings(arguments, namespace="/bimanual"):
    return Options(arguments).config_for(namespace, "camera").given


def test_the_stages_share_one_process_unless_told_otherwise():
    assert stages() == [STAGES]
    assert stages(separate_processes="True") == [(stage,) for stage in STAGES]
    assert stages(stages="fusion, segmenter") == [("segmenter", "fusion")]


def test_launch_arguments_win_over_the_file_and_text_stays_text(tmp_path):
    (tmp_path / "robot.yaml").write_text("mirrored: yes\nrotation: 90\n")
    (arguments,) = process_arguments({"config": str(tmp_path / "robot.yaml"), "rotation": "180", "source": "2"})
    assert settings(arguments) == {"mirrored": True, "rotation": 180, "source": "2"}
    assert "--params-file" not in arguments


def test_a_file_with_rclpys_own_parameters_reaches_rclpy(tmp_path):
    (tmp_path / "robot.yaml").write_text("/**:\n  ros__parameters:\n    use_sim_time: true\n")
    assert "--params-file" in process_arguments({"config": str(tmp_path / "robot.yaml")})[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("stages", "trakcer", "no stage 'trakcer'"), ("separate_processes", "5", "true or false"), ("rate", "-1", "rate")],
)
def test_a_bad_argument_is_named_before_anything_starts(name, text, cause):
    with pytest.raises(InputError, match=cause):
        process_arguments({name: text})


def test_an_including_files_own_arguments_are_not_ours_but_its_time_and_pushed_namespace_are():
    scope = ROBOT | {"ros_namespace": "/robot1", "use_sim_time": "True", "mirrored": "true"}
    planned = plan(scope, ["mirrored"], replay=False, guest=True)
    assert (planned.namespace, planned.remarks) == ("/robot1/bimanual", [])
    assert settings(planned.processes[0]) == {"mirrored": True, "replay": False}
    assert "use_sim_time:=true" in planned.processes[0]


def test_a_mistyped_argument_is_remarked_on():
    (remark,) = plan({"mirored": "true"}, ["mirored"], replay=False, guest=False).remarks
    assert "did you mean mirrored?" in remark


@pytest.mark.parametrize("name", ["rate", "stages", "namespace", "use_sim_time", "separate_processes"])
def test_a_bad_argument_ends_our_own_launch_but_a_guest_only_reports_it(name):
    with pytest.raises(InputError) as refusal:
        plan({name: "1-x"}, [name], replay=False, guest=False)
    planned = plan({name: "1-x", "ros_namespace": "/robot1"}, [name], replay=False, guest=True)
    assert planned.namespace == "/robot1/bimanual"
    assert Options(planned.processes[0]).refusal == str(refusal.value)


def test_a_parameter_typed_for_our_process_alone_is_never_dropped_in_silence(caplog):
    assert settings(["--ros-args", "-p", "wake:=hello", "-p", "use_sim_time:=true"]) == {}
    assert caplog.messages == ["not our settings, so left alone: wake"]


def test_a_groups_parameters_yield_to_what_was_given_to_us_alone():
    (arguments,) = process_arguments({"rotation": "90"}, guest=True)
    group = ["-p", "rotation:=180", "-p", "mirrored:=True", "-p", "mode:=fast", "-p", "model:=waffle"]
    assert settings([*arguments, *group]) == {"rotation": 90, "mirrored": True}


@pytest.mark.parametrize(
    ("status", "replay", "alone", "as_guest"),
    [
        (0, False, "nothing", "nothing"),
        (-9, False, "restart", "restart"),
        (1, False, "restart", "restart"),
        (BAD_INPUT, False, "end launch", "nothing"),
        (0, True, "end ours", "end ours"),
        (-9, True, "end launch", "end ours"),
        (BAD_INPUT, True, "end launch", "end ours"),
    ],
)
def test_no_exit_of_a_guest_ends_the_launch_and_bad_input_is_never_restarted(status, replay, alone, as_guest):
    assert [after_exit(status, replay=replay, guest=guest) for guest in (False, True)] == [alone, as_guest]


def test_a_restart_keeps_the_groups_arguments_and_waits_if_its_files_have_gone_bad():
    first = ["fusion", "--ros-args", "-r", "gesture:=/commands", "-p", "strictness:=3"]
    again = restart_command(first)
    assert (Options(first).stay, Options(again).stay) == (False, True)
    assert Options(again).ros_values("-r", "-p") == ["gesture:=/commands", "strictness:=3"]
    assert restart_command(again) == again


def test_the_config_file_is_up_to_date():
    assert CONFIG.read_text() == config_text(), "run: python -m scripts.write_config > config/bimanual.yaml"


def test_the_config_file_changes_nothing_and_uncommented_gives_every_default(tmp_path):
    assert load_config(CONFIG).given == {}
    (tmp_path / "all.yaml").write_text(config_text().replace(INDENT, "    "))
    assert load_config(tmp_path / "all.yaml").given == {name: each.default for name, each in DECLARATIONS.items()}
