import math
import re
import signal
import subprocess
import time

import pytest
from announcing import HOUR, announcer, event, skewed_graph
from geometry_msgs.msg import Point, Twist, TwistStamped
from py_trees.common import Status
from running import PATIENCE, PROGRAMS, Probe, StalledListener, stamp_of, until

from bimanual_ros.behaviour.condition import GestureMade
from bimanual_ros.behaviour.example_tree import make_tree, way_to
from bimanual_ros.msg import Gesture, Position


def successes(probe, events):
    """The ids for which a condition succeeds, when all the events have come before its first tick."""
    condition = GestureMade("made?", ["go", "last"], max_age=HOUR, topic="gesture")
    condition.setup(node=probe.node)
    publisher = probe.node.create_publisher(Gesture, "gesture", 100)
    until(publisher.get_subscription_count)
    for each in [*events, event("last", "last")]:
        publisher.publish(each)
    assert publisher.wait_for_all_acked()
    ids = []

    def tick():
        condition.tick_once()
        if condition.status == Status.SUCCESS:
            ids.append(condition.gesture.event_id)
        return "last" in ids

    until(tick)
    condition.tick_once()
    assert condition.status == Status.FAILURE
    condition.shutdown()
    return ids[:-1]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([("go", "a"), ("go", "b")], ["a", "b"]),
        ([("go", "a"), ("go", "a")], ["a"]),
        ([("stop", "a"), ("g", "b")], []),
        ([("go", "old", 2 * HOUR), ("go", "fresh")], ["fresh"]),
        ([("go", "before a jump back in time", -2 * HOUR)], []),
    ],
)
def test_each_fresh_event_of_the_labels_is_consumed_once(probe, events, expected):
    assert successes(probe, [event(*each) for each in events]) == expected


@pytest.mark.parametrize("ending", ["stop", "signal"])
def test_the_example_tree_turns_to_the_caller_and_stands_still_when_stopped(tmp_path, probe, ending):
    velocities, publisher = probe.collect(Twist, "cmd_vel"), probe.node.create_publisher(Gesture, "gesture", 10)
    remaps = ["-r", f"__ns:={probe.namespace}", "-r", "/bimanual/gesture:=gesture"]
    ids = map(str, range(10**9))

    def say(label, condition, **fields):
        publisher.publish(event(label, next(ids), **fields))
        again = time.monotonic() + 2  # on a loaded machine, the event may be old before it is ticked
        return until(lambda: condition() or time.monotonic() > again) and condition()

    with (
        StalledListener(tmp_path, Twist, f"{probe.namespace}/cmd_vel") as base,
        subprocess.Popen([PROGRAMS / "example_tree", "--ros-args", *remaps], stderr=subprocess.PIPE) as tree,
    ):
        try:
            until(lambda: publisher.get_subscription_count() == 2)
            assert not velocities
            until(lambda: say("come here", lambda: velocities, has_bearing=True, bearing=-1000.0))  # a long turn
            assert velocities[0].angular.z < 0
            until(lambda: base.last)
            if ending == "stop":
                until(lambda: say("stop", lambda: Twist() in velocities))
            base.stall()
        finally:
            tree.send_signal(signal.SIGINT)
        assert tree.wait(PATIENCE) == 0
        assert b"Traceback" not in tree.stderr.read()
        until(lambda: velocities[-1] == Twist() and base.last == str(Twist()))


@pytest.mark.parametrize(("depth", "way"), [(1.5, 1.8), (0.4, 0.0)])
def test_the_example_stops_short_of_the_caller(depth, way):
    position = Position(point=Point(z=depth), uncertainty=0.1)
    assert way_to(Gesture(bearing=math.pi / 3, position=[position])) == pytest.approx(way)


def succeeds(condition):
    condition.tick_once()
    return condition.status == Status.SUCCESS


