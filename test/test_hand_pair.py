"""How the learned detector keeps two hands apart, and when it gives one up."""

import itertools

import pytest
from stand_ins import STILL, advance, measured, networks, palm, script_flow, tracklet

from bimanual_ros.detection.landmarks.pair import HandPair


def pair_of(*tracklets):
    pair = HandPair(itertools.count(10))
    pair.tracklets = list(tracklets)
    return pair


def missed(hand):
    hand.miss()
    return hand


def follow(pair, time, speed=0.0, **answers):
    for hand in pair.tracklets:
        script_flow(hand, time - hand.time, speed=speed)
    pair.follow(networks(time, **answers), STILL)
    return pair


def lifetime(pair, speed=0.0, **answers):
    """Seconds until a hand is dropped, up to 3."""
    count = len(pair.tracklets)
    return next((n / 20 for n in range(1, 60) if len(follow(pair, n / 20, speed, **answers).tracklets) < count), 3)


@pytest.mark.parametrize(("score", "speed", "seen"), [(0.6, 0, True), (0.4, 0, False), (0.4, 1, True), (0.2, 1, False)])
def test_a_moving_hand_is_kept_at_a_lower_score_than_a_still_one(score, speed, seen):
    hand = tracklet()
    follow(pair_of(hand), 0.7, speed, hand=measured(score=score))
    assert hand.missed != seen


def test_a_missed_hand_is_kept_longer_at_contact_or_at_speed_but_not_for_ever():
    alone = lifetime(pair_of(missed(tracklet())))
    touching = lifetime(pair_of(missed(tracklet()), tracklet(340)))
    fast = lifetime(pair_of(missed(tracklet(50))), speed=3.5)
    assert 0.1 < alone < touching < fast < 1.2


def test_a_still_pattern_with_a_middling_score_is_given_up():
    assert 1 < lifetime(pair_of(tracklet(score=0.6, right=3)), hand=measured(score=0.6, right=3)) < 2
    assert lifetime(pair_of(tracklet()), hand=measured()) == 3


@pytest.mark.parametrize(("x", "kept"), [(345, True), (375, False), (311, False)], ids=["near", "jumped", "twin"])
def test_a_hand_that_the_network_leaves_for_the_other_is_measured_with_that_painted_over(x, kept):
    front, back = tracklet(300), tracklet(x=330 if x == 311 else 340, score=0.6)
    follow(pair_of(front, back), 0.4, hand=measured(300), masked=measured(x))
    assert (back.masked, back.missed) == (kept, not kept)


@pytest.mark.parametrize(
    ("other", "count"),
    [
        pytest.param({"y": 310}, 1, id="a forearm"),
        pytest.param({"y": 310, "right": -4}, 2, id="a hand that holds the wrist"),
        pytest.param({"y": 310, "angle": 1.5}, 2, id="a hand across the wrist"),
        pytest.param({"x": 350, "y": 280}, 2, id="a hand beside it"),
        pytest.param({"y": 390}, 2, id="beyond the elbow"),
    ],
)
def test_a_forearm_is_no_second_hand(other, count):
    assert len(follow(pair_of(tracklet(right=4), tracklet(**other)), 0.05).tracklets) == count


@pytest.mark.parametrize(
    ("looks", "speed", "beside", "kept"),
    [
        pytest.param({"score": 0.7}, 0, False, False, id="doubtful, still and of no side"),
        pytest.param({"score": 0.7, "right": 3}, 0, False, True, id="of a clear side"),
        pytest.param({"score": 0.7}, 0.5, False, True, id="moving"),
        pytest.param({}, 0, False, True, id="sure"),
        pytest.param({}, 0, True, False, id="sure, but beside a clear hand"),
    ],
)
def test_what_a_blurred_hand_has_left_behind_is_soon_given_up(looks, speed, beside, kept):
    hand = tracklet(**looks)
    pair = follow(pair_of(hand, *[tracklet(100, right=4)] * beside), 0.2, speed, hand=measured(**looks))
    assert (hand in pair.tracklets) == kept


def test_palms_pressed_together_are_two_hands_since_their_wrists_are_apart():
    assert not pair_of(tracklet(angle=0.28)).renew(measured(302, angle=-0.28))
    assert pair_of(tracklet()).renew(measured(305))


def test_one_hand_read_upside_down_is_not_a_second_unless_of_the_other_side():
    assert pair_of(tracklet(right=1)).renew(measured(305, angle=3.1, right=-1))
    assert not pair_of(tracklet(right=3)).renew(measured(305, angle=3.1, right=-3))


