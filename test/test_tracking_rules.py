"""The tracker's rules one at a time: association, coasting, and the belief in ids and sides."""

from dataclasses import replace

import pytest
from test_tracker import LEFT, RIGHT, SIZE, VIEW, at, hand, states, track

from bimanual_ros.geometry import centre
from bimanual_ros.records.detections import HandDetections
from bimanual_ros.records.frames import Moment
from bimanual_ros.tracking.association import associate, without_twin
from bimanual_ros.tracking.hand import FollowedHand
from bimanual_ros.tracking.identity import Identity
from bimanual_ros.tracking.sides import first_is_right
from bimanual_ros.tracking.tracker import Tracker


def followed(x, evidence=0.0, trail=0):
    return FollowedHand(hand(x, evidence, trail), 0.0)


def doubt(hands, detections, time):
    return associate(hands, detections, time)[1]


def test_place_says_less_the_longer_hands_were_unseen_but_never_nothing():
    hands, detections = (followed(280), followed(340)), (hand(283), hand(343))
    assert doubt(hands, detections, 0) < 0.001 < 0.1 < doubt(hands, detections, 0.25)
    assert doubt((followed(200), followed(440)), (hand(200), hand(440)), 60) < 0.1
    assert associate((followed(280), None), (hand(290),), 0)[0][0]


def test_a_tracklet_outweighs_nearness_and_without_one_doubt_remains():
    hands = followed(300, trail=1), followed(320, trail=2)
    (first, _), _ = associate(hands, (hand(300, trail=2), hand(320, trail=1)), 0.03)
    assert first.trail == 1
    assert doubt((followed(200, trail=1), followed(440, trail=2)), (hand(200, trail=3), hand(440, trail=4)), 0) > 0.1


def test_a_detection_far_from_a_visible_hand_is_probably_the_other_but_may_be_a_jump():
    (first, second), chance = associate((followed(100), None), (hand(500),), 0.03)
    assert second and not first and 0.1 < chance < 0.4


def test_faint_opinions_of_left_and_right_do_not_make_two_hands_of_one():
    assert len(without_twin([hand(300, 1.0), hand(310, -1.0)])) == 1


@pytest.mark.parametrize(("x", "time", "reached"), [(320, 0.001, True), (360, 0.03, True), (500, 0.03, False)])
def test_a_filter_goes_on_only_to_where_a_hand_can_have_moved(x, time, reached):
    assert followed(300).reaches(hand(x), time) == reached


def test_one_odd_size_is_smoothed():
    one = followed(300)
    one.see(replace(hand(300), size=2 * SIZE), 0.03)
    assert SIZE < one.size < 1.2 * SIZE


def moving(x):
    one = followed(x)
    one.rectangle.glide((600, 0))
    return one


def test_an_unseen_hand_slows_down_and_then_stops():
    one = moving(300)
    one.hide(0.1, 0.1)
    assert 0 < one.rectangle.centre_velocity[0] < 300
    one.hide(0.01, 0.4)
    assert one.rectangle.centre_velocity[0] == 0


def test_a_covered_hand_stays_behind_the_one_in_front():
    one = followed(360)
    one.stay_behind(followed(300), 1)
    assert 305 < centre(one.box)[0] < 320


def test_jitter_of_the_landmarks_is_damped():
    last = track([[hand(300 + 2 * (-1) ** n, RIGHT, 1)] for n in range(30)])[-1]
    assert abs(last.hands[0].velocity[0]) < 0.7


def test_no_movement_is_extrapolated_through_a_stall():
    tracker = Tracker()
    for n in range(20):
        tracker.step(HandDetections(Moment(1, n, n / 30), VIEW, (hand(100 + 4 * n, RIGHT, 1),)))
    (after,) = tracker.step(HandDetections(Moment(1, 20, 1.5), VIEW, (), repeated=True)).hands
    assert 176 < centre(after.box)[0] < 220


@pytest.mark.parametrize(("gap", "alarm"), [(6, True), (30, False)])
def test_the_alarm_sounds_for_hands_that_nearly_touch(gap, alarm):
    assert track([[hand(300, RIGHT, 1), hand(350 + gap, LEFT, 2)]] * 3)[-1].occlusion_alarm == alarm


def test_a_hand_that_vanishes_right_beside_the_other_is_occluded():
    right, left = hand(300, RIGHT, 1), hand(356, LEFT, 2)
    assert states(track([[right, left]] * 3 + [[right]])[-1])["left"] == "occluded"


def test_a_side_that_changes_while_hands_touch_means_that_the_detector_slipped():
    before, after = [hand(310, 4, 1), hand(330, -4, 2)], [hand(310, -4, 1), hand(330, 4, 2)]
    seen = track([before] * 20 + [after] * 20)
    assert at(seen[0], 310) == at(seen[-1], 330)


def test_ids_stand_once_doubt_has_passed_and_a_sure_side_can_still_be_corrected():
    identity = Identity()
    for _ in range(50):
        identity.weigh_sides(3, 0.1)
    identity.exchange(0.3)
    identity.wait(10)
    for _ in range(4):
        identity.weigh_sides(-3, 0.1)
    identity.decide()
    assert (identity.ids, identity.sides) == ((1, 2), ("left", "right"))


def test_a_toss_up_changes_no_side():
    identity = Identity()
    identity.weigh_sides(-0.05, 0.03)
    identity.decide()
    assert identity.sides == ("right", "left")


def test_the_networks_opinion_of_a_side_counts_within_limits_and_more_when_new():
    def evidence(opinion, measured=True, afresh=True):
        one = FollowedHand(replace(hand(320, opinion), measured=measured), 0)
        return first_is_right([one, None], VIEW, 0.03, afresh)

    assert evidence(0.8) == 0 and evidence(2) < evidence(4.5) == evidence(9)
    assert 0.1 < evidence(3, measured=False, afresh=False) < evidence(3, afresh=False) - 0.1


def test_place_tells_the_side_best_beside_a_face_and_least_in_the_bare_picture():
    one, other, with_face = followed(100), followed(540), replace(VIEW, face=(290, 50, 350, 110))
    by_face, by_other, by_picture = (
        first_is_right(hands, view, 0.03, afresh=True)
        for hands, view in (([one, None], with_face), ([one, other], VIEW), ([one, None], VIEW))
    )
    assert by_face > by_other > by_picture > 0.1
    assert 0.01 < first_is_right([one, None], with_face, 0.03, afresh=False) < by_face / 10


@pytest.mark.parametrize("order", [1, -1])
def test_hands_that_pause_on_one_spot_have_gone_back_where_the_detector_is_unsure_of_sides(order):
    gaps = [*range(100, 0, -10), *[0] * 8, *range(10, 110, 10)]
    seen = track(
        [[hand(320 - gap, 0.5), hand(320 + gap, -0.5)][:: order if n > 15 else 1] for n, gap in enumerate(gaps)]
    )
    assert at(seen[-1], 220)[0] == at(seen[0], 220)[0]


@pytest.mark.parametrize(
    ("evidence", "start", "state"), [(0.0, 280, "occluded"), (-1.0, 300, "hidden"), (-4.0, 300, "occluded")]
)
def test_a_hand_is_behind_another_only_if_they_were_seen_apart_or_are_of_two_sides(evidence, start, state):
    front = hand(345, 4.0, 2)
    seen = track([[hand(start, evidence, 1), front]] * 3 + [[hand(300, evidence, 1), front]] * 2 + [[front]] * 5)
    assert sorted(each.state for each in seen[-1].hands) == [state, "visible"]
