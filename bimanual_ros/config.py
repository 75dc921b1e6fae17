"""Every stage's settings under one flat set of names, from keywords, `NAME=VALUE` texts or a YAML file."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml

from bimanual_ros.errors import InputError, naming
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.graph_settings import GraphSettings
from bimanual_ros.postures.settings import PostureSettings
from bimanual_ros.segmentation.settings import SegmentationSettings
from bimanual_ros.segments.settings import TeachingSettings
from bimanual_ros.settings import Declaration, Settings
from bimanual_ros.sources.settings import CameraSettings
from bimanual_ros.tracking.settings import TrackerSettings

SETTINGS_CLASSES: dict[str, type[Settings]] = {
    "camera": CameraSettings,
    "segmentation": SegmentationSettings,
    "tracker": TrackerSettings,
    "fusion": FusionSettings,
    "postures": PostureSettings,
    "teaching": TeachingSettings,
    "graph": GraphSettings,
}
DECLARATIONS = {name: declared for kind in SETTINGS_CLASSES.values() for name, declared in kind.declarations()}
ROS_PARAMETERS = ("use_sim_time", "qos_overrides")  # rclpy's own, which a shared file may hold

LARGEST_FILE = 1_000_000  # bytes
_MOST_ENTRIES = 10_000  # YAML's aliases can make a small file stand for an endless one
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}

StageSettings = TypeVar("StageSettings", bound=Settings)


class Config:
    """`Config(detector="skin", mirrored=True)`. A mistyped name or value is an InputError that names it."""

    def __init__(self, **given: Any) -> None:
        for name in given:
            _declaration(name)
        self.given = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
        self.camera = self.settings(CameraSettings)
        self.segmentation = self.settings(SegmentationSettings)
        self.tracker = self.settings(TrackerSettings)
        self.fusion = self.settings(FusionSettings)
        self.postures = self.settings(PostureSettings)
        self.teaching = self.settings(TeachingSettings)
        self.graph = self.settings(GraphSettings)

    def settings(self, kind: type[StageSettings]) -> StageSettings:
        return kind(**{name: self.given[name] for name, _ in kind.declarations() if name in self.given})

    def replace(self, **changes: Any) -> "Config":
        return Config(**{**self.given, **changes})


def load_config(path: str | Path) -> Config:
    """Reads `name: value` lines, bare, under headings, or as a ROS parameter file."""
    with naming(path):
        return Config(**read_values(path))


def read_values(path: str | Path) -> dict[str, Any]:
    with Path(path).open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise InputError(f"is larger than {LARGEST_FILE} bytes, so not a settings file")
    values: dict[str, Any] = {}
    try:
        # Nodes, not values: a label such as `yes` or `10` stays text, and every entry knows its line.
        for document in yaml.compose_all(data, yaml.SafeLoader):
            for count, (name, node) in enumerate(_entries(document)):
                if count > _MOST_ENTRIES:
                    raise InputError(f"has more than {_MOST_ENTRIES} entries")
                if name:
                    _add(values, name, node)
    except yaml.MarkedYAMLError as error:
        raise InputError(f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError("is not a YAML file of settings in UTF-8") from None
    return values


def parse_value(name: str, text: str | list[str]) -> Any:
    """A setting's value from what a person typed. What cannot be converted is left for the settings to refuse."""
    declared = _declaration(name)
    if not isinstance(declared.default, tuple):
        return _scalar(text, type(declared.default), declared) if isinstance(text, str) else text
    items = [item for item in text.strip("[] ").split(",") if item.strip()] if isinstance(text, str) else text
    numeric = declared.limits or any(isinstance(item, int | float) for item in declared.default)
    return tuple(_scalar(item, float if numeric else str, declared) for item in items)


def _declaration(name: str) -> Declaration:
    if name in DECLARATIONS:
        return DECLARATIONS[name]
    close = difflib.get_close_matches(name, DECLARATIONS, n=1)
    raise InputError(f"there is no setting {name!r}" + (f"; did you mean {close[0]}?" if close else ""))


def _scalar(text: str, kind: type, declared: Declaration) -> Any:
    text = text.strip()
    if kind is bool:
        return _TRUTH.get(text.lower(), text)
    if kind is str:
        return text.lower() if text.lower() in declared.choices else text
    try:
        number = float(text)
    except ValueError:
        return text
    return int(number) if kind is int and number.is_integer() else number


def _entries(node: yaml.Node) -> Iterator[tuple[str, yaml.Node]]:
    """Each setting's name and node, from under any headings. A heading itself comes with an empty name."""
    if _is_blank(node):
        return
    if not isinstance(node, yaml.MappingNode):
        raise InputError(f"line {node.start_mark.line + 1}: expected `name: value`, with a space after the colon")
    for key, value in node.value:
        name = str(key.value).strip().lower().replace("-", "_") if isinstance(key, yaml.ScalarNode) else "?"
        is_heading = isinstance(value, yaml.MappingNode) and name not in DECLARATIONS
        if name.partition(".")[0] in ROS_PARAMETERS or _is_blank(value):
            yield "", value
        elif is_heading:
            yield "", value
            yield from _entries(value)
        else:
            yield name, value


def _is_blank(node: yaml.Node) -> bool:
    return node.tag.endswith(":null")


def _add(values: dict[str, Any], name: str, node: yaml.Node) -> None:
    with naming(f"line {node.start_mark.line + 1}"):
        value = parse_value(name, _typed(name, node))
        if name in values and values[name] != value:
            raise InputError(f"setting {name} is given twice, as {values[name]!r} and {value!r}")
        values[name] = value


def _typed(name: str, node: yaml.Node) -> str | list[str]:
    """A node's text. A mapping, such as a value for each gesture, becomes a list of `key=value`."""
    if isinstance(node, yaml.ScalarNode):
        return str(node.value)
    rows = node.value if isinstance(node, yaml.MappingNode) else [(item,) for item in node.value]
    if not all(isinstance(cell, yaml.ScalarNode) for row in rows for cell in row):
        raise InputError(f"setting {name} cannot hold nested lists or mappings")
    return ["=".join(cell.value for cell in row) for row in rows]
