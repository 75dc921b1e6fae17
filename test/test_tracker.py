"""The tracker on written-out detections, as the learned detector gives them."""

from dataclasses import replace

import numpy as np
import pytest

from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.geometry import centre
from bimanual_ros.records.detections import HandDetection, HandDetections, View
from bimanual_ros.records.frames import Moment
from bimanual_ros.tracking.tracker import Tracker

SIZE = 60.0
RIGHT, LEFT = 2.5, -2.5
VIEW = View("learned", 640, 480, np.eye(2), np.eye(2, 3), None, LANDMARKS)


def hand(x, evidence=0.0, trail=0, y=240.0):
    box = (x - 25, y - 30, x + 25, y + 30)
    return HandDetection(box, SIZE, 0.9, evidence, True, trail, np.zeros(63), np.empty(0, np.uint8))


def track(frames, view=VIEW, rate=30):
    tracker = Tracker()
    return [tracker.step(HandDetections(Moment(1, n, n / rate), view, tuple(hands))) for n, hands in enumerate(frames)]


def at(tracks, x):
    found = min(tracks.hands, key=lambda each: abs(centre(each.box)[0] - x))
    return found.id, found.side


def states(tracks):
    return {each.side: each.state for each in tracks.hands}


def test_the_order_of_the_detections_does_not_matter():
    pair = [hand(200), hand(440)]
    for tracks in track([pair, pair[::-1]] * 10):
        assert (at(tracks, 200), at(tracks, 440)) == ((1, "right"), (2, "left"))


@pytest.mark.parametrize(("evidence", "side"), [(RIGHT, "right"), (LEFT, "left")])
@pytest.mark.parametrize("x", [15, 320, 625])
def test_a_single_hand_has_its_side_from_the_first_frame_anywhere_in_the_picture(evidence, side, x):
    assert {at(tracks, x) for tracks in track([[hand(x, evidence, 1)]] * 20)} == {(1, side)}


def test_a_hand_keeps_side_and_id_before_the_face_where_the_network_is_briefly_wrong():
    frames = [[hand(200 + 4 * n, LEFT if 30 <= n < 33 else RIGHT, 1)] for n in range(45)]
    assert {at(tracks, 0) for tracks in track(frames, replace(VIEW, face=(290, 200, 350, 280)))} == {(1, "right")}


def test_a_wrong_side_is_corrected_and_the_id_stays():
    seen = track([[hand(320, LEFT, 1)]] * 3 + [[hand(320, RIGHT, 1)]] * 12)
    assert (at(seen[0], 320), at(seen[-1], 320)) == ((1, "left"), (1, "right"))


def test_sides_and_velocities_are_those_of_the_upright_unmirrored_picture():
    mirrored = replace(VIEW, upright=np.diag([-1.0, 1.0]))
    last = track([[hand(100 + 2 * n), hand(440)] for n in range(30)], mirrored)[-1]
    assert at(last, 440)[1] == "right"
    assert last.hands[0].velocity == pytest.approx((-1, 0), abs=0.02)


@pytest.mark.parametrize("rate", [10, 30, 60])
def test_velocity_is_in_hand_sizes_a_second_at_any_frame_rate(rate):
    last = track([[hand(100 + 3 * SIZE * n / rate, RIGHT, 1)] for n in range(rate)], rate=rate)[-1]
    assert last.hands[0].velocity == pytest.approx((3, 0), abs=0.05)


def test_still_hands_have_no_velocity_while_the_robot_turns():
    turning = replace(VIEW, camera_motion=np.array([[1.0, 0, 9], [0, 1, 0]]))
    for tracks in track([[hand(50 + 9 * n), hand(250 + 9 * n)] for n in range(30)], turning):
        assert np.abs([each.velocity for each in tracks.hands]).max() < 1e-6


def test_a_change_of_resolution_changes_no_velocity():
    tracker = Tracker()
    for n in range(31):
        found, view = hand(100 + 4 * n, RIGHT, 1), VIEW
        if n == 30:
            found = replace(found, box=tuple(3 * side for side in found.box), size=3 * SIZE)
            view = replace(VIEW, camera_motion=3 * np.eye(2, 3))
        tracks = tracker.step(HandDetections(Moment(1, n, n / 30), view, (found,)))
    assert (*tracks.hands[0].velocity, tracks.hands[0].size) == pytest.approx((2, 0, 3 * SIZE), abs=0.05)


def test_a_hand_that_leaves_is_hidden_then_gone_and_comes_back_as_itself():
    right, left = hand(200, RIGHT, 1), hand(440, LEFT, 2)
    seen = track([[right, left]] * 10 + [[left]] * 90 + [[left, hand(560, RIGHT, 3)]] * 5)
    assert states(seen[12]) == {"right": "hidden", "left": "visible"}
    assert not seen[12].occlusion_alarm
    assert seen[12].occlusion is None
    assert states(seen[60]) == {"left": "visible"}
    assert at(seen[100], 560) == at(seen[0], 200)


def test_hands_that_both_leave_come_back_with_their_ids_even_in_each_others_place():
    before = [hand(200, RIGHT, 1), hand(440, LEFT, 2)]
    seen = track([before] * 10 + [[]] * 60 + [[hand(420, RIGHT, 3), hand(220, LEFT, 4)]] * 6)
    assert (at(seen[-1], 420), at(seen[-1], 220)) == (at(seen[0], 200), at(seen[0], 440))


