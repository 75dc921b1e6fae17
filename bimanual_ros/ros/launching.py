"""What both launch files do: declare the arguments, and carry out the plan with `launch`."""

import inspect
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    TimerAction,
)
from launch.events.process import ShutdownProcess
from launch.launch_context import LaunchContext
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node

from bimanual_ros.config import DECLARATIONS
from bimanual_ros.errors import InputError
from bimanual_ros.ros.plan import LAUNCH_ARGUMENTS, STAGES, after_exit, plan, restart_command

RESTART_DELAY = 1.0  # s


def graph_action(*, replay: bool) -> GroupAction:
    arguments = ({"bag": ("", "A ROS 1 or ROS 2 bag, or a video. Required.")} if replay else {}) | LAUNCH_ARGUMENTS
    arguments |= {
        name: ("", f"{declared.meaning} (Unless given: {declared.default!r})")
        for name, declared in DECLARATIONS.items()
        if name != "replay"
    }
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in arguments.items()
    ]
    # The group keeps our arguments' names out of an including launch file.
    return GroupAction([*declarations, OpaqueFunction(function=_start, args=[replay])])


def _start(context: LaunchContext, replay: bool) -> list[Any]:
    scope, include = context.launch_configurations, _innermost_include()
    passed = list(scope)
    if include:
        names = (normalize_to_list_of_substitutions(name) for name, _ in include.launch_arguments)
        passed = [perform_substitutions(context, name) for name in names]
    # `ros2 launch` makes a description that holds nothing but an include of the file it was given.
    root = getattr(context.get_locals_as_dict().get("event"), "launch_description", None)
    guest = not (root and list(root.entities) == [include])
    planned = plan(scope, passed, replay=replay, guest=guest)
    processes = _Processes(replay, guest)
    started = [processes.start(planned.namespace, arguments) for arguments in planned.processes]
    return [*(LogInfo(msg=remark) for remark in planned.remarks), *started]


def _innermost_include() -> IncludeLaunchDescription | None:
    """The action that includes our file, which alone knows the arguments that were meant for us.

    The context mixes them with every argument of the files around ours, and does not name the action.
    Launch visits actions by recursion, so it is on the stack.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        for value in frame.f_locals.values():
            if isinstance(value, IncludeLaunchDescription):
                return value
    return None


class _Processes:
    def __init__(self, replay: bool, guest: bool) -> None:
        self._replay, self._guest = replay, guest
        self._running: dict[ExecuteProcess, str] = {}  # with each one's name

    def start(self, namespace: str, arguments: list[str]) -> Node:
        stages = [word for word in arguments if word in STAGES]
        name = stages[0] if len(stages) == 1 else "bimanual"
        node = Node(
            package="bimanual_ros",
            executable="stages",
            exec_name=name,
            namespace=namespace,
            arguments=arguments,
            output="screen",
            on_exit=self._on_exit,
        )
        self._running[node] = name
        return node

    def _on_exit(self, event: Any, context: LaunchContext) -> Any:
        if context.is_shutdown or event.action not in self._running:
            return None
        name = self._running.pop(event.action)
        match after_exit(event.returncode, replay=self._replay, guest=self._guest):
            case "end launch":
                raise InputError(f"{event.process_name} failed, for the reason above")
            case "end ours":
                others, self._running = self._running, {}
                return EmitEvent(event=ShutdownProcess(process_matcher=others.__contains__))
            case "restart":
                # A new Node would lack the remappings, parameters and environment of the group, which has closed.
                again = ExecuteProcess(
                    cmd=restart_command(event.cmd),
                    prefix="",  # the command has it already
                    cwd=event.cwd,
                    env=event.env,
                    name=name,
                    output="screen",
                    on_exit=self._on_exit,
                )
                self._running[again] = name
                return TimerAction(period=RESTART_DELAY, actions=[again])
        return None
