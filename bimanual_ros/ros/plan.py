"""From launch arguments to processes, and from their exits to what follows. Needs neither `launch` nor rclpy."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bimanual_ros.addressing import ROS_PARAMETERS
from bimanual_ros.config import DECLARATIONS, Config, parse_value
from bimanual_ros.declarations import nearest
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.parameter_files import file_entries

STAGES = ("camera", "segmentation", "tracker", "segmenter", "fusion")
BAD_INPUT = 2  # exit status; starting the process again would not help

LAUNCH_ARGUMENTS = {  # name: default, meaning
    "namespace": (NAMESPACE, "Of every node and topic; two cameras are two namespaces."),
    "stages": (",".join(STAGES), "Those to run on this host."),
    "separate_processes": ("false", "Run each stage as a process of its own."),
    "config": ("", "A settings file. Launch arguments win over it."),
    "use_sim_time": ("", "true takes the time from /clock."),
}


@dataclass(frozen=True)
class Plan:
    namespace: str
    processes: list[list[str]]  # the arguments of the `stages` program, for each
    remarks: list[str]


def plan(scope: Mapping[str, str], passed: Collection[str], *, replay: bool, guest: bool) -> Plan:
    """`scope` has every launch configuration, also the including files' own; `passed` names those meant for us.

    A guest never raises, which would end the robot's launch. It starts a process that reports the cause.
    """
    given = {name: scope[name] for name in passed}
    if scope.get("use_sim_time", "").lower() in ("true", "false"):  # by convention, one for the whole robot
        given["use_sim_time"] = scope["use_sim_time"]
    known = {*LAUNCH_ARGUMENTS, *DECLARATIONS}
    remarks = [
        f"bimanual_ros has no argument {name!r}; did you mean {close}?"
        for name in passed
        if name not in known and (close := nearest(name, *LAUNCH_ARGUMENTS))
    ]
    given["replay"] = str(replay)
    pushed = scope.get("ros_namespace", "")
    namespace = _joined(pushed, NAMESPACE)
    try:
        namespace = _joined(pushed, _valid_namespace(given.get("namespace") or NAMESPACE))
        if replay:
            if not given.get("bag"):
                raise InputError("argument bag: a replay needs a bag or a video")
            given["source"] = given["bag"]
        return Plan(namespace, process_arguments(given, guest=guest), remarks)
    except InputError as error:
        if not guest:
            raise
        return Plan(namespace, [[*STAGES, "--guest", f"--refuse={error}", "--ros-args"]], remarks)


def process_arguments(given: Mapping[str, str], *, guest: bool = False) -> list[list[str]]:
    """The arguments of the `stages` program, for each process. An empty value leaves a setting as it is."""
    own = {name: given.get(name) or default for name, (default, _) in LAUNCH_ARGUMENTS.items()}
    stages = stage_names(own["stages"].replace(",", " ").split())
    settings = {name: given[name] for name in DECLARATIONS if given.get(name)}
    Config(**{name: parse_value(name, text) for name, text in settings.items()})
    options = ["--guest"] * guest + [f"--set={name}={text}" for name, text in settings.items()]
    ros_arguments = ["--ros-args"]
    if own["config"]:
        options.append(f"--config={(path := Path(own['config']).expanduser())}")
        if _has_parameters_for_rclpy(path):
            ros_arguments += ["--params-file", str(path)]
    if own["use_sim_time"]:
        ros_arguments += ["-p", f"use_sim_time:={str(_truth('use_sim_time', own)).lower()}"]
    groups = [[stage] for stage in stages] if _truth("separate_processes", own) else [stages]
    return [[*group, *options, *ros_arguments] for group in groups]


def after_exit(status: int, *, replay: bool, guest: bool) -> Literal["restart", "end ours", "end launch", "nothing"]:
    failed_for_good = status == BAD_INPUT or (replay and status)
    if failed_for_good and not guest:
        return "end launch"
    if replay:
        return "end ours"
    return "restart" if status and not failed_for_good else "nothing"


def restart_command(command: list[str]) -> list[str]:
    """What the process was started with. Should its files have gone bad since, it waits for them to be mended."""
    start = command.index("--ros-args")
    return command if "--stay" in command else [*command[:start], "--stay", *command[start:]]


def stage_names(asked: list[str]) -> list[str]:
    """In the order of the data's flow; all of them if none is asked for."""
    if unknown := [name for name in asked if name not in STAGES]:
        raise InputError(f"there is no stage {unknown[0]!r}; the stages are {', '.join(STAGES)}")
    return [name for name in STAGES if name in asked or not asked]


def _has_parameters_for_rclpy(path: Path) -> bool:
    try:
        return any(each.section and each.keys[0].partition(".")[0] in ROS_PARAMETERS for each in file_entries(path))
    except (InputError, OSError):  # the process reports that, and can wait for the file
        return False


def _valid_namespace(name: str) -> str:
    if name != "/" and not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*/?", name, re.ASCII):
        raise InputError(f"argument namespace: {name!r} is not a valid ROS namespace")
    return name


def _joined(pushed: str, name: str) -> str:
    parts = (name if name.startswith("/") else f"{pushed}/{name}").split("/")
    return "/" + "/".join(filter(None, parts))


def _truth(name: str, arguments: Mapping[str, str]) -> bool:
    if (text := arguments[name].lower()) not in ("true", "false"):
        raise InputError(f"argument {name}: {arguments[name]!r} is not true or false")
    return text == "true"
