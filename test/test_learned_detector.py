"""The learned detector, against the real networks."""

import math
import os
import subprocess
import sys
from itertools import islice

import cv2
import numpy as np
import pytest
from pasted import Studio, frames, read_clip, sign

from bimanual_ros.detection.landmarks.networks.appearance import appearance
from bimanual_ros.detection.landmarks.networks.inference import Runner
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.features.landmarks import APPEARANCE_LENGTH
from bimanual_ros.geometry import centre

RIGHT, LEFT, FACE = (200, 300), (440, 300), (316, 88)
NEAR = 20  # px


@pytest.fixture(scope="module")
def studio(shared_data):
    return Studio(shared_data)


@pytest.fixture(scope="module")
def detect():
    stage = Segmentation()
    return lambda images, **timing: [stage.step(frame) for frame in frames(images, **timing)]


@pytest.fixture
def network_calls(monkeypatch):
    calls, run = [], Runner.__call__
    monkeypatch.setattr(Runner, "__call__", lambda self, image: calls.append(len(image)) or run(self, image))
    return calls


def hand_at(found, place, near=NEAR):
    return next((hand for hand in found.hands if math.dist(centre(hand.box), place) < near), None)


def test_both_hands_are_found_with_their_sides_size_and_the_face(studio, detect):
    found = detect([studio.pair(studio.person, RIGHT, LEFT)] * 8)[-1]
    right, left = hand_at(found, RIGHT), hand_at(found, LEFT)
    assert right.right_evidence > 1 and left.right_evidence < -1
    assert right.size == pytest.approx(75, rel=0.25) and left.size == pytest.approx(right.size, rel=0.1)
    points = right.shape.reshape(21, 3)[:, :2] * right.size + centre(right.box)
    assert (*points.min(axis=0), *points.max(axis=0)) == pytest.approx(right.box, abs=0.01)
    assert math.dist(centre(found.view.face), FACE) < 15


def close_view(studio, shape, background):
    """A large hand that moves, and no face."""
    return [studio.paste(background, (280 + 6 * step, 240), shape=shape, size=200) for step in range(16)]


def test_a_close_hand_at_work_has_an_appearance_that_follows_its_shape_more_than_the_room(studio, detect):
    def seen(shape, background):
        (hand,) = detect(close_view(studio, shape, background))[-1].hands
        assert len(hand.appearance) == APPEARANCE_LENGTH and 0 < hand.appearance.max() < 255
        return hand.appearance.astype(float)

    spread, wall = seen("spread", studio.room), np.full_like(studio.room, (90, 140, 60))
    assert math.dist(spread, seen("spread", wall)) < math.dist(spread, seen("fist", studio.room))


@pytest.mark.parametrize("seed", range(3))
def test_appearance_is_the_layers_mean_over_the_hand_with_channels_summed(seed):
    layer = np.random.default_rng(seed).integers(-128, -60 + 60 * seed, (14, 14, 6 * APPEARANCE_LENGTH), np.int8)
    levels = (layer[2:12, 2:12] + 128.0).mean(axis=(0, 1)).reshape(6, -1).sum(axis=0)
    assert appearance(layer) == pytest.approx(np.minimum(0.75 * levels, 255), abs=0.51)


def test_size_is_the_same_for_a_fist_and_an_open_hand(studio, detect):
    sizes = [
        detect([studio.paste(studio.person, RIGHT, shape=shape)] * 8)[-1].hands[0].size for shape in ("fist", "flat")
    ]
    assert sizes[0] == pytest.approx(sizes[1], rel=0.25)


@pytest.mark.parametrize("rate", [15, 30, 60])
def test_moving_hands_keep_their_tracklets_at_a_cost_that_ignores_the_frame_rate(studio, detect, network_calls, rate):
    places = [(200 + 60 * math.sin(4 * step / rate), 320 - 60 * step / rate) for step in range(rate)]
    found = detect((studio.pair(studio.person, place, LEFT) for place in places), rate=rate)
    followed = [hand_at(each, place) for each, place in zip(found, places, strict=True)][2:]
    assert all(followed) and len({hand.trail for hand in followed}) == 1
    assert 3 <= sum(hand.measured for hand in followed) <= 13
    assert len(network_calls) < 25


def test_a_hand_is_followed_when_frames_are_dropped_irregularly(studio, detect):
    times = np.cumsum(np.random.default_rng(0).integers(1, 5, 20) / 30).tolist()
    places = [(250 + 120 * math.sin(3 * time), 330) for time in times]
    found = detect((studio.paste(studio.person, place) for place in places), times=times)
    assert all(hand_at(each, place) for each, place in zip(found[1:], places[1:], strict=True))


@pytest.mark.parametrize("wait", [12, 13, 14, 15])
@pytest.mark.parametrize("backdrop", ["person", "room"])
def test_a_hand_that_appears_is_reported_within_a_fifth_of_a_second(studio, detect, backdrop, wait):
    empty = getattr(studio, backdrop)
    found = detect([empty] * wait + [studio.paste(empty, RIGHT)] * 6)
    assert not found[wait - 1].hands and hand_at(found[-1], RIGHT)


