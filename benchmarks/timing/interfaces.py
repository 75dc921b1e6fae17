"""One recording and one choice of settings, through each interface."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from bimanual_ros.config import Config, parse_value
from bimanual_ros.pipeline import Pipeline
from timing.graph import HAS_ROS, heard_replay, replay
from timing.meters import command, draining
from timing.report import Measure


def pipeline_for(**settings: object) -> Pipeline:
    config = Config(**{name: parse_value(name, str(value)) for name, value in settings.items()})
    return Pipeline(config.graph.model or None, config)


def in_graph(topic: str = "", **settings: object) -> Measure | None:
    """`topic` gets a subscriber."""
    return partial(partial(heard_replay, topic) if topic else replay, **settings) if HAS_ROS else None


def every_interface(topic: str = "", **settings: object) -> dict[str, Measure | None]:
    """With `operator` as the topic, the API asks for the operator at every frame too."""
    pipeline = pipeline_for(**settings)
    pipeline.load_detector()

    def results(path: Path) -> Iterable[object]:
        steps = pipeline.run(path)
        return (pipeline.operator() for _ in steps) if topic == "operator" else steps

    words = [f"--model={value}" if name == "model" else f"--set={name}={value}" for name, value in settings.items()]
    return {
        "API": lambda path: draining(results(path)),
        "command": partial(command, "run" if pipeline.labels else "track", "--json", *words),
        "ROS": in_graph(topic, **settings),
    }
