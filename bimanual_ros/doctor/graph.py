"""A running graph holds the camera, so it is judged by what it publishes. Nothing in it is changed."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from posixpath import join
from typing import Any

from builtin_interfaces.msg import Duration
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python

from bimanual_ros.config import Config
from bimanual_ros.doctor.findings import Finding, fault, ok, warning
from bimanual_ros.doctor.model import check_labels
from bimanual_ros.doctor.second_look import look_again
from bimanual_ros.doctor.sources import FIRST_FRAME_PATIENCE, TIMING_TIME
from bimanual_ros.doctor.timing import FEWER_DROPS, Timing, check_rate, offset_finding
from bimanual_ros.doctor.topic import silence_remedy, wait_for
from bimanual_ros.doctor.view import Survey, check_calibration, check_view
from bimanual_ros.errors import InputError
from bimanual_ros.graph_settings import absolute_namespace
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.conversion import from_message, message_type
from bimanual_ros.ros.diagnostics import DIAGNOSTICS
from bimanual_ros.ros.links import BELIEF, FRAMES, HANDS, LATCHED
from bimanual_ros.ros.plan import STAGES
from bimanual_ros.sources.clock import to_stamp
from bimanual_ros.sources.stamp_offset import STAMP_OFFSET_TOPIC, StampOffset

DISCOVERY_TIME = 3.0  # s; Fast DDS announces each process that often
PICTURES = 3  # are enough for the light. Each costs the graph a copy, so they are asked for last
_VIEW_SETTINGS = ["rotation", "mirrored", "region", "model_dir"]
_ATTEMPTS = 2
_OUR_NAMES = {"segmentation", "segmenter"}  # other robots have nodes called camera, tracker or fusion
_READ_THE_LOG = "Mend what it names; the graph's log may say more."


def find_graph(node: Node, asked: str | None) -> str | None:
    """The namespace asked for. With none, the default one or the only one; None if no graph runs."""
    wanted = absolute_namespace(asked)
    wait_for(lambda: _stages(node, wanted) == set(STAGES), DISCOVERY_TIME)
    if _stages(node, wanted):
        return wanted
    others = sorted({space for name, space in node.get_node_names_and_namespaces() if name in _OUR_NAMES})
    if others and (asked is not None or len(others) > 1):
        raise InputError(f"no graph runs in {wanted}; choose one with --namespace: {', '.join(others)}")
    return others[0] if others else None


def check_graph(node: Node, namespace: str, seconds: float, prompt: Callable[[], None]) -> Iterator[Finding]:
    def collect(kind: type, topic: str, qos: Any = 100) -> list[Any]:
        messages: list[Any] = []
        node.create_subscription(kind, topic, lambda message: messages.append(message), qos)
        return messages

    reports = collect(DiagnosticArray, DIAGNOSTICS)
    offsets = collect(Duration, join(namespace, STAMP_OFFSET_TOPIC), LATCHED)
    hands, beliefs = (collect(message_type(topic.record), join(namespace, topic.name)) for topic in (HANDS, BELIEF))
    prompt()
    wait_for(lambda: hands, DISCOVERY_TIME)
    time.sleep(max(seconds, TIMING_TIME))
    wait_for(lambda: len(_by_stage(reports, namespace)) >= len(_stages(node, namespace)), DISCOVERY_TIME)
    statuses = _by_stage(reports, namespace)
    yield from _check_stages(node, namespace, statuses)
    if beliefs and not any(map(_is_held, statuses["segmenter"])):
        yield from check_labels(tuple(beliefs[-1].labels), "the graph")

    survey = Survey()
    for message in hands.copy():
        tracks = from_message(HandTracks, message)
        if not survey.tracks or tracks.moment != survey.tracks[-1].moment:  # a stale tracker repeats its last frame
            survey.add(tracks)
    if not survey.tracks:
        return
    yield from check_rate(Timing([each.moment for each in survey.tracks]))
    offset = StampOffset()
    offset.nanoseconds = to_stamp(offsets[-1]) if offsets else 0
    yield offset_finding(offset, is_live=True) if offset.nanoseconds else ok("stamps", str(offset))
    if node.count_publishers(join(namespace, FRAMES.name)):
        frames = collect(message_type(FRAMES.record), join(namespace, FRAMES.name), 1)
        wait_for(lambda: len(frames) >= PICTURES, FIRST_FRAME_PATIENCE)
        for message in frames[:PICTURES]:
            survey.add_picture(from_message(FRAMES.record, message).image, from_message(HandTracks, hands[-1]))
    yield from check_calibration(survey)
    yield from check_view(survey)
    if not survey.faces and (config := _view_settings(node, namespace)):
        with suppress(InputError):  # the networks may be on the graph's host alone
            yield from look_again(survey, config)


def _view_settings(node: Node, namespace: str) -> Config | None:
    """As they are now, or None if the node does not answer."""
    client = node.create_client(GetParameters, join(namespace, "segmentation/get_parameters"))
    for _ in range(_ATTEMPTS):  # a server drops its answer until it has found the client
        if client.wait_for_service(DISCOVERY_TIME):
            answer = client.call_async(GetParameters.Request(names=_VIEW_SETTINGS))
            wait_for(answer.done, DISCOVERY_TIME)
            if values := answer.done() and answer.result().values:
                return Config(**dict(zip(_VIEW_SETTINGS, map(parameter_value_to_python, values), strict=True)))
    return None


def _stages(node: Node, namespace: str) -> set[str]:
    return {name for name, space in node.get_node_names_and_namespaces() if space == namespace and name in STAGES}


def _by_stage(reports: list[DiagnosticArray], namespace: str) -> dict[str, list[DiagnosticStatus]]:
    statuses = defaultdict(list)
    for status in (status for report in reports.copy() for status in report.status):
        if status.hardware_id == namespace and (stage := status.name.rpartition("/")[2]) in STAGES:
            statuses[stage].append(status)
    return statuses


def _check_stages(node: Node, namespace: str, statuses: dict[str, list[DiagnosticStatus]]) -> Iterator[Finding]:
    """Up to the first stage that fails, since those after it only lack their input."""
    running, plays_tracks = _stages(node, namespace), not node.count_publishers(join(namespace, FRAMES.name))
    for stage in STAGES:
        name, reports = join(namespace, stage), statuses[stage]
        if stage not in running:
            remedy = "Read the graph's log. With two hosts, start it on one of them: `stages` names those of each."
            yield fault("graph", f"{name} is not running", remedy)
            return
        if not reports:
            if plays_tracks and stage in ("segmentation", "tracker"):
                continue
            yield fault("graph", f"{name} sends no diagnostics", "It hangs, or is still starting. Read its log.")
            return
        last = reports[-1]
        if all(each.level in (DiagnosticStatus.ERROR, DiagnosticStatus.STALE) for each in reports):
            is_of_topic = stage == "camera" and last.message.startswith("/") and bool(last.values)
            remedy = silence_remedy(node, last.message) if is_of_topic else _READ_THE_LOG
            yield fault("graph", f"{name}: {last.message}", remedy)
            return
        if stage == "segmenter" and _is_held(last):
            remedy = f"Call {join(namespace, 'resume')}, or wait for the lesson's end."
            yield warning("graph", f"{name} is {last.message}, so no gesture is announced", remedy)
        elif last.level != DiagnosticStatus.OK:
            yield warning(
                "graph", f"{name}: {last.message}", FEWER_DROPS if "dropping" in last.message else _READ_THE_LOG
            )
        else:
            yield ok("graph", f"{name}: {last.message}")


def _is_held(segmenter: DiagnosticStatus) -> bool:
    return segmenter.message.startswith(("paused", "teaching"))
