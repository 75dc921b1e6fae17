"""The `stages` program: `stages [STAGE...] [--ros-args ...]` runs those stages, or all, in one process."""

import importlib
import logging
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from types import FrameType
from typing import NoReturn

from bimanual_ros.errors import InputError
from bimanual_ros.libraries import set_library_defaults
from bimanual_ros.nodes.plan import BAD_INPUT, stage_names

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_USERS_TRANSPORTS = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")


def main() -> int:
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt)
    set_library_defaults()
    try:
        _run()
    except InputError as error:
        print(error.line, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        pass
    return 0


def _run() -> None:
    import rclpy  # only now, so that a signal during these imports is a clean exit too
    from rclpy.signals import SignalHandlerOptions

    from bimanual_ros.nodes.graph import Graph

    try:
        stages = stage_names(rclpy.utilities.remove_ros_args(sys.argv)[1:])
        if "camera" in stages:
            _make_room_for_images()
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"the ROS arguments cannot be used: {error}") from None
    logging.getLogger("bimanual_ros").addHandler(_ToRosLog())
    with ExitStack() as cleanup:
        cleanup.callback(rclpy.shutdown)
        cleanup.callback((graph := Graph()).close)
        cleanup.callback(_ignore_signals)
        # Last stage first: a bad model is refused before the networks load or the camera opens.
        for stage in reversed(stages):
            node = getattr(importlib.import_module(f"bimanual_ros.nodes.{stage}"), f"{stage.title()}Node")(graph)
            if stage == "fusion" and node.replay:
                from bimanual_ros.nodes.recorder import RecorderNode

                RecorderNode(node)
        graph.run()


def _make_room_for_images() -> None:
    from ament_index_python import get_package_share_path

    if (
        not any(os.environ.get(name) for name in _USERS_TRANSPORTS)
        and not Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
    ):
        os.environ[_USERS_TRANSPORTS[0]] = str(get_package_share_path("bimanual_ros") / "config" / "large_images.xml")


def _ignore_signals() -> None:
    """Ctrl-C reaches a launched process twice, from the terminal and from launch."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _interrupt(_number: int, _frame: FrameType | None) -> NoReturn:
    _ignore_signals()
    raise KeyboardInterrupt


class _ToRosLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from rclpy.logging import get_logger

        get_logger("bimanual").warning(record.getMessage())
