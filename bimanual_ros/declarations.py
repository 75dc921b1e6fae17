"""Every stage's declarations under one flat set of names, and a setting's value from its text."""

import difflib
from typing import Any

from bimanual_ros.builtin.settings import BuiltinSettings
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.errors import InputError
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.graph_settings import GraphSettings
from bimanual_ros.postures.settings import PostureSettings
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.settings import Declaration, Settings
from bimanual_ros.sources.settings import CameraSettings
from bimanual_ros.tracking.settings import TrackerSettings

SETTINGS_CLASSES: dict[str, type[Settings]] = {
    "camera": CameraSettings,
    "segmentation": SegmentationSettings,
    "tracker": TrackerSettings,
    "builtin": BuiltinSettings,
    "fusion": FusionSettings,
    "postures": PostureSettings,
    "teaching": TeachingSettings,
    "graph": GraphSettings,
}
DECLARATIONS = {name: declared for kind in SETTINGS_CLASSES.values() for name, declared in kind.declarations()}


def _of(*stages: str) -> tuple[str, ...]:
    return tuple(name for stage in stages for name, _ in SETTINGS_CLASSES[stage].declarations())


NODES = {  # the settings that each node has as parameters, beside `replay`
    "camera": (*_of("camera"), "source", "image_topic", "camera_frame", "calibration", "rate", "clock"),
    "segmentation": _of("segmentation"),
    "tracker": _of("tracker"),
    "segmenter": ("model", *_of("builtin", "postures", "teaching")),
    "fusion": (*_of("fusion"), "history", "history_size"),
    "recorder": ("record", "labels", "wait_for_subscribers"),
}

_NEAR_MISS = 0.87  # takes in `detecter`, but not the camera drivers' `camera_name` for `camera_frame`
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def parse_value(name: str, text: str | list[str]) -> Any:
    """A setting's value from what a person typed. What cannot be converted is left for the settings to refuse."""
    declared = declaration(name)
    if not isinstance(declared.default, tuple):
        return _scalar(text, type(declared.default), declared) if isinstance(text, str) else text
    items = [item for item in text.strip("[] ").split(",") if item.strip()] if isinstance(text, str) else text
    numeric = declared.limits or any(isinstance(item, int | float) for item in declared.default)
    return tuple(_scalar(item, float if numeric else str, declared) for item in items)


def declaration(name: str) -> Declaration:
    if name not in DECLARATIONS:
        raise no_such_setting(name)
    return DECLARATIONS[name]


def no_such_setting(name: str) -> InputError:
    close = difflib.get_close_matches(name, DECLARATIONS, n=1)
    return InputError(f"there is no setting {name!r}" + (f"; did you mean {close[0]}?" if close else ""))


def nearest(name: str, *more_names: str) -> str:
    """The name of which this is probably a mistyping, if any."""
    return "".join(difflib.get_close_matches(name, [*DECLARATIONS, *more_names], n=1, cutoff=_NEAR_MISS))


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
