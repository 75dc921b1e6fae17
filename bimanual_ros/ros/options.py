"""The `stages` program's command line, and the settings that it adds up to. Needs no rclpy."""

import argparse
import logging
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from bimanual_ros.addressing import settings_in, unknown_names
from bimanual_ros.config import Config, load_config, parse_value
from bimanual_ros.declarations import NODES
from bimanual_ros.errors import InputError, naming
from bimanual_ros.parameter_files import ParameterEntry, file_entries, rule_entry
from bimanual_ros.ros.plan import stage_names


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


class Options:
    def __init__(self, words: list[str]) -> None:
        own, self._ros_words = _separate(words)
        parser = _Parser(prog="stages", description="Run stages in one process. ROS's arguments follow --ros-args.")
        parser.add_argument("stages", nargs="*", metavar="STAGE", help="all of them if none is named")
        parser.add_argument("--config", type=Path, metavar="YAML", help="a settings file; wins over ROS's parameters")
        parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="wins over --config")
        parser.add_argument("--guest", action="store_true", help="ROS's parameters are other nodes' too; and --stay")
        parser.add_argument("--stay", action="store_true", help="after bad input, report it in diagnostics and wait")
        parser.add_argument("--refuse", metavar="CAUSE", help="do not start, for this cause")
        self._given = parser.parse_args(own)
        self.stages = stage_names(self._given.stages)
        self.stay: bool = self._given.stay or self._given.guest
        self.refusal: str | None = self._given.refuse
        self._configs: dict[tuple[str, tuple[str, ...]], Config] = {}

    @property
    def files(self) -> set[Path]:
        return {Path(name) for name in (self._given.config, *self.ros_values("--params-file")) if name}

    def ros_values(self, *flags: str) -> list[str]:
        return [value for flag, value in pairwise(self._ros_words) if flag in flags]

    def config_for(self, namespace: str, node: str) -> Config:
        """rclpy would give a node its parameters, but not say which of them were addressed to every node."""
        renamed = () if node in NODES else (node,)
        if (namespace, renamed) not in self._configs:
            shared = self._given.guest or bool(self.ros_values("--params-file"))
            entries = self._ros_entries()
            values = settings_in(entries, namespace, shared=shared, renamed=renamed)
            if not shared and (unknown := unknown_names(entries)):  # typed by hand, most likely
                logging.getLogger(__name__).warning(f"not our settings, so left alone: {', '.join(sorted(unknown))}")
            if self._given.config:
                values |= load_config(self._given.config, namespace, shared=self._given.guest).given
            for assignment in self._given.set:
                name, _, text = assignment.partition("=")
                values[name] = parse_value(name, text)
            self._configs[namespace, renamed] = Config(**values)
        return self._configs[namespace, renamed]

    def _ros_entries(self) -> list[ParameterEntry]:
        entries = []
        for flag, value in pairwise(self._ros_words):
            if flag in ("-p", "--param"):
                entries.append(rule_entry(value))
            elif flag == "--params-file" and Path(value) != self._given.config:
                with naming(value):
                    entries += file_entries(value)
        return entries


def _separate(words: list[str]) -> tuple[list[str], list[str]]:
    """The program's own words, and those from each `--ros-args` to the next `--`."""
    own: list[str] = []
    ros: list[str] = []
    taking = own
    for word in words:
        if word in ("--ros-args", "--"):
            taking = ros if word == "--ros-args" else own
        else:
            taking.append(word)
    return own, ros
