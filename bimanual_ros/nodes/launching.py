"""What both launch files do: declare the arguments, start the planned processes, and decide what an exit means."""

import difflib
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown, TimerAction
from launch_ros.actions import Node

from bimanual_ros.config import DECLARATIONS
from bimanual_ros.errors import InputError
from bimanual_ros.nodes.plan import BAD_INPUT, LAUNCH_ARGUMENTS, process_arguments
from launch import LaunchContext

RESTART_DELAY = 1.0  # s


def graph_actions(*, replay: bool) -> list[Any]:
    arguments = LAUNCH_ARGUMENTS | {
        name: ("", f"{declared.meaning} (Unless given: {declared.default!r})")
        for name, declared in DECLARATIONS.items()
        if name != "replay"
    }
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in arguments.items()
    ]
    return [*declarations, OpaqueFunction(function=_start, args=[replay])]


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
    return [*doubts, *(_process(arguments, replay) for arguments in process_arguments(given))]


def _process(arguments: list[str], replay: bool) -> Node:
    stages = arguments[: arguments.index("--ros-args")]

    def on_exit(event: Any, context: LaunchContext) -> Any:
        if context.is_shutdown:
            return None
        if event.returncode == BAD_INPUT or (replay and event.returncode):
            raise InputError(f"{event.process_name} failed, for the reason above")
        if replay:
            return Shutdown(reason="the replay is over")
        return TimerAction(period=RESTART_DELAY, actions=[_process(arguments, replay)]) if event.returncode else None

    return Node(
        package="bimanual_ros",
        executable="stages",
        exec_name=stages[0] if len(stages) == 1 else "bimanual",
        arguments=arguments,
        output="screen",
        on_exit=on_exit,
    )
