"""Every stage's settings under one flat set of names, from keywords, `NAME=VALUE` texts or a YAML file."""

from pathlib import Path
from typing import Any, TypeVar

from bimanual_ros.addressing import settings_in
from bimanual_ros.builtin.settings import BuiltinSettings
from bimanual_ros.declarations import DECLARATIONS, SETTINGS_CLASSES, declaration, parse_value
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.errors import naming
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.graph_settings import NAMESPACE, GraphSettings
from bimanual_ros.parameter_files import file_entries
from bimanual_ros.postures.settings import PostureSettings
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.settings import Settings
from bimanual_ros.sources.settings import CameraSettings
from bimanual_ros.tracking.settings import TrackerSettings

__all__ = ["DECLARATIONS", "SETTINGS_CLASSES", "Config", "load_config", "parse_value"]

StageSettings = TypeVar("StageSettings", bound=Settings)


class Config:
    """`Config(detector="skin", mirrored=True)`. A mistyped name or value is an InputError that names it."""

    def __init__(self, **given: Any) -> None:
        for name in given:
            declaration(name)
        self.given = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
        self.camera = self.settings(CameraSettings)
        self.segmentation = self.settings(SegmentationSettings)
        self.tracker = self.settings(TrackerSettings)
        self.builtin = self.settings(BuiltinSettings)
        self.fusion = self.settings(FusionSettings)
        self.postures = self.settings(PostureSettings)
        self.teaching = self.settings(TeachingSettings)
        self.graph = self.settings(GraphSettings)

    def settings(self, kind: type[StageSettings]) -> StageSettings:
        return kind(**{name: self.given[name] for name, _ in kind.declarations() if name in self.given})

    def replace(self, **changes: Any) -> "Config":
        return Config(**{**self.given, **changes})


def load_config(path: str | Path, namespace: str = NAMESPACE, *, shared: bool = False) -> Config:
    """Reads `name: value` lines, bare or under headings, or a ROS parameter file's sections for `namespace`."""
    with naming(path):
        entries = file_entries(path)
    values = settings_in(entries, namespace, shared=shared)
    with naming(path):
        return Config(**values)
