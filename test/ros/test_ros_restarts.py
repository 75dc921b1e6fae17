import pytest
import scenario
from running import Driver, Probe, Stages
from scenario import REST

from bimanual_ros.nodes.plan import STAGES

SPREAD, CROSS = scenario.images("spread"), scenario.images("cross")
MID_GESTURE = round(30 * (scenario.scene("spread").spans[0].start + 0.5))


@pytest.fixture(scope="module")
def five_processes(tmp_path_factory, model):
    arguments = {"model": model, "image_topic": "image", "separate_processes": True}
    with Probe() as probe, Stages(tmp_path_factory.mktemp("graph"), probe.namespace, **arguments) as stages:
        yield stages, Driver(probe).connect(REST)


def restart(stages, stage, driver, image):
    stages.kill(stage)
    stages.start(stage)
    driver.connect(image)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_killed_mid_gesture_recovers_and_announces_only_what_follows(five_processes, stage):
    stages, driver = five_processes
    driver.afresh()
    driver.play(SPREAD[:MID_GESTURE])
    restart(stages, stage, driver, SPREAD[MID_GESTURE])
    driver.play([*SPREAD[MID_GESTURE:], *CROSS])
    assert driver.labels(1) == ["cross"]


def test_fusion_restarted_just_after_a_gesture_does_not_announce_it_again(five_processes):
    stages, driver = five_processes
    driver.afresh()
    images = iter([*SPREAD, *CROSS])
    while not driver.gestures:
        driver.send(image := next(images))
    restart(stages, "fusion", driver, image)
    driver.play(images)
    assert driver.labels(2) == ["spread", "cross"]
