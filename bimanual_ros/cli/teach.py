"""`bimanual teach`: record examples of a gesture, through the running graph or from a camera."""

import argparse
import os
import select
import signal
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bimanual_ros.cli.options import add_settings, check_output, config_from
from bimanual_ros.cli.terminal import say
from bimanual_ros.config import Config
from bimanual_ros.errors import InputError, naming
from bimanual_ros.graph_settings import MODEL_NAME, NAMESPACE
from bimanual_ros.teaching.live import CAMERA_PATIENCE, Lesson
from bimanual_ros.teaching.revision import NoRoomForTakesError, Revision, add_lesson, check_lesson, forget, retry_lesson

_BELL = "\a"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Through the running graph, unless there is no ROS or --model or --source is given. "
        f"That is the graph in --namespace, or else the one in /{NAMESPACE}, or else the only one."
    )
    parser.add_argument("label", metavar="LABEL", help="the gesture's name; _none for a movement to ignore")
    parser.add_argument("--examples", "-n", type=int, default=3, metavar="N", help="how many to record (default: 3)")
    parser.add_argument("--countdown", type=float, default=3.0, metavar="S", help="before each (default: 3)")
    parser.add_argument("--duration", type=float, default=3.0, metavar="S", help="of each (default: 3)")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--undo", action="store_true", help="record nothing; remove LABEL's last example")
    instead.add_argument("--retry", action="store_true", help="record nothing; teach LABEL's takes that were not saved")
    parser.add_argument("--model", dest="setting_model", metavar="MODEL", help=f"to add to (default: {MODEL_NAME})")
    parser.add_argument("--source", dest="setting_source", metavar="SOURCE", help="the camera to open (default: 0)")
    add_settings(parser, "either_hand")


def run(arguments: argparse.Namespace) -> None:
    config = config_from(arguments)
    goal = {name: getattr(arguments, name) for name in ("label", "examples", "countdown", "duration")}
    lesson = Lesson(**goal)
    if (
        arguments.setting_model
        or arguments.setting_source
        or not (find_spec("rclpy") and find_spec("bimanual_ros.action"))
    ):
        path = Path(config.graph.model or MODEL_NAME).expanduser()
        if arguments.undo:
            revision = forget(path, lesson.label, last_example_only=True, may_delete=True)
        elif arguments.retry:
            revision = retry_lesson(path, lesson.label, config.given)
        else:
            revision = _teach_from_camera(lesson, path, config)
    else:
        from bimanual_ros.ros.teach_client import TeachClient

        if config.given:
            raise InputError("the running graph has its own settings; give these to `ros2 launch`, or add --model FILE")
        signal.signal(signal.SIGHUP, signal.getsignal(signal.SIGTERM))  # a dropped SSH connection cancels too
        with TeachClient(arguments.namespace) as graph:
            if arguments.undo:
                revision = graph.undo(lesson.label)
            else:
                if not arguments.retry:
                    say(f"Teaching the graph in {graph.namespace}.")
                    _introduce()
                revision = graph.teach(goal | {"retry": arguments.retry}, _tell, _wants_undo)
    say("\n  ".join((revision.message, *revision.findings)))


def _teach_from_camera(lesson: Lesson, path: Path, config: Config) -> Revision:
    from bimanual_ros.pipeline import Pipeline, config_for
    from bimanual_ros.teaching.model_file import load_model

    check_output(path)
    check_lesson(path, lesson.label)
    if path.exists():
        model = load_model(path)
        with naming(path):
            config = config_for(model, config)
    pipeline = Pipeline(config=config)
    with pipeline.open(config.graph.source) as source:
        _introduce()
        for result in pipeline.run(_frames(source)):
            if progress := (lesson.undo() if _wants_undo() else None) or lesson.step(result.tracks):
                _tell(progress)
            if lesson.over:
                break
        else:
            lesson.give_up(f"{source.name} gave no more frames")
    while True:
        try:
            return add_lesson(path, lesson, config.given)
        except NoRoomForTakesError as error:
            if not sys.stdin.isatty():
                raise
            say(f"{error}. Make room, then press Enter to try again; Ctrl-C discards them.")
            if not sys.stdin.readline():
                raise


def _frames(source: Any) -> Iterator[Any]:
    return iter(lambda: source.next_frame(CAMERA_PATIENCE), None) if source.live else iter(source)


def _introduce() -> None:
    say("Make the gesture once at each NOW. Enter undoes the last example; Ctrl-C leaves the model as it was.")


def _tell(progress: Any) -> None:
    # The person looks at the camera, not at the terminal.
    ring = progress.phase in ("kept", "refused") or progress.message.startswith("NOW")
    say(progress.message + (_BELL if ring and sys.stdout.isatty() else ""))


def _wants_undo() -> bool:
    """Whether Enter was pressed. Whole lines need no raw terminal, so any SSH session will do."""
    return sys.stdin.isatty() and bool(select.select([sys.stdin], [], [], 0)[0] and os.read(sys.stdin.fileno(), 4096))
