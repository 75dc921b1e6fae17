"""The `stages` program: `stages [STAGE...] [--ros-args ...]` runs those stages, or all, in one process."""

import importlib
import logging
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, NoReturn

from bimanual_ros.errors import InputError
from bimanual_ros.libraries import needing_libraries, set_library_defaults
from bimanual_ros.ros.options import Options
from bimanual_ros.ros.plan import BAD_INPUT

if TYPE_CHECKING:
    from bimanual_ros.ros.graph import Graph

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def main() -> int:
    _heed_signals()
    set_library_defaults()
    try:
        with needing_libraries():
            _run_or_stand_by(Options(sys.argv[1:]))
    except InputError as error:
        print(error.line, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        pass
    return 0


def _run_or_stand_by(options: Options) -> None:
    files = options.files
    try:
        with needing_libraries():
            _run(options, files)
    except InputError as error:
        if not options.stay:
            raise
        from bimanual_ros.ros.standby import stand_by

        _heed_signals()
        print(error.line, file=sys.stderr, flush=True)
        stand_by(options, str(error), files)
        os.execv(sys.executable, sys.orig_argv)


def _run(options: Options, files: set[Path]) -> None:
    if options.refusal:
        raise InputError(options.refusal)
    import rclpy  # only now, so that a signal during these imports is a clean exit too
    from rclpy.signals import SignalHandlerOptions

    from bimanual_ros.ros.graph import Graph
    from bimanual_ros.ros.transport import make_room_for_images

    if "camera" in options.stages:
        make_room_for_images()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"the ROS arguments cannot be used: {error}") from None
    logging.getLogger("bimanual_ros").addHandler(_ToRosLog())
    with ExitStack() as cleanup:
        cleanup.callback(rclpy.shutdown)
        cleanup.callback((graph := Graph(options, files)).close)
        cleanup.callback(_ignore_signals)
        try:
            _make_nodes(graph)
            graph.run()
        except Exception as error:
            graph.failure = error  # what must outlast a crash must outlast a failed restart too
            raise


def _make_nodes(graph: "Graph") -> None:
    # Last stage first: a bad model is refused before the networks load or the camera opens.
    for stage in reversed(graph.options.stages):
        node = getattr(importlib.import_module(f"bimanual_ros.nodes.{stage}"), f"{stage.title()}Node")(graph)
        if stage == "fusion" and node.replay:
            from bimanual_ros.nodes.recorder import RecorderNode

            RecorderNode(node)


def _heed_signals() -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt)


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
