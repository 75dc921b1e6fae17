"""A driver's image topic, received as the camera node would."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from bimanual_ros.doctor.findings import Finding, fault, ok
from bimanual_ros.doctor.middleware import scope
from bimanual_ros.doctor.sources import LOOK_PERIOD, check_live_view, first_frame, size_of, time_frames
from bimanual_ros.doctor.timing import FEWER_DROPS, check_rate, check_stamps
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.records.frames import Frame
from bimanual_ros.ros.depth_topic import DepthTopic
from bimanual_ros.ros.image_topic import ImageTopic
from bimanual_ros.ros.links import WAITING_FRAMES

_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}
_CLOCK_PATIENCE = 1.0  # s


@contextmanager
def listening_node() -> Iterator[Node]:
    context, done = rclpy.Context(), threading.Event()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(f"bimanual_doctor_{os.getpid()}", context=context, start_parameter_services=False)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(LOOK_PERIOD)

    (thread := threading.Thread(target=spin, daemon=True)).start()
    try:
        yield node
    finally:
        done.set()
        thread.join()
        executor.shutdown()
        node.destroy_node()
        context.shutdown()


def wait_for(condition: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(LOOK_PERIOD)


def check_topic(
    node: Node, name: str, pipeline: Pipeline, seconds: float, prompt: Callable[[], None]
) -> Iterator[Finding]:
    stamps: list[tuple[int, int]] = []
    depth_name = pipeline.config.camera.depth_topic
    try:
        topic = ImageTopic(node, name, lambda stamp, arrival: stamps.append((stamp, arrival)))
        depth = DepthTopic(node, depth_name) if depth_name else None
    except InputError as error:
        yield fault("source", str(error), _other_topics(node))
        return

    def next_frame(timeout: float) -> Frame | None:
        frame = topic.next_frame(timeout)
        if depth:
            depth.watch()
        return depth.attach(frame) if depth and frame else frame

    if not (first := first_frame(next_frame)):
        yield fault("source", topic.problem, silence_remedy(node, topic.problem))
        return
    clock = ", timed by /clock" if _follow_simulated_time(node) else ""
    yield ok("source", f"{topic.name}, {size_of(first)} in the frame {first.moment.frame_id!r}{clock}")
    for _ in range(WAITING_FRAMES):  # what waited meanwhile says nothing of the driver
        topic.next_frame(0)
    stamps.clear()
    timing = time_frames(next_frame, lambda: topic.dropped)
    timing.stamps = stamps.copy()
    yield from check_rate(timing)
    yield from check_stamps(timing, is_live=True)
    prompt()
    yield from check_live_view(next_frame, pipeline, seconds, timing)


def silence_remedy(node: Node, problem: str) -> str:
    """For what the camera node, or its like here, says of a topic."""
    if problem.endswith("sends no images"):
        return f"Its driver is up: read its log. Or every image is lost on the way. {FEWER_DROPS}"
    return _other_topics(node)


def image_topics(node: Node) -> list[str]:
    listed = node.get_topic_names_and_types()
    return sorted(name for name, types in listed if _IMAGE_TYPES & set(types) and node.count_publishers(name))


def _other_topics(node: Node) -> str:
    if others := [name for name in image_topics(node) if not name.endswith("/debug_image")]:
        return f"Choose a topic of colour or grey images. These are published: {', '.join(others)}"
    return f"No image topic is published at all. Start the camera's driver, with the same {scope()}."


def _follow_simulated_time(node: Node) -> bool:
    """A simulator's or a played bag's stamps are right by its own clock."""
    if not node.count_publishers("/clock"):
        return False
    node.set_parameters([Parameter("use_sim_time", value=True)])
    wait_for(lambda: node.get_clock().now().nanoseconds, _CLOCK_PATIENCE)
    return True
