"""From launch arguments to the processes that run the stages. Needs neither `launch` nor rclpy."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from bimanual_ros.config import DECLARATIONS, ROS_PARAMETERS, Config, load_config, parse_value
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import NAMESPACE

STAGES = ("camera", "segmentation", "tracker", "segmenter", "fusion")
BAD_INPUT = 2  # exit status; starting the process again would not help
_FOR_RCLPY = re.compile(rf"^ +({'|'.join(ROS_PARAMETERS)})".encode(), re.MULTILINE)  # lines that are not our settings

LAUNCH_ARGUMENTS = {  # name: default, meaning
    "namespace": (NAMESPACE, "Of every node and topic; two cameras are two namespaces."),
    "stages": (",".join(STAGES), "Those to run on this host."),
    "separate_processes": ("false", "Run each stage as a process of its own."),
    "config": ("", "A settings file. Launch arguments win over it."),
    "use_sim_time": ("", "true takes the time from /clock."),
}


def process_arguments(given: Mapping[str, str]) -> list[list[str]]:
    """The arguments of the `stages` program, for each process. An empty value leaves a setting as it is."""
    own = {name: given.get(name) or default for name, (default, _) in LAUNCH_ARGUMENTS.items()}
    stages = stage_names(own["stages"].replace(",", " ").split())
    ros_arguments = ["--ros-args"]
    config = Config()
    if own["config"]:
        config = load_config(path := Path(own["config"]).expanduser())
        if _FOR_RCLPY.search(path.read_bytes()):
            ros_arguments += ["--params-file", str(path)]
    config = config.replace(**{name: parse_value(name, given[name]) for name in DECLARATIONS if given.get(name)})
    values = config.given | ({"use_sim_time": _truth("use_sim_time", own)} if own["use_sim_time"] else {})
    for name, value in values.items():
        ros_arguments += ["-p", f"{name}:={json.dumps('' if value == () else value, ensure_ascii=False)}"]
    groups = [[stage] for stage in stages] if _truth("separate_processes", own) else [stages]
    return [[*group, *ros_arguments] for group in groups]


def stage_names(asked: list[str]) -> list[str]:
    """In the order of the data's flow; all of them if none is asked for."""
    if unknown := [name for name in asked if name not in STAGES]:
        raise InputError(f"there is no stage {unknown[0]!r}; the stages are {', '.join(STAGES)}")
    return [name for name in STAGES if name in asked or not asked]


def _truth(name: str, arguments: Mapping[str, str]) -> bool:
    if (text := arguments[name].lower()) not in ("true", "false"):
        raise InputError(f"argument {name}: {arguments[name]!r} is not true or false")
    return text == "true"