def test_after_a_cut_to_another_person_the_side_is_right_at_once():
    seen = track([[hand(200, RIGHT, 1)]] * 60 + [[hand(330, LEFT, 2, y=100)]] * 3)
    (found,) = (each for each in seen[60].hands if each.state == "visible")
    assert (found.side, found.velocity) == ("left", (0, 0))


def meeting(then_pass, slips=False):
    """The hands come together and pause. The right one covers the left, and the detector may slip off it."""
    gaps = [*np.linspace(120, 0, 20), *[0] * 12, *np.linspace(0, -120 if then_pass else 120, 20)]
    for n, gap in enumerate(gaps):
        trails = (1, 2) if n < 25 else (3, 1) if slips else (1, 3)
        right, left = hand(320 - gap, RIGHT, trails[0]), hand(320 + gap, LEFT, trails[1])
        yield [right, left] if abs(gap) > 15 else [left if slips and n >= 25 else right]


@pytest.mark.parametrize("slips", [False, True])
@pytest.mark.parametrize("then_pass", [False, True])
def test_hands_keep_their_ids_when_they_pause_and_then_pass_or_return(then_pass, slips):
    seen = track(meeting(then_pass, slips))
    assert at(seen[-1], 440 if then_pass else 200) == at(seen[0], 200) == (1, "right")
    assert all({each.id for each in tracks.hands} == {1, 2} for tracks in seen)


def test_the_alarm_comes_before_the_occlusion_and_the_covered_hand_keeps_a_box():
    seen = track(meeting(then_pass=False))
    alarm = next(n for n, tracks in enumerate(seen) if tracks.occlusion_alarm)
    assert 10 < alarm < next(n for n, tracks in enumerate(seen) if tracks.occlusion)
    assert states(seen[28]) == {"right": "visible", "left": "occluded"}
    assert centre(seen[28].hands[1].box) == pytest.approx((320, 240), abs=0.4 * SIZE)
    assert seen[28].hands[1].missed and seen[28].hands[1].score == 0
    assert not seen[-1].occlusion_alarm


def test_a_box_that_flow_carries_off_a_covered_hand_is_not_believed():
    front = hand(320, RIGHT, 1)
    straying = ([front, replace(hand(335 + 6 * n, 0, 2), missed=True)] for n in range(12))
    last = track([*list(meeting(then_pass=False))[:17], *straying])[-1]
    assert states(last) == {"right": "visible", "left": "occluded"}
    assert centre(last.hands[1].box) == pytest.approx((320, 240), abs=0.3 * SIZE)


@pytest.mark.parametrize(("evidence", "count"), [(RIGHT, 1), (0.0, 1), (LEFT, 2)])
def test_a_hand_detected_twice_gets_no_twin_but_a_left_hand_on_a_right_one_counts(evidence, count):
    first, second = hand(300, RIGHT, 1), hand(310, evidence, 2)
    seen = track([[first]] * 5 + [[first, second]] * 5 + [[first]] * 5)
    assert {len(tracks.hands) for tracks in seen[5:]} == {count}


def test_a_covered_hand_that_never_shows_again_is_given_up():
    seen = track([*list(meeting(then_pass=False))[:20], *[[hand(320, RIGHT, 1)]] * 90])
    assert states(seen[-1]) == {"right": "visible"}
    assert seen[-1].occlusion is None


def test_a_new_stream_starts_afresh():
    tracker = Tracker()
    tracker.step(HandDetections(Moment(1, 0, 5.0), VIEW, (hand(200), hand(440))))
    assert tracker.step(HandDetections(Moment(2, 0, 0.0), VIEW, ())).hands == ()


@pytest.mark.parametrize("blobs", [False, True])
def test_any_detections_give_finite_boxes_and_distinct_ids_and_sides(blobs):
    rng, tracker, time = np.random.default_rng(0), Tracker(), 0.0
    for n in range(1500):
        time += rng.choice([0, 0.001, 0.03, 0.1, 4], p=[0.05, 0.05, 0.7, 0.18, 0.02])
        hands = [hand(rng.normal(320, 50), rng.normal(0, 20), rng.integers(3)) for _ in range(rng.integers(3))]
        if blobs:
            hands = [replace(each, silhouette=rng.integers(256, size=1024, dtype=np.uint8)) for each in hands]
        found = tracker.step(HandDetections(Moment(1, n, time), VIEW, tuple(hands))).hands
        assert len({each.id for each in found}) == len({each.side for each in found}) == len(found) >= bool(hands)
        for each in found:
            assert np.abs([*each.box, *each.velocity]).max() < 1e4
            assert each.box[:2] <= each.box[2:]


@pytest.mark.parametrize("turns", range(4))
def test_hands_move_on_through_a_frame_that_was_not_looked_at(turns):
    view, tracker = replace(VIEW, upright=np.linalg.matrix_power([[0.0, -1.0], [1.0, 0.0]], turns)), Tracker()
    for n in range(20):
        found = hand(100 + 8 * (n - n % 2), RIGHT, 1)
        (seen,) = tracker.step(HandDetections(Moment(1, n, n / 30), view, (found,), repeated=bool(n % 2))).hands
    assert centre(seen.box) == pytest.approx((100 + 8 * 19, 240), abs=0.5)
    assert np.hypot(*seen.velocity) == pytest.approx(8 * 30 / SIZE, rel=0.05)
