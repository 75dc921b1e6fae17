import signal
import subprocess
import time

import pytest
from geometry_msgs.msg import Twist
from py_trees.common import Status
from running import PATIENCE, PROGRAMS, StalledListener, until

from bimanual_ros.behaviour.condition import GestureMade
from bimanual_ros.msg import Gesture
from bimanual_ros.nodes.conversion import to_time

HOUR = 3600  # s


def event(label, event_id, age=0.0, **fields):
    gesture = Gesture(label=label, event_id=event_id, **fields)
    gesture.header.stamp = to_time(time.time_ns() - round(age * 1e9))
    return gesture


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
