from pathlib import Path

import pytest

from bimanual_ros.config import DECLARATIONS, load_config
from bimanual_ros.errors import InputError
from bimanual_ros.nodes.plan import STAGES, process_arguments
from scripts.write_config import INDENT, config_text

CONFIG = Path(__file__).resolve().parents[1] / "config" / "bimanual.yaml"


def stages(**given):
    return [tuple(each[: each.index("--ros-args")]) for each in process_arguments(given)]


def test_the_stages_share_one_process_unless_told_otherwise():
    assert stages() == [STAGES]
    assert stages(separate_processes="True") == [(stage,) for stage in STAGES]
    assert stages(stages="fusion, segmenter") == [("segmenter", "fusion")]


def test_launch_arguments_win_over_the_file_and_text_stays_text(tmp_path):
    (tmp_path / "robot.yaml").write_text("mirrored: yes\nrotation: 90\n")
    (arguments,) = process_arguments({"config": str(tmp_path / "robot.yaml"), "rotation": "180", "source": "2"})
    assert {"mirrored:=true", "rotation:=180", 'source:="2"'} <= set(arguments)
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


def test_the_config_file_is_up_to_date():
    assert CONFIG.read_text() == config_text(), "run: python -m scripts.write_config > config/bimanual.yaml"


def test_the_config_file_changes_nothing_and_uncommented_gives_every_default(tmp_path):
    assert load_config(CONFIG).given == {}
    (tmp_path / "all.yaml").write_text(config_text().replace(INDENT, "    "))
    assert load_config(tmp_path / "all.yaml").given == {name: each.default for name, each in DECLARATIONS.items()}
