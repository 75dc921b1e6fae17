"""Settings that change while the graph runs: check a change, tell the other stages, and keep it over a crash."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from bimanual_ros.config import DECLARATIONS, Config
from bimanual_ros.declarations import NODES
from bimanual_ros.errors import InputError
from bimanual_ros.ros.graph import Member
from bimanual_ros.ros.links import LATCHED

_LABELS, _FUSION_SETTINGS = "taught_labels", "fusion_settings"  # latched topics of JSON
_START_TIME = 19  # its place in /proc/PID/stat, after the program's name


def launch_identity() -> str:
    """Names the process that restarts this one. Its id alone would not do: in a container every launch has the same."""
    try:
        started = Path(f"/proc/{os.getppid()}/stat").read_bytes().rpartition(b")")[2].split()[_START_TIME].decode()
    except OSError:
        started = ""
    return f"{os.getppid()}-{started}"


class LiveSettings:
    """Fusion's settings name gestures, and only the segmenter holds the model, so each tells the other its part."""

    def __init__(self, node: Member, launched: Config) -> None:
        self._node, self._launched = node, launched
        self._launch = f"{launch_identity()} {sorted(launched.given.items())}"
        self._labels: tuple[str, ...] | None = None  # as last announced or heard
        self._publisher: Any = None
        node.graph.resources.callback(self._forget_unless_failed)

    def restored(self) -> Config:
        """With the changes that were made earlier in this launch, to any stage on this host."""
        config = self._launched
        for stage in NODES:
            changes = self._kept(stage)
            config = config.replace(**changes)
            if changes and stage == self._node.stage_name:
                self._node.get_logger().info(f"As set before the restart: {_listed(changes)}")
        return config

    def connect(self) -> None:
        node = self._node
        if node.stage_name == "fusion":
            self._publisher = node.create_publisher(String, _FUSION_SETTINGS, LATCHED)
            node.create_subscription(String, _LABELS, self._hear_labels, LATCHED)
            self._announce_settings()
        elif node.stage_name == "segmenter":
            self._publisher = node.create_publisher(String, _LABELS, LATCHED)
            node.create_subscription(String, _FUSION_SETTINGS, self._hear_settings, LATCHED)

    def announce_labels(self) -> None:
        if (labels := self._node.taught_labels()) is not None and labels != self._labels:
            self._labels = labels
            self._publisher.publish(String(data=json.dumps(labels)))

    def change(self, changes: dict[str, Any]) -> str:
        """Makes all of them or, with an InputError, none. Returns what the caller should know."""
        node = self._node
        config = node.config.replace(**changes)
        self._check_labels(changes)
        with node.lock:
            node.apply(config)
            for each in node.graph.nodes:
                each.config = each.config.replace(**changes)
        if node.stage_name == "fusion":
            self._announce_settings()
        node.get_logger().info(f"Set {_listed(changes)}")
        try:
            self._keep(self._kept(node.stage_name) | changes)
        except OSError as error:
            remark = f"it will not outlast a crash: {error.filename or node.own_folder}: {error.strerror}"
            node.get_logger().warning(f"The setting is changed, but {remark}")
            return remark
        return ""

    def _check_labels(self, changes: dict[str, Any]) -> None:
        nearby = (labels for node in self._node.graph.nodes if (labels := node.taught_labels()) is not None)
        labels = next(nearby, self._labels)
        try:
            Config(**changes).fusion.check_labels(labels or ())
        except InputError:
            if labels is None:
                raise InputError("the gestures cannot be checked, since the segmenter is not running") from None
            raise

    def _announce_settings(self) -> None:
        live = {name: value for name, value in asdict(self._node.config.fusion).items() if DECLARATIONS[name].live}
        self._publisher.publish(String(data=json.dumps(live)))

    def _hear_settings(self, message: String) -> None:
        if not any(node.stage_name == "fusion" for node in self._node.graph.nodes):
            self._node.config = self._node.config.replace(**json.loads(message.data))

    def _hear_labels(self, message: String) -> None:
        self._labels = tuple(json.loads(message.data))

    def _file(self, stage: str) -> Path:
        return self._node.own_folder / f"{stage}-changes.json"

    def _kept(self, stage: str) -> dict[str, Any]:
        try:
            return json.loads(self._file(stage).read_bytes())[self._launch]
        except (OSError, ValueError, KeyError):
            return {}

    def _keep(self, changes: dict[str, Any]) -> None:
        path = self._file(self._node.stage_name)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".new")
        draft.write_text(json.dumps({self._launch: changes}))
        draft.replace(path)

    def _forget_unless_failed(self) -> None:
        if not self._node.graph.failure and self._kept(self._node.stage_name):
            with suppress(OSError):
                self._file(self._node.stage_name).unlink()


def _listed(changes: dict[str, Any]) -> str:
    return ", ".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in changes.items())