def test_a_hand_that_vanishes_is_soon_given_up(studio, detect):
    found = detect([studio.paste(studio.person, RIGHT)] * 8 + [studio.person] * 10)
    assert found[7].hands and not found[-1].hands


def test_crossing_hands_are_two_before_and_after_and_never_twins(studio, detect):
    places = [((200 + 8 * step, 330), (440 - 8 * step, 336)) for step in [0] * 4 + list(range(31))]
    found = detect(studio.pair(studio.person, *both) for both in places)
    for each, (right, left) in list(zip(found, places, strict=True))[3:]:
        if abs(right[0] - left[0]) > 110:
            assert hand_at(each, right).right_evidence > 0 > hand_at(each, left).right_evidence
        if len(each.hands) == 2 and all(hand.measured for hand in each.hands):
            assert np.abs(each.hands[0].shape - each.hands[1].shape).max() > 0.2


@pytest.mark.parametrize("label", ["eat", "please", "thanks"])
def test_one_hand_at_the_face_or_chest_gets_no_twin(shared_data, detect, label):
    found = detect(sign(shared_data, label))
    raised = [sum(hand.box[1] < 330 for hand in each.hands) for each in found]
    assert max(raised) == 1 and sum(raised) > 15


@pytest.mark.parametrize("label", ["help", "learn", "student"])
def test_both_hands_are_kept_through_most_of_a_contact_sign(shared_data, detect, label):
    raised = [sum(hand.box[1] < 360 for hand in each.hands) for each in detect(sign(shared_data, label))]
    assert raised.count(2) > np.count_nonzero(raised) / 2 > 10


@pytest.mark.parametrize("place", [FACE, (25, 300)], ids=["before the face", "at the edge"])
def test_a_hand_keeps_its_tracklet_and_side(studio, detect, place):
    path = np.linspace(RIGHT, place, 20).tolist() + [place] * 10
    found = detect(studio.paste(studio.person, at) for at in path)
    assert [(hand.trail, hand.right_evidence > 0) for hand in found[-1].hands] == [(found[3].hands[0].trail, True)]
    assert found[-1].view.face == pytest.approx(found[0].view.face, abs=10)


def test_a_hand_that_is_half_covered_from_the_start_is_found(shared_data, detect):
    assert sum(len(each.hands) == 2 for each in detect(sign(shared_data, "night"))[24:50]) >= 8


SPOILS = {
    "grey": lambda image: cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
    "dim": lambda image: image // 6,
    "dim and grey": lambda image: SPOILS["grey"](image) // 4,
}


@pytest.mark.parametrize("spoil", SPOILS)
def test_grey_and_dim_pictures_work_by_default(studio, detect, spoil):
    found = detect([SPOILS[spoil](studio.pair(studio.person, RIGHT, LEFT))] * 8)[-1]
    assert hand_at(found, RIGHT) and hand_at(found, LEFT) and found.view.face


@pytest.mark.parametrize("left", [250, 398, 435])
@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)])
def test_hands_of_thirty_pixels_are_found_at_any_resolution(studio, detect, size, left):
    room = cv2.resize(studio.room, size)
    places = [((left, 200 + 15 * math.sin(n / 3)), (left + 80, 200 + 15 * math.cos(n / 3))) for n in range(30)]
    found = detect(studio.pair(room, *both, size=30) for both in places)[-1]
    assert all(hand_at(found, place, near=10) for place in places[-1])


@pytest.mark.parametrize("clip", ["no_people", "hand_moves_bottles"])
def test_objects_are_not_hands(shared_data, detect, clip):
    images = islice(read_clip(shared_data / "idle" / clip / "p00_01.mp4"), 150 if clip == "no_people" else 20)
    assert not any(found.hands for found in detect(images, rate=12.5))


def test_a_still_room_costs_no_network_after_the_first_look(studio, detect, network_calls):
    detect([studio.room] * 10)
    first_look = len(network_calls)
    detect([studio.room] * 150)
    assert len(network_calls) == 2 * first_look


def test_no_tracklet_runs_over_a_cut(studio, detect):
    found = detect([studio.paste(studio.person, RIGHT)] * 20 + [studio.paste(studio.room, RIGHT)] * 6)
    after = found[21:] if found[20].repeated else found[20:]
    assert found[19].hands[0].trail not in {hand.trail for each in after for hand in each.hands}
    assert hand_at(found[-1], RIGHT) and after[0].view.face is None
    assert np.array_equal(after[0].view.camera_motion, np.eye(2, 3))


