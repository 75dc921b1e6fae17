"""What both launch files do: declare the arguments, start the planned processes, and decide what an exit means."""

import difflib
from functools import partial
from typing import Any

from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, LogInfo, OpaqueFunction, TimerAction
from launch.events.process import ShutdownProcess
from launch.launch_context import LaunchContext
from launch_ros.actions import Node
from launch_ros.utilities import prefix_namespace

from bimanual_ros.config import DECLARATIONS
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.nodes.plan import BAD_INPUT, LAUNCH_ARGUMENTS, process_arguments

RESTART_DELAY = 1.0  # s


def graph_action(*, replay: bool) -> GroupAction:
    arguments = LAUNCH_ARGUMENTS | {
        name: ("", f"{declared.meaning} (Unless given: {declared.default!r})")
        for name, declared in DECLARATIONS.items()
        if name != "replay"
    }
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in arguments.items()
    ]
    # The group keeps these many names out of an including launch file.
    return GroupAction([*declarations, OpaqueFunction(function=_start, args=[replay])])


def _start(context: LaunchContext, replay: bool) -> list[Any]:
    given = dict(context.launch_configurations)
    known = [*LAUNCH_ARGUMENTS, *DECLARATIONS]
    # Launch hands down an including file's arguments too, so an unknown name need not be a mistake.
    doubts = [
        LogInfo(msg=f"bimanual_ros has no argument {name!r}; did you mean {close[0]}?")
        for name in given
        if name not in known and (close := difflib.get_close_matches(name, known, n=1, cutoff=0.8))
    ]
    given |= {"replay": "true", "source": given["bag"]} if replay else {"replay": "false"}
    namespace = prefix_namespace(given.get("ros_namespace") or "/", given["namespace"] or NAMESPACE)
    processes = _Processes(namespace, replay)
    return [*doubts, *map(processes.start, process_arguments(given))]


class _Processes:
    def __init__(self, namespace: str, replay: bool) -> None:
        self._namespace, self._replay = namespace, replay
        self._running: set[Node] = set()

    def start(self, arguments: list[str], restarted: bool = False) -> Node:
        stages = arguments[: arguments.index("--ros-args")]
        node = Node(
            package="bimanual_ros",
            executable="stages",
            exec_name=stages[0] if len(stages) == 1 else "bimanual",
            namespace=self._namespace,
            arguments=arguments,
            output="screen",
            on_exit=partial(self._on_exit, arguments, restarted),
        )
        self._running.add(node)
        return node

    def _on_exit(self, arguments: list[str], restarted: bool, event: Any, context: LaunchContext) -> Any:
        """Only a failure to start, or of a replay, ends a launch that includes this one."""
        if context.is_shutdown or event.action not in self._running:
            return None
        self._running.remove(event.action)
        if event.returncode and (self._replay or (event.returncode == BAD_INPUT and not restarted)):
            raise InputError(f"{event.process_name} failed, for the reason above")
        if event.returncode:
            return TimerAction(period=RESTART_DELAY, actions=[self.start(arguments, restarted=True)])
        if self._replay:
            others, self._running = self._running, set()
            return EmitEvent(event=ShutdownProcess(process_matcher=others.__contains__))
        return None
