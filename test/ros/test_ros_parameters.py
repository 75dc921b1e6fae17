"""`ros2 param set` on a running graph, in one process and in five."""

import pytest
import scenario
from running import Driver, Probe, Stages, until
from scenario import REST
from sensor_msgs.msg import Joy

from bimanual_ros.msg import Rejection
from bimanual_ros.srv import ForgetGesture

SPREAD = scenario.images("spread")
WHOLE_PICTURE = [0, 0, 1, 1]


@pytest.fixture(scope="module", params=[False, True], ids=["one process", "five processes"])
def graph(request, tmp_path_factory, model):
    arguments = {"model": model, "image_topic": "image", "separate_processes": request.param}
    with Probe() as probe, Stages(tmp_path_factory.mktemp("graph"), probe.namespace, **arguments) as stages:
        rejections = probe.collect(Rejection, "rejected")
        yield probe, stages, Driver(probe).connect(REST), rejections


def test_the_wake_gesture_and_its_exceptions_change_what_is_announced(graph):
    probe, _, driver, rejections = graph
    driver.afresh()
    until(lambda: not probe.set("fusion", wake_gesture="cross", armed_time=2))
    driver.play(SPREAD)
    until(lambda: any("armed" in each.reason for each in rejections))
    assert not driver.gestures
    assert "wake_gesture" in probe.call("forget_gesture", ForgetGesture, label="cross").message
    assert not probe.set("fusion", always_armed=["spread"])
    driver.play(SPREAD)
    assert driver.labels(1) == ["spread"]
    assert not probe.set("fusion", wake_gesture="", always_armed=[])


@pytest.mark.parametrize(
    ("node", "name", "value", "reason"),
    [
        ("fusion", "strictness", -1, "is outside 0.01 to 1000"),
        ("fusion", "strictness", "high", "is not a number"),
        ("fusion", "wake_gesture", "wave", "no gesture 'wave', only cross"),
        ("fusion", "gesture_strictness", ["wave=2"], "no gesture 'wave'"),
        ("fusion", "always_armed", ["wave"], "no gesture 'wave'"),
        ("fusion", "network", "tree", "needs a restart"),
        ("segmentation", "region", [0.5, 0.0, 0.2, 1.0], "is not left, top, right, bottom"),
        ("segmenter", "pointer_hand", "both", "is not one of left, right"),
        ("camera", "source", 1, "needs a restart"),
    ],
)
def test_a_bad_value_is_refused_with_the_reason_and_the_old_one_stays(graph, node, name, value, reason):
    probe = graph[0]
    old = probe.get(node, name)
    assert reason in probe.set(node, **{name: value})
    assert probe.get(node, name) == old
    assert not probe.set(node, **{name: old if isinstance(old, str | float) else list(old)})


def test_a_region_away_from_the_hands_hides_them(graph):
    probe, _, driver, _ = graph
    for region, seen in (([0.0, 0.0, 0.05, 0.05], False), (WHOLE_PICTURE, True)):
        assert not probe.set("segmentation", region=region)
        driver.play([REST] * 30)
        assert any(hand.state == "visible" for hand in driver.hands[-1].hands) == seen


def test_the_pointer_starts_and_stops(graph):
    probe, _, driver, _ = graph
    pointers = probe.collect(Joy, "pointer")
    assert "no posture" in probe.set("segmenter", pointer=True, pointer_postures=["a", "b", "c"])
    assert not probe.set("segmenter", pointer=True)
    until(lambda: driver.send(REST) or pointers)
    assert not probe.set("segmenter", pointer=False)
    driver.play([REST] * 5)
    pointers.clear()
    driver.play([REST] * 5)
    assert not pointers


def test_a_change_outlasts_a_reload_and_a_crash_but_not_the_launch(graph):
    probe, stages, driver, _ = graph
    process = "fusion" if "fusion" in stages.processes else "camera"
    assert not probe.set("fusion", strictness=3, gesture_strictness=["spread=0.5"], wake_gesture="cross")
    assert probe.call("reload_model").success
    stages.kill(process)
    stages.start(process)
    driver.afresh()
    driver.connect(REST).play(scenario.images("spread", "cross"))
    assert driver.labels(1) == ["cross"]
    assert (probe.get("fusion", "strictness"), probe.get("fusion", "gesture_strictness")) == (3, ["spread=0.5"])
    stages.stop()
    for stage in stages.processes:
        stages.start(stage)
    driver.connect(REST)
    assert probe.get("fusion", "strictness") == 1