@pytest.mark.parametrize("below", ["", "/navigation"])
def test_the_nearest_graph_is_obeyed_and_no_other(probe, below):
    with Probe(f"{probe.namespace}/robot1{below}") as tree:
        condition = GestureMade("made?", "go", max_age=HOUR)
        condition.setup(node=tree.node)
        assert not succeeds(condition)
        assert f"{probe.namespace}/robot1/bimanual/gesture" in condition.feedback_message
        above = announcer(probe, "bimanual/gesture")
        above.publish(event("go", "the only graph"))
        until(lambda: succeeds(condition))
        own, neighbour = announcer(probe, "robot1/bimanual/gesture"), announcer(probe, "robot2/bimanual/gesture", 0)
        until(lambda: tree.node.count_publishers(own.topic_name))
        for publisher in (above, neighbour, own):
            publisher.publish(event("go", publisher.topic_name))
            assert publisher.wait_for_all_acked()
        until(lambda: succeeds(condition))
        assert condition.gesture.event_id == own.topic_name
        assert not succeeds(condition)


def test_a_cancelled_gesture_does_not_count_however_late_it_comes_but_a_later_one_does(probe):
    call = GestureMade("called?", "come", max_age=HOUR, topic="calls")
    halt = GestureMade("stop?", "stop", max_age=HOUR, topic="stops", cancels=[call])
    for condition in (call, halt):
        condition.setup(node=probe.node)
    calls, stops = announcer(probe, "calls"), announcer(probe, "stops")
    overtaken, stop = event("come", "overtaken"), event("stop", "stop")
    stops.publish(stop)
    until(lambda: succeeds(halt))
    after_a_jump_back = event("come", "after a jump back", age=60)
    after_a_jump_back.moment.stream = 1
    for each in (overtaken, event("come", "later"), after_a_jump_back):
        calls.publish(each)
    for expected in ("later", "after a jump back"):
        until(lambda: succeeds(call))
        assert call.gesture.event_id == expected


@pytest.mark.parametrize(("kind", "twist_of"), [(Twist, lambda each: each), (TwistStamped, lambda each: each.twist)])
def test_come_come_stop_ends_at_rest(probe, kind, twist_of):
    with Probe(probe.namespace) as base:
        tree = make_tree("come", "stop")
        tree.setup(node=probe.node)
        halt, obey = tree.root.children
        obey.children[0]._max_age = HOUR  # or a slow machine would drop the second call as old
        velocities, publisher = base.collect(kind, "cmd_vel"), announcer(base, "bimanual/gesture", 2)
        (subscription,) = base.node.subscriptions
        until(subscription.get_publisher_count)
        for event_id in ("first", "second"):
            publisher.publish(event("come", event_id, bearing=1000.0))  # a long turn
            until(lambda: tree.tick() or velocities)
        publisher.publish(event("stop", "stop"))
        until(lambda: tree.tick() or halt.status == Status.SUCCESS)
        for _ in range(3):
            tree.tick()
            assert tree.root.status == Status.FAILURE
        until(lambda: twist_of(velocities[-1]) == Twist())
        assert twist_of(velocities[0]).angular.z > 0


@pytest.mark.parametrize("early", [10, -10])
def test_with_a_drivers_clock_off_a_fresh_gesture_counts_and_one_that_waited_does_not(tmp_path, probe, model, early):
    prompt, slow = GestureMade("prompt", "spread", max_age=5), GestureMade("slow", "spread", max_age=0.5)
    for condition in (prompt, slow):
        condition.setup(node=probe.node)
    with skewed_graph(tmp_path, probe, model, early) as show:
        show("spread")
        until(lambda: succeeds(prompt))
        time.sleep(1)
        assert not succeeds(slow)
        assert re.fullmatch(r"spread, [\d.]+ s old", slow.feedback_message)


def test_the_example_tree_drives_a_stamped_base_from_a_driver_whose_stamps_are_early(tmp_path, probe, model):
    velocities = probe.collect(TwistStamped, "cmd_vel")
    arguments = ["-r", f"__ns:={probe.namespace}", "-p", "come:=spread", "-p", "stop:=cross"]
    with subprocess.Popen([PROGRAMS / "example_tree", "--ros-args", *arguments]) as tree:
        try:
            with skewed_graph(tmp_path, probe, model, early=0.95) as show:
                until(lambda: probe.node.count_subscribers(f"{probe.namespace}/bimanual/gesture") == 3)
                began = time.time_ns()
                show("spread")
                until(lambda: velocities)
                assert velocities[0].twist.linear.x > 0
                assert velocities[0].header.frame_id == "base_link"
                assert began < stamp_of(velocities[0]) < time.time_ns()
                until(lambda: velocities[-1].twist == Twist())
        finally:
            tree.send_signal(signal.SIGINT)
        assert tree.wait(PATIENCE) == 0
