"""What every node has: settings as parameters, links to its neighbours, and diagnostics."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter

from bimanual_ros.declarations import NODES
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import MODEL_NAME
from bimanual_ros.ros import parameters
from bimanual_ros.ros.conversion import from_message, message_type, to_message
from bimanual_ros.ros.diagnostics import DIAGNOSTICS, diagnostics_of
from bimanual_ros.ros.graph import Graph, Member
from bimanual_ros.ros.health import Health
from bimanual_ros.ros.links import OVERRIDABLE, Outlet, Topic
from bimanual_ros.ros.live_settings import LiveSettings


class GraphNode(Member):
    def __init__(self, name: str, graph: Graph, *more_settings: str) -> None:
        """The node's parameters are those that NODES lists for `name`, and `more_settings`."""
        self._setting_names: list[str] = []  # rclpy sets parameters of its own while it makes the node
        super().__init__(name, graph)
        self._live = LiveSettings(self, graph.options.config_for(self.get_namespace(), self.get_name()))
        self.config = self._live.restored()
        self._setting_names = [*NODES[name], "replay", *more_settings]
        named = (self.config.graph.source, self.config.graph.calibration, self.config.segmentation.skin_patch)
        graph.files.update(Path(name).expanduser() for name in (self.model_path, *named) if name)
        self.replay = self.config.graph.replay
        graph.nodes.append(self)

    @property
    def model_path(self) -> Path:
        if self.config.graph.model:
            return Path(self.config.graph.model).expanduser().absolute()
        return self.own_folder / MODEL_NAME

    @property
    def plays_tracks(self) -> bool:
        """The camera node then publishes `hands` itself, and segmentation and the tracker have nothing to do."""
        settings = self.config.graph
        return (self.replay or not settings.image_topic) and self.graph.holds_tracks(
            settings.source, self.config.camera
        )

    def connect(self) -> None:
        parameters.declare(self, self._setting_names, self.config)
        self._live.connect()

    def set_parameters_atomically(self, parameter_list: list[Parameter]) -> SetParametersResult:
        """Both of rclpy's services come here. Its own checks would refuse `2` for `2.0`, and give no remedy."""
        ours = [each for each in parameter_list if each.name in self._setting_names]
        others = [each for each in parameter_list if each.name not in self._setting_names]
        if others and not (result := super().set_parameters_atomically(others)).successful:
            return result
        try:
            changes = parameters.changes(ours, self.config)
            remark = self._live.change(changes) if changes else ""
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if changes:
            super().set_parameters_atomically([parameters.parameter(name, self.config) for name in changes])
        return SetParametersResult(successful=True, reason=remark)

    def watch(self) -> None:
        self._live.announce_labels()

    def outlet(self, topic: Topic) -> Outlet:
        self.graph.outlets[topic.name] = Outlet(self, topic, self.replay)
        return self.graph.outlets[topic.name]

    def listen(
        self, topic: Topic, listener: Callable[[Any], None], *, as_message: bool = False
    ) -> Callable[[], object]:
        """Returns a function that stops the listening."""
        if outlet := self.graph.outlets.get(topic.name):
            return outlet.add((lambda record: listener(to_message(record))) if as_message else listener)
        subscription = self.create_subscription(
            message_type(topic.record),
            topic.name,
            listener if as_message else lambda message: listener(from_message(topic.record, message)),
            topic.qos(self.replay),
            qos_overriding_options=OVERRIDABLE,
        )
        # On its own thread, since Humble's executor fails if a subscription goes while it takes a message.
        return lambda: self.graph.executor.create_task(self.destroy_subscription, subscription)


class StageNode(GraphNode):
    """Takes one record a frame from `input`, and sends on what `step` makes of it."""

    input: Topic | None = None

    def __init__(self, name: str, graph: Graph, *more_settings: str) -> None:
        super().__init__(name, graph, *more_settings)
        self.health = Health()
        self.bypassed = False  # it takes no input, and so does not report that as stale
        self._diagnostics = self.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)

    def step(self, record: Any) -> None:
        raise NotImplementedError

    def problem(self) -> str:
        return ""

    def warning(self) -> str:
        return ""

    def activity(self) -> str:
        return "running"

    def connect(self) -> None:
        super().connect()
        if self.input and not self.bypassed:
            self.listen(self.input, self.receive)

    def receive(self, record: Any) -> None:
        with self.lock:
            if self.health.admit(record.moment):
                self.step(record)
                if not self.replay:
                    self.health.finished(self.get_clock().now().nanoseconds - record.moment.stamp)

    def watch(self) -> None:
        super().watch()
        if self.bypassed or not self.health.due:
            return
        status = self.health.report(self.problem(), self.activity(), self.warning())
        if self._diagnostics.get_subscription_count():
            self._diagnostics.publish(diagnostics_of(self, status))