@pytest.mark.parametrize(("rate", "calm", "brisk"), [(15, 15, 15), (30, 15, 30), (60, 12, 30)])
def test_frames_are_passed_over_only_while_the_next_comes_soon_enough(studio, detect, rate, calm, brisk):
    def looks_a_second(place):
        found = detect((studio.paste(studio.person, place(step / rate)) for step in range(2 * rate)), rate=rate)
        assert all(each.hands for each in found[rate:])
        return sum(not each.repeated for each in found[rate:])

    assert looks_a_second(lambda time: RIGHT) == calm
    assert looks_a_second(lambda time: (320 + 80 * math.cos(6 * time), 300 + 80 * math.sin(6 * time))) >= brisk - 1


@pytest.mark.parametrize("shape", ["back", "flat", "spread"])
def test_a_hand_that_comes_out_from_behind_the_other_is_found_at_once(studio, detect, shape):
    path = [(200, 330)] * 4 + [(200 + 15 * step, 330) for step in range(17)]
    behind = (studio.paste(studio.person, place, shape=shape) for place in path)
    found = detect(studio.paste(image, (320, 330), side="left") for image in behind)
    assert all(hand_at(each, place) for each, place in zip(found[-3:], path[-3:], strict=True))


def test_a_new_stream_gives_the_same_answers_as_a_new_stage(shared_data, detect):
    images = sign(shared_data, "want")[:25]
    first, second = ([[(hand.box, hand.trail) for hand in each.hands] for each in detect(images)] for _ in range(2))
    assert first == second and any(first)


@pytest.mark.parametrize(("rotation", "mirrored"), [(0, True), (90, False), (180, False), (270, True)])
def test_a_turned_or_mirrored_camera_gives_upright_shapes_and_its_own_pixels(studio, detect, rotation, mirrored):
    def as_camera_sees(image):
        return np.ascontiguousarray(np.rot90(image[:, ::-1] if mirrored else image, rotation // 90))

    image = studio.paste(studio.person, RIGHT)
    (expected,) = detect([image] * 6)[-1].hands
    marker = np.zeros(image.shape[:2], np.uint8)
    marker[RIGHT[::-1]] = 1
    stage = Segmentation(SegmentationSettings(rotation=rotation, mirrored=mirrored))
    *_, found = (stage.step(frame) for frame in frames([as_camera_sees(image)] * 6))
    hand = hand_at(found, np.argwhere(as_camera_sees(marker))[0][::-1])
    assert hand.right_evidence > 1 and hand.shape == pytest.approx(expected.shape, abs=0.1)
    assert (found.view.upright @ np.subtract(centre(found.view.face), centre(hand.box)) * (1, -1) > 80).all()


def test_a_change_of_size_is_reported_as_a_zoom(studio, detect):
    image = studio.paste(studio.person, RIGHT)
    found = detect([image] * 5 + [cv2.resize(image, (1280, 960))] * 2)
    assert found[5].view.camera_motion == pytest.approx(2 * np.eye(2, 3))
    assert hand_at(found[5], np.multiply(RIGHT, 2), 2 * NEAR)


def test_the_skin_detector_learns_its_colour_from_the_networks_detections(studio, network_calls):
    stage = Segmentation(SegmentationSettings(detector="skin"))
    places = [((200, 330 + 20 * math.sin(step / 3)), (440, 330 + 20 * math.cos(step / 3))) for step in range(90)]
    found = []
    for frame in frames(studio.pair(studio.person, *both) for both in places):
        if frame.moment.sequence == 70:
            network_calls.clear()
        found.append(stage.step(frame))
    assert all(hand_at(found[-1], place).silhouette.size for place in places[-1]) and found[-1].view.face
    assert len(network_calls) <= 2  # only the face's


@pytest.mark.parametrize("size", [(1, 1), (3, 500), (500, 2), (47, 33)])
@pytest.mark.parametrize("detector", ["learned", "threshold"])
def test_tiny_pictures_hold_no_hands(detector, size):
    stage = Segmentation(SegmentationSettings(detector=detector))
    images = [np.full((*size, 3), level, np.uint8) for level in (0, 200, 90, 90)]
    assert not any(stage.step(frame).hands for frame in frames(images))


def test_the_stage_starts_no_thread_and_prints_nothing():
    script = """
import os, numpy as np
from pasted import frames
from bimanual_ros.detection.stage import Segmentation
threads = len(os.listdir("/proc/self/task"))
stage = Segmentation()
for frame in frames(np.random.default_rng(0).integers(0, 255, (3, 1080, 1920, 3), np.uint8)):
    stage.step(frame)
print(len(os.listdir("/proc/self/task")) - threads)
"""
    Segmentation()  # any download, with its message, happens here
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENCV_FOR_THREADS_NUM": "4"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert (done.stdout, done.stderr) == ("0\n", "")


def test_someone_who_walks_in_is_known_as_soon_as_they_stand(studio, detect):
    def at(left):
        image = np.full_like(studio.person, 120)
        image[:, left : left + 200] = studio.person[:, 220:420][:, : 640 - left]
        return image

    views = [each.view for each in detect([at(639)] * 10 + [at(left) for left in range(630, 400, -15)] + [at(405)] * 6)]
    assert views[12].face is None and views[-1].face
