"""Hands that merge into one blob."""

import math

import numpy as np
import pytest

from bimanual_ros.scenes import train_occlusion_models
from bimanual_ros.scenes.occlusions import MOVEMENTS, detect, is_on, occlusion_scene, swapped
from bimanual_ros.tracking.blob_occlusion.parting import load_models
from bimanual_ros.tracking.blob_occlusion.pause_rule import HORIZONTAL, VERTICAL, PauseRule, asynchrony
from bimanual_ros.tracking.tracker import Tracker

TIME = np.linspace(-1, 1, 21)
PAUSE, PASS, STILL = 4 * TIME, 4 * np.sign(TIME + 0.01), 0 * TIME  # how fast the rectangle grows


def sides(widening, heightening, drift=(0, 0)):
    return np.column_stack([-widening, -heightening, widening, heightening]) + np.tile(drift, 2)


@pytest.mark.parametrize(
    ("velocities", "verdict"),
    [
        (sides(PAUSE, STILL), (HORIZONTAL, True)),
        (sides(PASS, STILL), (HORIZONTAL, False)),  # the still pair's pause is no return
        (sides(STILL, PAUSE), (VERTICAL, True)),
        (sides(STILL, PASS), (VERTICAL, False)),
        (sides(PAUSE, STILL, drift=(0, 3)), (HORIZONTAL, True)),  # nor is sinking together a pass
        (sides(PAUSE, PASS), (HORIZONTAL, True)),
        (sides(PASS, PAUSE), (VERTICAL, True)),
        (sides(PASS, PASS), (HORIZONTAL, False)),
    ],
)
def test_chapter_7_decides_on_the_pauses_of_the_sides_that_are_not_synchronised(velocities, verdict):
    assert PauseRule(pause=0.5, synchronised=1.0).verdict(velocities) == verdict


def test_asynchrony_is_the_sample_deviation_of_the_relative_velocity():
    velocities = np.array([[1, 5, 2, 5], [1, 6, 4, 6], [1, 7, 6, 7]])
    assert asynchrony(velocities) == pytest.approx([2, 0])


@pytest.mark.parametrize("speed", [0.5, 3])
@pytest.mark.parametrize("drift", [(0, 0), (6, -2)])
def test_appendix_e_tells_a_pause_from_a_pass_whatever_the_speed_and_the_cameras(speed, drift):
    models = load_models().velocity_models
    slowing = 4 * TIME**3
    for axis, arrange in ((HORIZONTAL, lambda v: (v, STILL)), (VERTICAL, lambda v: (STILL, v))):
        paused, passed = (models.verdict(sides(*arrange(speed * course), drift)) for course in (slowing, PASS))
        assert paused[0] == passed[0] == axis
        assert paused[1] > 0 > passed[1]


@pytest.fixture(scope="module")
def scenes():
    """Every movement at 15 and 30 frames a second, with a still camera and a moving one."""
    chosen = (occlusion_scene(number) for number in range(200_040, 200_100))
    return [(movement, scene, detect(scene)) for movement, scene in chosen if scene.camera.rate < 60]


def follow(detections, **options):
    tracker = Tracker(**options)
    return [tracker.step(found) for found in detections]


def is_swapped(scene, seen):
    return swapped(scene, [{hand.id: hand.box for hand in tracks.hands} for tracks in seen])


def test_hands_keep_their_ids_in_all_four_classes_of_movement(scenes):
    assert {movement for movement, _, _ in scenes} == set(MOVEMENTS)
    # A floor for these 40 scenes; the benchmark measures the rate.
    assert sum(is_swapped(scene, follow(detections)) for _, scene, detections in scenes) <= 2


def test_shape_overrules_chapter_7_when_hands_pause_and_then_pass(scenes):
    def by_rule(*parting):
        return math.copysign(20, load_models().by_pause_rule(*parting))

    pausing = [(scene, found) for movement, scene, found in scenes if movement.name == "pause, then pass"]
    assert all(is_swapped(scene, follow(found, judge=by_rule)) for scene, found in pausing)
    assert not any(is_swapped(scene, follow(found)) for scene, found in pausing)


def test_merged_hands_are_both_occluded_and_each_has_a_box_on_it(scenes):
    placed = []
    for movement, scene, detections in scenes:
        for found, tracks in zip(detections, follow(detections), strict=True):
            if movement.thesis_class < 4 and len(found.hands) == 1:
                assert [hand.state for hand in tracks.hands] == ["occluded", "occluded"]
                assert tracks.occlusion == pytest.approx(found.hands[0].box)
                for side in ("right", "left"):
                    placed.append(any(is_on(scene, hand.box, side, found.moment.time) for hand in tracks.hands))
    assert np.mean(placed) > 0.95


def test_a_hand_behind_an_obstacle_is_hidden_not_occluded(scenes):
    for movement, _, detections in scenes:
        if movement.obstacle:
            states = {hand.state for tracks in follow(detections) for hand in tracks.hands}
            assert states == {"visible", "hidden"}


def test_every_cue_changes_sign_with_the_order_of_the_hands(scenes):
    partings = [each for _, scene, found in scenes for each in train_occlusion_models.partings(scene, found)]
    assert len(partings) > 20
    for each in partings:
        straight = load_models().cues(each.occlusion, each.first, each.second)
        crossed = load_models().cues(each.occlusion, each.second, each.first)
        assert straight == pytest.approx({name: -cue for name, cue in crossed.items()})


def test_the_command_regenerates_models_of_the_shipped_form(tmp_path):
    train_occlusion_models.main(["--scenes", "20", "--output", str(tmp_path / "models.json")])
    fresh = load_models(tmp_path / "models.json")
    assert fresh.weights.keys() == load_models().weights.keys()
    assert fresh.weights["similar shapes"] > 0
    assert [len(chain.means) for chain in fresh.velocity_models.pauses + fresh.velocity_models.passes] == [8] * 4