def test_a_search_renews_or_steers_only_a_missed_hand_nearby():
    assert [pair_of(missed(tracklet())).renew(measured(x)) for x in (350, 400)] == [True, False]
    pair = pair_of(missed(tracklet()))
    pair.steer(palm(350))
    assert pair.tracklets[0].centre == pytest.approx((350, 240), abs=1)


def test_a_missed_hand_is_not_renewed_by_the_other_one():
    assert [pair_of(missed(tracklet(right=-3))).renew(measured(350, right=side)) for side in (-3, 3)] == [True, False]


def test_behind_a_tracklet_that_slipped_to_the_other_hand_the_first_is_found():
    front = advance(tracklet(right=-4), 0.1)
    front.update(measured(right=4))
    pair = pair_of(front)
    pair.find_behind(front, [palm(325)], networks(masked=measured(325, right=-4)))
    assert front.right_evidence < 0 and len(pair.tracklets) == 2


def test_of_two_tracklets_on_one_spot_one_yields_to_a_clear_hand_elsewhere():
    right, left = tracklet(300, right=1), tracklet(315, right=-1)
    pair = pair_of(right, left)
    assert not pair.complete and pair_of(tracklet(300), tracklet(340)).complete
    assert pair.beside(measured(400, right=-4)) == [right]
    assert pair.beside(measured(335, right=-4)) == [right, left]


@pytest.mark.parametrize(
    ("behind", "hand", "count"),
    [
        pytest.param(palm(325), measured(325, right=-4), 2, id="a hand"),
        pytest.param(palm(303), measured(325, right=-4), 1, id="the front hand's palm"),
        pytest.param(palm(325, score=0.35), measured(325, right=-4), 1, id="a weak palm"),
        pytest.param(palm(325), measured(325, right=-4, score=0.65), 1, id="weak landmarks"),
        pytest.param(palm(325), measured(325, right=-1), 1, id="a forearm"),
    ],
)
def test_a_half_covered_hand_needs_good_evidence(behind, hand, count):
    pair = pair_of(tracklet(right=4))
    pair.find_behind(pair.tracklets[0], [behind], networks(masked=hand))
    assert len(pair.tracklets) == count


@pytest.mark.parametrize("expected", [False, True])
def test_a_hand_that_was_glimpsed_on_its_way_needs_less_behind_the_other(expected):
    pair = pair_of(tracklet(right=4))
    pair.find_behind(pair.tracklets[0], [palm(325, score=0.35)], networks(masked=measured(325, right=-1)), expected)
    assert len(pair.tracklets) == 1 + expected


def test_a_painted_over_reading_may_jump_if_it_is_surely_the_other_hand():
    front, back = tracklet(300, right=4), tracklet(340, score=0.6)
    follow(pair_of(front, back), 0.4, hand=measured(300, right=4), masked=measured(375, right=-4))
    assert back.masked and not back.missed


def test_frames_are_skipped_only_while_hands_are_slow_and_slower_still_around_contact():
    assert follow(pair_of(tracklet()), 0.1, speed=2).is_calm(0.1)
    sudden_halt = follow(follow(pair_of(tracklet()), 0.03, speed=5), 0.06)
    assert not sudden_halt.is_calm(0.06) and sudden_halt.is_calm(0.2)
    touching = follow(pair_of(tracklet(), tracklet(340)), 0.1, speed=2)
    assert not touching.is_calm(0.4) and touching.is_calm(0.8)


def test_contact_is_remembered_for_a_while():
    hand = tracklet()
    pair = follow(pair_of(hand, tracklet(340)), 0.1)
    pair.tracklets = [hand]
    assert pair.may_cover(0.8) and not pair.may_cover(1.3)


def test_two_hands_are_accounted_for_through_a_moment_of_blur_but_no_longer():
    blurred = {"x": 200, "score": 0.6, "right": 3}
    pair = pair_of(tracklet(**blurred), tracklet(400))
    assert follow(pair, 0.2, hand=measured(**blurred)).accounted_for and not pair.complete
    assert not follow(pair, 0.45, hand=measured(**blurred)).accounted_for and len(pair.tracklets) == 2


@pytest.mark.parametrize("idle", [False, True])
def test_every_raised_hand_is_read_by_the_full_network(idle):
    hand, scripted, asked = tracklet(), networks(5.0), []
    scripted.hand = lambda window, full_network: asked.append(full_network) or measured()
    hand.idle = idle
    script_flow(hand, 5.0)
    pair_of(hand).follow(scripted, STILL)
    assert asked == [not idle]
