"""What every node has: settings as parameters, links to its neighbours, and diagnostics."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_msgs.msg import Header

from bimanual_ros.config import SETTINGS_CLASSES
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.nodes import parameters
from bimanual_ros.nodes.conversion import from_message, message_type, to_message
from bimanual_ros.nodes.graph import Graph
from bimanual_ros.nodes.health import Health
from bimanual_ros.nodes.links import OVERRIDABLE, Outlet, Topic


def settings_of(stage: str) -> list[str]:
    return [name for name, _ in SETTINGS_CLASSES[stage].declarations()] if stage in SETTINGS_CLASSES else []


class GraphNode(Node):
    def __init__(self, name: str, graph: Graph, *more_settings: str) -> None:
        """The node's parameters are the settings of the stage called `name`, and `more_settings`."""
        super().__init__(name, namespace=NAMESPACE)
        self.graph = graph
        self.config = parameters.config_from(self._parameter_overrides)
        self._setting_names = [*settings_of(name), "replay", *more_settings]
        self.replay = self.config.graph.replay
        self.lock = threading.RLock()
        graph.nodes.append(self)

    @property
    def own_folder(self) -> Path:
        home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser().absolute()
        return home / "bimanual_ros" / self.get_namespace().strip("/")

    @property
    def model_path(self) -> Path:
        if self.config.graph.model:
            return Path(self.config.graph.model).expanduser().absolute()
        return self.own_folder / "gestures.model"

    def connect(self) -> None:
        """Called once every node of the process exists."""
        parameters.declare(self, self._setting_names, self.config)

    def start(self) -> None:
        """Called once every node of the process is connected."""

    def watch(self) -> None:
        """Called many times a second, whether or not frames come."""

    def outlet(self, topic: Topic) -> Outlet:
        self.graph.outlets[topic.name] = Outlet(self, topic, self.replay)
        return self.graph.outlets[topic.name]

    def listen(
        self, topic: Topic, listener: Callable[[Any], None], *, as_message: bool = False
    ) -> Callable[[], object]:
        """Returns the way to stop listening."""
        if outlet := self.graph.outlets.get(topic.name):
            return outlet.add((lambda record: listener(to_message(record))) if as_message else listener)
        subscription = self.create_subscription(
            message_type(topic.record),
            topic.name,
            listener if as_message else lambda message: listener(from_message(topic.record, message)),
            topic.qos(self.replay),
            qos_overriding_options=OVERRIDABLE,
        )
        return lambda: self.destroy_subscription(subscription)


class StageNode(GraphNode):
    """Takes one record a frame from `input`, and sends on what `step` makes of it."""

    input: Topic | None = None

    def __init__(self, name: str, graph: Graph, *more_settings: str) -> None:
        super().__init__(name, graph, *more_settings)
        self.health = Health()
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def step(self, record: Any) -> None:
        raise NotImplementedError

    def problem(self) -> str:
        return ""

    def activity(self) -> str:
        return "running"

    def connect(self) -> None:
        super().connect()
        if self.input:
            self.listen(self.input, self.receive)

    def receive(self, record: Any) -> None:
        with self.lock:
            if self.health.admit(record.moment):
                self.step(record)
                if not self.replay:
                    self.health.finished(self.get_clock().now().nanoseconds - record.moment.stamp)

    def watch(self) -> None:
        if not self.health.due:
            return
        status = self.health.report(self.problem(), self.activity())
        if self._diagnostics.get_subscription_count():
            status.name, status.hardware_id = self.get_fully_qualified_name(), self.get_namespace()
            header = Header(stamp=self.get_clock().now().to_msg())
            self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
