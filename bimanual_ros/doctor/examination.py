"""Which checks are made, and in what order."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from bimanual_ros.config import Config
from bimanual_ros.doctor.findings import Finding, fault, has_fault
from bimanual_ros.doctor.middleware import check_middleware, lack_of_ros, scope
from bimanual_ros.doctor.model import check_detector, check_model
from bimanual_ros.doctor.sources import check_source
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.sources.camera import is_camera
from bimanual_ros.sources.opening import holds_tracks

LIVE_TIME, RECORDED_TIME = 5.0, 30.0  # s that are watched; a recording may begin with nobody in view
_TOPIC = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)


@dataclass(frozen=True)
class Request:
    config: Config
    is_source_named: bool  # on the command line; otherwise a graph that runs comes first
    namespace: str | None
    seconds: float | None
    prompt: Callable[[], None]  # asks the person to show their hands


def is_topic(name: str) -> bool:
    """Whether it reads as one, and as no file or camera."""
    first = "/".join(name.split("/")[:2])
    return bool(_TOPIC.fullmatch(name)) and not is_camera(name) and not os.path.lexists(first)


def examine(request: Request) -> Iterator[Finding]:
    config, asked = request.config, request.namespace
    topic, name = config.graph.image_topic, config.graph.source
    needs_ros = bool(topic) or (asked is not None and not request.is_source_named)
    yield from (middleware := list(check_middleware(needs_ros)))
    has_ros = not (lack_of_ros() or has_fault(middleware))
    with ExitStack() as resources:
        if has_ros and (topic or not request.is_source_named):
            from bimanual_ros.doctor import graph
            from bimanual_ros.doctor import topic as driver

            node = resources.enter_context(driver.listening_node())
        if has_ros and not request.is_source_named:
            try:
                namespace = graph.find_graph(node, asked)
            except InputError as error:
                yield fault("graph", str(error), "Name the graph to check, or a source.")
                return
            if namespace:
                if config.graph.model:
                    yield from check_model(config, namespace)
                yield from graph.check_graph(node, namespace, request.seconds or LIVE_TIME, request.prompt)
                return
            if asked is not None and not config.given:
                yield fault("graph", f"none runs in {asked}", f"Launch it with the same {scope()}, or name a source.")
                return
        pipeline = yield from check_model(config, NAMESPACE if asked is None else asked)
        if not pipeline or (needs_ros and not has_ros):
            return
        if topic or not holds_tracks(name, config.camera):
            yield from (detector := list(check_detector(pipeline)))
            if has_fault(detector):
                return
        if topic:
            yield from driver.check_topic(node, topic, pipeline, request.seconds or LIVE_TIME, request.prompt)
        else:
            seconds = request.seconds or (LIVE_TIME if is_camera(name) else RECORDED_TIME)
            yield from check_source(name, pipeline, seconds, request.prompt)
