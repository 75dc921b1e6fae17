"""Which entries of a robot's parameters are our settings. What is meant for another node is left alone."""

import logging
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bimanual_ros.declarations import DECLARATIONS, NODES, SETTINGS_CLASSES, nearest, no_such_setting, parse_value
from bimanual_ros.errors import InputError, naming
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.parameter_files import ParameterEntry

ROS_PARAMETERS = ("use_sim_time", "qos_overrides", "start_type_description_service")  # every node has these
# Other packages use these names too: TurtleBot 4's `model` is "standard" or "lite".
COMMON_NAMES = (
    *("model", "source", "calibration", "rate", "clock", "record", "labels", "replay"),
    *("detector", "network", "region", "rotation", "pointer", "model_dir", "pixel_format"),
)
_LOOK_ALIKES = ("mode", "models", "label", "sources", "rates")  # words in their own right
_DRIVERS_NAME = "camera"  # many a driver's node is called so too
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Found:
    name: str
    key: str  # of a mapping such as a value for each gesture; otherwise empty
    value: Any
    entry: ParameterEntry


def settings_in(
    entries: Sequence[ParameterEntry], namespace: str, *, shared: bool = False, renamed: Iterable[str] = ()
) -> dict[str, Any]:
    """The settings of the graph in `namespace`. Entries are `shared` if other nodes get them too.

    The stages depend on one another's settings, so an entry for any of them counts for all.
    Where sections disagree, one that reaches the setting's own node wins, and then the later, as in ROS.
    """
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    names = {*NODES, *renamed}
    reaching = [entry for entry in entries if any(entry.reaches(f"{prefix}/{name}") for name in names)]
    ours = [entry for entry in reaching if _split(entry)[0] not in ROS_PARAMETERS]
    shared = shared or len(reaching) < len(entries) or not all(map(_mistyping_of, unknown_names(ours)))
    found = [each for entry in ours if (each := _read(entry, names, shared))]
    if not found:
        _mention_other_graphs(entries, prefix)

    sections = list(dict.fromkeys(entry.section for entry in entries))
    found.sort(key=lambda each: (_reaches_owner(each, prefix), sections.index(each.entry.section)))
    values: dict[str, Any] = {}
    mappings: dict[str, dict[str, str]] = {}
    for each in found:
        if each.key:
            mappings.setdefault(each.name, {})[each.key] = each.value
            values[each.name] = tuple(f"{key}={value}" for key, value in mappings[each.name].items())
        else:
            values[each.name] = each.value
    _refuse_repeats([each for each in found if each.entry.section is None])
    return values


def unknown_names(entries: Iterable[ParameterEntry]) -> set[str]:
    return {_split(entry)[0] for entry in entries} - {*DECLARATIONS, *ROS_PARAMETERS}


def _split(entry: ParameterEntry) -> tuple[str, str]:
    """The setting's name, and the key within it. Outside ROS's sections, headings may stand before the name."""
    names = [key.partition(".")[0].lower().replace("-", "_") for key in entry.keys]
    start = 0
    if entry.section is None:
        known = (index for index, name in enumerate(names) if name in DECLARATIONS or name in ROS_PARAMETERS)
        start = next(known, len(names) - 1)
    return names[start], ".".join(entry.keys[start:]).partition(".")[2]


def _read(entry: ParameterEntry, nodes: set[str], shared: bool) -> _Found | None:
    name, key = _split(entry)
    parts = (entry.section or "").split("/")
    exact = "*" not in (entry.section or "")
    probably_ours = exact or parts[-1] in nodes - {_DRIVERS_NAME} or NAMESPACE in parts or not shared
    place = f"{entry.place}: " if entry.place else ""
    with naming(entry.place) if entry.place else nullcontext():
        if name not in DECLARATIONS:
            mistyped = not key and _mistyping_of(name)
            if exact or (probably_ours and mistyped):
                raise no_such_setting(name)
            if mistyped:
                _log.warning(f"{place}{name} is left to other nodes; did you mean {mistyped}?")
            return None
        if key and name != "gesture_strictness":
            if exact:
                raise InputError(f"setting {name} cannot hold nested lists or mappings")
            return None
        if not probably_ours and name in COMMON_NAMES and not _could_be_ours(name, entry.value):
            _log.warning(f"{place}{name} is left to other nodes, since its value cannot be ours")
            return None
        text = _text(name, entry.value)
        return _Found(name, key, text if key else parse_value(name, text), entry)


def _mistyping_of(name: str) -> str:
    return "" if name in _LOOK_ALIKES else nearest(name)


def _text(name: str, node: yaml.Node) -> str | list[str]:
    if isinstance(node, yaml.ScalarNode):
        return str(node.value)
    if not all(isinstance(item, yaml.ScalarNode) for item in node.value):
        raise InputError(f"setting {name} cannot hold nested lists or mappings")
    return [item.value for item in node.value]


def _could_be_ours(name: str, node: yaml.Node) -> bool:
    kind = next(kind for kind in SETTINGS_CLASSES.values() if name in dict(kind.declarations()))
    try:
        value = parse_value(name, _text(name, node))
        kind(**{name: value})
    except InputError:
        return False
    if name == "model" and value:
        return value.endswith(".model") or _is_numpy_archive(Path(value).expanduser())
    if name in ("source", "calibration", "labels", "model_dir"):
        is_word = re.fullmatch(r"[A-Za-z][\w-]*", value)
        return not is_word or Path(value).exists()
    return True


def _is_numpy_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".npy") for name in archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False


def _reaches_owner(found: _Found, prefix: str) -> bool:
    return any(found.name in names and found.entry.reaches(f"{prefix}/{node}") for node, names in NODES.items())


def _refuse_repeats(found: list[_Found]) -> None:
    first: dict[tuple[str, str], Any] = {}
    for each in found:
        value = first.setdefault((each.name, each.key), each.value)
        if value is not each.value and value != each.value:
            raise InputError(f"{each.entry.place}: setting {each.name} is given twice, as {value!r} and {each.value!r}")


def _mention_other_graphs(entries: Sequence[ParameterEntry], prefix: str) -> None:
    """A section under the wrong namespace would otherwise be ignored without a word."""
    for entry in entries:
        parts, (name, _) = (entry.section or "").split("/"), _split(entry)
        meant_for_a_graph = NAMESPACE in parts or (name in NODES.get(parts[-1], ()) and parts[-1] != _DRIVERS_NAME)
        if meant_for_a_graph and name in DECLARATIONS:
            _log.warning(f"{entry.place or name}: {entry.section} is not read, since the namespace is {prefix or '/'}")
            return
