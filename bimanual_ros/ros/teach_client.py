"""Drive the running graph's teaching action and services, for `bimanual teach` and `correct`."""

import secrets
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_namespace import validate_namespace
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bimanual_ros.action import Teach
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import absolute_namespace
from bimanual_ros.srv import Correct, ForgetGesture, ListGestures
from bimanual_ros.teaching.revision import Revision

DISCOVERY_PATIENCE = 10.0  # s
_LOOK_PERIOD = 0.05  # s
_ANSWER_PATIENCE = 1.0  # s
_SETTLING_TIME = 3.0  # s in which a second graph would be heard of; Fast DDS announces each process that often


def is_answered(node: Node, wait: Callable[[float], object], patience: float = DISCOVERY_PATIENCE) -> bool:
    """Whether the segmenter's answers reach the clients that `node` has so far. `wait` lets the node spin.

    A server that a client has found may not yet have found the client, and then drops its answer. It finds
    clients in the order of their making, so a harmless question from a new one is repeated until it is answered.
    """
    client, deadline = node.create_client(ListGestures, "list_gestures"), time.monotonic() + patience
    while (asked := time.monotonic()) < deadline:
        if client.wait_for_service(_ANSWER_PATIENCE):
            answer = client.call_async(ListGestures.Request())
            while time.monotonic() - asked < 2 * _ANSWER_PATIENCE:
                wait(_LOOK_PERIOD)
                if answer.done():
                    return True
    return False


def find_graph(node: Node, asked: str | None) -> str:
    """The namespace asked for, or the default, if a graph runs there. Else the only graph, wherever it is."""
    wanted = absolute_namespace(asked)
    try:
        validate_namespace(wanted)
    except InvalidNamespaceException:
        raise InputError(f"--namespace {asked}: is not a valid ROS namespace") from None
    deadline, found = time.monotonic() + DISCOVERY_PATIENCE, list[str]()
    while time.monotonic() < deadline:
        if wanted in (graphs := _graphs(node)):
            return wanted
        candidates = [each for each in graphs if asked is None or each.startswith(f"{wanted}/")]
        if len(candidates) > len(found):
            deadline = time.monotonic() + _SETTLING_TIME
        found = candidates
        time.sleep(_LOOK_PERIOD)
    if len(found) > 1:
        raise InputError(f"graphs run in {', '.join(found)}; choose one with --namespace")
    if not found:
        raise _no_graph(wanted, _graphs(node))
    return found[0]


def _graphs(node: Node) -> list[str]:
    services = node.get_service_names_and_types()
    return sorted(
        name.rpartition("/")[0] or "/" for name, types in services if "bimanual_ros/srv/ListGestures" in types
    )


def _no_graph(namespace: str, others: Sequence[str] = ()) -> InputError:
    if others:
        return InputError(f"no graph runs in {namespace}, only in {', '.join(others)}")
    return InputError(
        f"no graph runs in {namespace}; start `ros2 launch bimanual_ros live.launch.py`, "
        "or work without it, with --model FILE"
    )


class TeachClient:
    def __init__(self, namespace: str | None) -> None:
        # Without rclpy's signal handlers, the context is still there to cancel the lesson after Ctrl-C.
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._name = f"teach_{secrets.token_hex(4)}"
        scout = rclpy.create_node(f"_{self._name}", start_parameter_services=False)
        try:
            self.namespace = find_graph(scout, namespace)
            self._node = rclpy.create_node(self._name, namespace=self.namespace, start_parameter_services=False)
        finally:
            scout.destroy_node()
        self._alive = self._node.create_publisher(String, "teach/alive", 1)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._teach = ActionClient(self._node, Teach, "teach")
        self._undo = self._node.create_client(Trigger, "undo_example")
        self._forget = self._node.create_client(ForgetGesture, "forget_gesture")
        self._correct = self._node.create_client(Correct, "correct")

    def __enter__(self) -> "TeachClient":
        found = self._teach.wait_for_server(DISCOVERY_PATIENCE) and all(
            client.wait_for_service(DISCOVERY_PATIENCE) for client in (self._forget, self._correct)
        )
        if not found or not is_answered(self._node, self._executor.spin_once):
            raise _no_graph(self.namespace)
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self._teach.destroy()
        self._node.destroy_node()
        rclpy.shutdown()

    def teach(self, goal: dict[str, Any], tell: Callable[[Any], None], wants_undo: Callable[[], bool]) -> Revision:
        request = Teach.Goal(**goal, client=self._name)
        sent = self._teach.send_goal_async(request, lambda message: tell(message.feedback))
        try:
            answer = self._await(sent).get_result_async()
            self._await(answer, lambda: wants_undo() and self._undo.call_async(Trigger.Request()))
        except (KeyboardInterrupt, SystemExit, OSError):  # OSError: the terminal has gone
            self._await(self._await(sent).cancel_goal_async())
            raise
        return _revision(result := answer.result().result, tuple(result.findings))

    def undo(self, label: str) -> Revision:
        return _revision(
            self._await(self._forget.call_async(ForgetGesture.Request(label=label, last_example_only=True)))
        )

    def correct(self, **request: Any) -> Revision:
        answer = self._await(self._correct.call_async(Correct.Request(**request)))
        return _revision(answer, tuple(answer.findings))

    def _await(self, future: Any, meanwhile: Callable[[], object] = lambda: None) -> Any:
        """A restarted segmenter is another server, which will never answer the old one's requests."""
        servers, last_seen = self._servers(), time.monotonic()
        while not future.done():
            with _signals_deferred():
                self._executor.spin_once(timeout_sec=_LOOK_PERIOD)
            meanwhile()
            self._alive.publish(String(data=self._name))
            if servers & self._servers():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > DISCOVERY_PATIENCE:
                raise InputError("the graph stopped before it answered")
        return future.result()

    def _servers(self) -> set[bytes]:
        status = self._node.resolve_topic_name("teach/_action/status")
        return {bytes(each.endpoint_gid) for each in self._node.get_publishers_info_by_topic(status)}


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Ctrl-C inside the executor would lose the answer that it has just taken, such as the goal to cancel."""
    caught: list[int] = []
    endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = [signal.signal(ending, lambda number, _: caught.append(number)) for ending in endings]
    try:
        yield
    finally:
        for ending, handler in zip(endings, handlers, strict=True):
            signal.signal(ending, handler)
        for number in caught:
            signal.raise_signal(number)


def _revision(answer: Any, findings: tuple[str, ...] = ()) -> Revision:
    if not answer.success:
        raise InputError(answer.message)
    return Revision(answer.message, findings)
