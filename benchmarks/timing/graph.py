"""What a replay or a service of the ROS graph costs."""

import shutil
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from pydoc import locate

from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.ros.plan import process_arguments
from timing.meters import Cost, program

if HAS_ROS := bool(find_spec("rclpy") and find_spec("bimanual_ros.msg")):
    import psutil
    from running import PROGRAMS, Probe, Stages, isolate

    from bimanual_ros.srv import Correct, ForgetGesture, ListGestures

    isolate()

TOPICS = {
    "gesture": "bimanual_ros.msg.Gesture",
    "operator": "bimanual_ros.msg.Operator",
    "pointer": "sensor_msgs.msg.Joy",
    "debug_image": "sensor_msgs.msg.Image",
    "markers": "visualization_msgs.msg.MarkerArray",
}


def replay(source: Path, **settings: object) -> Cost:
    """The graph in one process, as replay.launch.py starts it, at full speed."""
    given = {"source": source, "replay": True, "rate": 0, **settings}
    (arguments,) = process_arguments({name: str(value) for name, value in given.items()})
    return program(PROGRAMS / "stages", *arguments, "--log-level", "warn")


def heard_replay(topic: str, source: Path, **settings: object) -> Cost:
    """With a subscriber, since a message is built only for one. The subscriber's own CPU is not counted."""
    heard = Counter()
    with Probe(f"/{NAMESPACE}") as probe:
        for name in (topic, "gesture"):  # the replay waits for the second
            probe.node.create_subscription(
                locate(TOPICS[name]), name, lambda _, n=name: heard.update([n]), 10, raw=True
            )
        cost = replay(source, wait_for_subscribers=1, **settings)
    if not heard[topic]:
        raise SystemExit(f"nothing came on {topic} from {source.name}")
    return cost


def retraining(model: Path) -> Cost:
    """The graph teaches its model again without one example, as it does with one more after a lesson."""
    with Probe() as probe, _holding(model, probe, model.parent) as stages:
        label = probe.call("list_gestures", ListGestures).labels[0]
        return _service(stages, probe, "forget_gesture", ForgetGesture, label=label, last_example_only=True)


def correcting(model: Path, home: Path, entry: str, label: str) -> Cost:
    with Probe(f"/{NAMESPACE}") as probe, _holding(model, probe, home) as stages:
        probe.call("list_gestures", ListGestures)
        return _service(stages, probe, "correct", Correct, id=entry, label=label)


def _holding(model: Path, probe: "Probe", home: Path) -> "Stages":
    return Stages(home, probe.namespace, model=shutil.copy(model, model.with_suffix(".copy")), stages="segmenter")


def _service(stages: "Stages", probe: "Probe", name: str, kind: type, **fields: object) -> Cost:
    graph = psutil.Process(stages.processes["segmenter"].pid)

    def cpu() -> float:
        """The trainer is a child, which may or may not have ended."""
        return sum(sum(each.cpu_times()[:4]) for each in (graph, *graph.children(recursive=True)))

    before, started = cpu(), time.perf_counter()
    if not (answer := probe.call(name, kind, **fields)).success:
        raise SystemExit(f"{name} failed: {answer.message}")
    return Cost(cpu() - before, time.perf_counter() - started)
