"""The entries of a settings file or a ROS parameter file, and which nodes each is addressed to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from bimanual_ros.errors import InputError

LARGEST_FILE = 1_000_000  # bytes
_MOST_ENTRIES = 100_000  # YAML's aliases can make a small file stand for an endless one
_PARAMETERS = "ros__parameters"
EVERY_NODE = "/**"


@dataclass(frozen=True)
class ParameterEntry:
    section: str | None  # a node's name, which may have wildcards; none outside a ROS parameter file's sections
    keys: tuple[str, ...]  # from the section down to the value
    value: yaml.Node  # not yet converted, so that a label such as `yes` or `10` stays text
    place: str = ""  # for messages

    def reaches(self, node: str) -> bool:
        """As in ROS, `*` stands for one part of a name and `**` for any number of parts."""
        if self.section is None:
            return True
        wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
        parts = (wildcards.get(part, re.escape(f"/{part}")) for part in self.section.split("/")[1:])
        return bool(re.fullmatch("".join(parts), node))


def file_entries(path: str | Path) -> list[ParameterEntry]:
    with Path(path).open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise InputError(f"is larger than {LARGEST_FILE} bytes, so not a settings file")
    entries = []
    try:
        for document in yaml.compose_all(data, yaml.SafeLoader):
            if not isinstance(document, yaml.MappingNode) and not is_blank(document):
                line = document.start_mark.line + 1
                raise InputError(f"line {line}: expected `name: value`, with a space after the colon")
            for count, (keys, value) in enumerate(_walk(document, ())):
                if count > _MOST_ENTRIES:
                    raise InputError(f"has more than {_MOST_ENTRIES} entries")
                if not isinstance(value, yaml.MappingNode) and not is_blank(value):
                    entries.append(_entry(keys, value, f"{path}: line {value.start_mark.line + 1}"))
    except yaml.MarkedYAMLError as error:
        raise InputError(f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError("is not a YAML file of settings in UTF-8") from None
    return entries


def rule_entry(rule: str) -> ParameterEntry:
    """The entry for `-p NAME:=VALUE` or `-p NODE:NAME:=VALUE`."""
    target, _, text = rule.partition(":=")
    node, _, name = target.rpartition(":")
    try:
        value = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError:
        value = None
    if not isinstance(value, yaml.ScalarNode | yaml.SequenceNode):
        value = yaml.ScalarNode("tag:yaml.org,2002:str", text)
    return ParameterEntry(f"/{node.lstrip('/')}" if node else EVERY_NODE, (name,), value)


def is_blank(node: yaml.Node) -> bool:
    return node.tag.endswith(":null")


def _walk(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], yaml.Node]]:
    yield keys, node
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _walk(value, (*keys, key.value.strip() if isinstance(key, yaml.ScalarNode) else "?"))


def _entry(keys: tuple[str, ...], value: yaml.Node, place: str) -> ParameterEntry:
    if _PARAMETERS not in keys[:-1]:
        return ParameterEntry(None, keys, value, place)
    start = keys.index(_PARAMETERS)
    section = "".join(f"/{key.strip('/')}" for key in keys[:start] if key.strip("/"))
    return ParameterEntry(section or None, keys[start + 1 :], value, place)
