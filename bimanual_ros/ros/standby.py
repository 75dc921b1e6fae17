"""Stand in for stages that cannot start: say why in their diagnostics, until one of their files changes."""

import time
from collections.abc import Iterable
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.signals import SignalHandlerOptions

from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.ros.diagnostics import DIAGNOSTICS, REPORT_PERIOD, diagnostics_of
from bimanual_ros.ros.options import Options


def stand_by(options: Options, cause: str, files: set[Path]) -> None:
    failed_with = last = _versions(files)
    # Only the remappings, since the cause may be a parameter file that ROS cannot read.
    remappings = [word for rule in options.ros_values("-r", "--remap") for word in ("-r", rule)]
    rclpy.init(args=["--ros-args", *remappings], signal_handler_options=SignalHandlerOptions.NO)
    try:
        nodes = [
            rclpy.create_node(name, namespace=NAMESPACE, start_parameter_services=False) for name in options.stages
        ]
        publishers = [node.create_publisher(DiagnosticArray, DIAGNOSTICS, 10) for node in nodes]
        while True:
            for node, publisher in zip(nodes, publishers, strict=True):
                publisher.publish(diagnostics_of(node, DiagnosticStatus(level=DiagnosticStatus.ERROR, message=cause)))
            time.sleep(REPORT_PERIOD)
            before, last = last, _versions(files)
            if failed_with != last == before:  # changed, and no longer being written
                return
    finally:
        rclpy.shutdown()


def _versions(files: Iterable[Path]) -> dict[Path, int | None]:
    return {path: _version(path) for path in files}


def _version(path: Path) -> int | None:
    try:
        return path.stat().st_ctime_ns
    except OSError:
        return None
