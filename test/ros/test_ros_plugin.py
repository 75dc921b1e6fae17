"""The C++ plugin, ticked by BehaviorTree.CPP in a process of its own."""

import math
import subprocess
import time
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
import yaml
from announcing import HOUR, announcer, event, skewed_graph
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from running import PATIENCE, PREFIX, PROGRAMS, stamp_of, until
from scipy.spatial.transform import Rotation

from bimanual_ros.msg import Position
from bimanual_ros.ros.links import LATCHED
from bimanual_ros.sources.clock import SECOND

pytestmark = pytest.mark.skipif(
    not (PROGRAMS / "tick_tree").exists(), reason="the plugin is not built: it needs rclcpp and behaviortree_cpp"
)
LAST = 1000  # the person who makes the last gesture


@contextmanager
def ticking(folder, namespace, nodes):
    """Yields a tick, which gives the ports after SUCCESS and nothing otherwise."""
    path = folder / f"{hash(nodes)}.xml"
    path.write_text(f'<root BTCPP_format="4"><BehaviorTree ID="Main">{nodes}</BehaviorTree></root>')
    command = [PROGRAMS / "tick_tree", path, "--ros-args", "-r", f"__ns:={namespace}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as tree:

        def tick():
            print(file=tree.stdin, flush=True)
            ports = yaml.safe_load(tree.stdout.readline())
            return ports if ports["status"] == "SUCCESS" else None

        assert not tick()
        yield tick
        tree.stdin.close()
        assert tree.wait(PATIENCE) == 0


def made(labels="go;last", max_age=HOUR, **ports):
    ports |= {"labels": labels, "max_age": str(max_age), "label": "{label}", "person": "{person}"}
    return ElementTree.tostring(ElementTree.Element("GestureMade", ports), "unicode")


def say(publisher, *events):
    for each in events:
        publisher.publish(each)
    assert publisher.wait_for_all_acked()


def people_obeyed(tick, publisher, events):
    """When all the events have come before the next tick."""
    say(publisher, *events, event("last", "last", person=LAST, position=[Position(point=Point(z=1.0))]))
    people = []
    while (person := until(tick)["person"]) != LAST:
        people.append(person)
    assert not tick()
    return people


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([("go", "a"), ("go", "b")], [0, 1]),
        ([("go", "a"), ("go", "a")], [0]),
        ([("wave", "a"), ("g", "b")], []),
        ([("go", "old", 2 * HOUR), ("go", "fresh")], [1]),
        ([("go", "before a jump back in time", -2 * HOUR)], []),
        ([("go", "a"), ("go", "b"), ("stop", "c"), ("go", "d")], [3]),
        ([("stop", "a"), ("go", "made before it", 60)], []),
    ],
)
def test_each_fresh_event_counts_once_unless_a_stop_followed(tmp_path, probe, events, expected):
    with ticking(tmp_path, probe.namespace, made(cancelled_by="stop")) as tick:
        events = [event(*each, person=number) for number, each in enumerate(events)]
        assert people_obeyed(tick, announcer(probe, "bimanual/gesture"), events) == expected


def test_a_stop_does_not_cancel_what_is_made_after_a_jump_back_in_time(tmp_path, probe):
    with ticking(tmp_path, probe.namespace, made(cancelled_by="stop", topic="calls")) as tick:
        stop, call = event("stop", "a"), event("go", "b", age=60, person=7)
        call.moment.stream = 1
        assert people_obeyed(tick, announcer(probe, "calls"), [stop, call]) == [7]


def test_the_nearest_graph_is_obeyed_and_no_other(tmp_path, probe):
    with ticking(tmp_path, f"{probe.namespace}/robot1/navigation", made()) as tick:
        above = announcer(probe, "bimanual/gesture")
        assert people_obeyed(tick, above, [event("go", "the only graph", person=1)]) == [1]
        own = announcer(probe, "robot1/bimanual/gesture")
        assert people_obeyed(tick, own, [event("go", "its own", person=2)]) == [2]
        probe.node.destroy_publisher(own)  # as when it restarts
        say(above, event("go", "another's"))
        assert not tick()


@pytest.mark.parametrize(("depth", "share"), [(1.5, 0.6), (0.4, 0.0)])
def test_the_goal_is_short_of_the_caller_faces_them_and_is_stamped_for_tf(tmp_path, probe, depth, share):
    person = [-depth * math.sqrt(3), -0.5, depth]  # 60 degrees to the left, so twice as far as deep
    position = Position(point=Point(x=person[0], y=person[1], z=person[2]), uncertainty=0.1)
    call = event("go", "a", age=2 * HOUR, bearing=math.pi / 3, position=[position])
    call.header.frame_id = "eye"
    offsets = probe.node.create_publisher(Duration, "bimanual/stamp_offset", LATCHED)
    with ticking(tmp_path, probe.namespace, made(goal="{goal}", distance="1.0")) as tick:
        until(offsets.get_subscription_count)
        say(offsets, Duration(sec=2 * HOUR))
        say(announcer(probe, "bimanual/gesture"), call)
        ports = until(tick)
    header, pose = ports["goal"]["header"], ports["goal"]["pose"]
    assert (ports["label"], header["frame_id"]) == ("go", "eye")
    assert header["stamp"]["sec"] * SECOND + header["stamp"]["nanosec"] == stamp_of(call) + 2 * HOUR * SECOND
    assert list(pose["position"].values()) == pytest.approx([share * each for each in person], abs=1e-4)
    ahead = Rotation.from_quat(list(pose["orientation"].values())).apply([math.hypot(*person), 0, 0])
    assert ahead == pytest.approx(person, abs=1e-4)


def test_a_caller_with_no_position_gives_no_goal_and_the_log_says_why(tmp_path, probe, capfd):
    with ticking(tmp_path, probe.namespace, made(goal="{goal}")) as tick:
        call = event("go", "a", position_cause="no calibration")
        assert people_obeyed(tick, announcer(probe, "bimanual/gesture"), [call]) == []
    assert "ignores go: no calibration" in capfd.readouterr().err


def test_the_nav2_trees_conditions_end_at_rest_after_come_come_stop(tmp_path, probe):
    tree = ElementTree.parse(PREFIX / "share/bimanual_ros/behavior_trees/come_here.xml")
    stop, call = tree.iter("GestureMade")
    call.set("max_age", str(HOUR))  # or a slow machine would drop the calls as old
    for each in (stop, call):
        each.set("label", "{label}")
    nodes = "".join(ElementTree.tostring(each, "unicode") for each in (stop, call))
    with ticking(tmp_path, probe.namespace, f"<Fallback>{nodes}</Fallback>") as tick:
        publisher, position = announcer(probe, "bimanual/gesture"), [Position(point=Point(z=3.0))]
        say(publisher, *(event("come here", each, age=60, position=position) for each in "ab"))
        assert until(tick)["label"] == "come here"
        say(publisher, event("stop", "late", age=30))
        assert until(tick)["label"] == "stop"
        assert not tick()


@pytest.mark.parametrize("early", [10, -10])
def test_a_running_graphs_gesture_counts_when_fresh_though_its_drivers_clock_is_off(tmp_path, probe, model, early):
    with (
        ticking(tmp_path, probe.namespace, made("spread", max_age=5)) as prompt,
        ticking(tmp_path, probe.namespace, made("spread", max_age=0.5)) as slow,
        skewed_graph(tmp_path, probe, model, early) as show,
    ):
        until(lambda: probe.node.count_subscribers(f"{probe.namespace}/bimanual/gesture") == 3)
        show("spread")
        assert until(prompt)["label"] == "spread"
        time.sleep(1)
        assert not slow()
