from pathlib import Path

import pytest

from bimanual_ros.config import DECLARATIONS, SETTINGS_CLASSES, Config, load_config, parse_value
from bimanual_ros.errors import InputError

CLEAN = {"detector": "skin", "mirrored": True, "hidden_time": 0.25, "region": (0, 0, 0.5, 1)}


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "robot.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(tmp_path / "robot.yaml")

    return load


@pytest.mark.parametrize(
    "text",
    [
        "detector: skin\nmirrored: true\nhidden_time: 0.25\nregion: [0, 0, 0.5, 1]\n",
        "\ufeff---\r\n# mine\r\nDetector: Skin  \r\n\r\nmirrored: Yes\r\nhidden-time: 25e-2\r\n"
        "region: 0, 0, .5, 1\r\n...",
        '{"detector": "skin", "mirrored": "true", "hidden_time": "0.25", "region": [0, 0, 0.5, 1], "rotation": null}',
        "segmentation:\n  detector: skin\n  mirrored: on\n  region:\n  - 0\n  - 0\n  - 0.5\n  - 1\n"
        "tracker:\n  hidden_time: 0.25\nfusion:\n",
        "/**:\n  ros__parameters:\n    use_sim_time: true\n    detector: skin\n    mirrored: true\n"
        "/bimanual/tracker:\n  ros__parameters: {hidden_time: 0.25, detector: skin, region: [0.0, 0.0, 0.5, 1.0]}\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(load, text):
    config = load(text)
    assert config.given == CLEAN
    assert (config.segmentation.detector, config.tracker.hidden_time) == ("skin", 0.25)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "/**:\n  ros__parameters:\n"])
def test_a_file_with_no_setting_gives_the_defaults(load, text):
    assert load(text).given == {}


def test_labels_that_look_like_other_values_stay_text(load):
    assert load("pointer_postures: [yes, 010, null]").postures.pointer_postures == ("yes", "010", "null")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nmirored: true", "line 2: there is no setting 'mirored'; did you mean mirrored?"),
        ("mirrored: maybe", "setting mirrored: 'maybe' is not true or false"),
        ("hidden_time: 0,5", "setting hidden_time: '0,5' is not a number"),
        ("hidden_time: nan", "setting hidden_time: nan is outside"),
        ("hidden_time: 1000", "setting hidden_time: 1000.0 is outside 0 to 60 s"),
        ("hidden_time: [1]", "setting hidden_time"),
        ("rotation: 45", "setting rotation: 45 is not one of"),
        ("region: [[0, 0], [1, 1]]", "setting region cannot hold nested"),
        ("pixel_format: mjpeg", "setting pixel_format"),
        ("detector: skin\ndetector: threshold", "line 2: setting detector is given twice"),
        ("detector:skin", "line 1: expected `name: value`"),
        ("tracker:\n\thidden_time: 1", "line 2: "),
        ("a: &a {b: *a}", "is not a YAML file"),
        ("a0: &a0 {}\n" + "".join(f"a{n + 1}: &a{n + 1} {{x: *a{n}, y: *a{n}}}\n" for n in range(40)), "has more than"),
        (b"detector: \xe9", "is not a YAML file of settings in UTF-8"),
        pytest.param("#" * 1_000_001, "is larger than", id="huge"),
    ],
)
def test_a_mistake_is_refused_by_name(load, text, cause):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert f"robot.yaml: {cause}" in str(refusal.value).replace("line 1: setting", "setting")


def test_a_mistyped_keyword_is_refused_by_name():
    with pytest.raises(InputError, match="did you mean detector"):
        Config(detecter="skin")


def test_no_two_stages_share_a_name():
    assert len(DECLARATIONS) == sum(len(list(kind.declarations())) for kind in SETTINGS_CLASSES.values())


@pytest.mark.parametrize("name", DECLARATIONS)
def test_every_default_can_be_typed(name):
    default = DECLARATIONS[name].default
    assert parse_value(name, ", ".join(map(str, default)) if isinstance(default, tuple) else str(default)) == default


def test_the_nodes_own_file_is_a_config():
    files = list((Path(__file__).parents[1] / "config").glob("*.yaml"))
    assert files
    for file in files:
        assert load_config(file).fusion == Config().fusion
