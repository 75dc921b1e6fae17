"""When a followed hand is measured again, and what carries it meanwhile."""

import cv2
import numpy as np
import pytest
from stand_ins import SIZE, STILL, WALL, advance, changed, measured, palm, picture, script_flow, tracklet

from bimanual_ros.detection.camera_motion import NO_MOTION, Motion
from bimanual_ros.detection.landmarks.blur import colour_of, moving_patch
from bimanual_ros.detection.landmarks.flow import Patch
from bimanual_ros.detection.landmarks.measurement import paint_over, pointing, window_around

SKIN = (110, 140, 200)


@pytest.mark.parametrize(
    ("seconds", "flow", "due"),
    [
        pytest.param(0.4, {}, False, id="still"),
        pytest.param(0.7, {}, True, id="still for long"),
        pytest.param(0.3, {"speed": 2}, True, id="travelled"),
        pytest.param(0.1, {"scatter": 0.12}, True, id="fingers moved"),
        pytest.param(0.57, {"scatter": 0.006}, False, id="flow's own noise"),
        pytest.param(0.03, {"scatter": 0.12}, False, id="just measured"),
        pytest.param(0.03, {"scatter": 0.4}, True, id="just measured, but wholly changed"),
        pytest.param(0.1, {"mismatch": 0.8}, True, id="flow lost it"),
    ],
)
def test_landmarks_are_measured_again_once_they_are_stale(seconds, flow, due):
    assert advance(tracklet(), seconds, **flow).is_due() == due


def test_an_idle_hand_is_measured_less_often():
    hand = tracklet()
    hand.idle = True
    assert [advance(hand, 1.0).is_due() for _ in range(2)] == [False, True]


def test_a_measurement_that_contradicts_the_flow_is_soon_repeated():
    hand = tracklet()
    hand.update(measured(x=320))
    assert advance(hand, 0.1).is_due()


@pytest.mark.parametrize(("before", "after", "due"), [(2, 0.2, True), (2, 1.5, False), (0.6, 0.1, False)])
def test_a_hand_that_was_measured_while_blurred_is_measured_again_as_it_stops(before, after, due):
    hand = advance(tracklet(), 0.1, speed=before)
    hand.update(measured(*hand.centre))
    assert advance(hand, 0.1, speed=after).is_due() == due


@pytest.mark.parametrize(("speed", "seconds", "due"), [(1, 0.1, True), (4, 0.1, False), (4, 0.2, True)])
def test_the_network_waits_longer_for_a_missed_hand_that_is_fast(speed, seconds, due):
    hand = tracklet()
    hand.miss()
    assert advance(hand, seconds, speed=speed).is_due() == due


def test_one_odd_measurement_hardly_changes_size_and_side():
    hand = tracklet(right=3)
    for _ in range(10):
        hand.update(measured(right=3))
    advance(hand, 0.1).update(measured(right=-3, size=1.5 * SIZE))
    assert hand.right_evidence > 2 and hand.size < 1.1 * SIZE


def test_only_a_high_score_with_nothing_painted_over_is_sure():
    assert [hand.sure for hand in (tracklet(), tracklet(score=0.7), tracklet(masked=True))] == [True, False, False]


def test_the_window_does_not_shrink_with_a_foreshortened_hand_and_widens_for_a_missed_one():
    hand = tracklet()
    hand.update(measured(size=SIZE / 4))
    seen = hand.window().side
    hand.miss()
    assert hand.size < seen < hand.window().side
    assert hand.detection().missed and 0.1 < hand.detection().score < 0.5


def test_only_a_hand_that_travels_counts_as_having_moved():
    assert [advance(tracklet(), 0.1, speed=speed).moved for speed in (0.1, 1)] == [0, 0.1]


def test_a_hand_points_from_its_wrist_to_its_knuckles():
    points = measured().points
    points[[5, 9, 13]] = points[0] + [(20, -40), (30, -30), (40, -20)]
    assert pointing(points) == pytest.approx(np.pi / 4)


def test_a_window_holds_the_fingertips_with_room_to_spare():
    points = measured().points
    window = window_around(points)
    assert np.abs(points - (window.x, window.y)).max() < 0.47 * window.side
    assert window.y < (points[0, 1] + points[10, 1]) / 2 - 5


def test_a_palm_elsewhere_or_at_another_angle_is_not_that_of_a_doubtful_hand():
    palms = palm(310), palm(330), palm(310, angle=0.6)
    assert [tracklet(score=0.7).explains(each) for each in palms] == [True, False, False]


def test_a_velocity_is_not_extrapolated_through_a_stall():
    hand, guesses = advance(tracklet(), 0.1, speed=2), []
    follow = hand._patch.follow
    hand._patch.follow = lambda *given: guesses.append(given[2]) or follow()
    hand.propagate(picture(0.9), STILL, alone=False)
    assert 0 < guesses[0][0] < SIZE / 2


def spots(*colours):
    image = WALL.copy()
    for x, colour in colours:
        cv2.circle(image, (x, 240), 24, colour, cv2.FILLED)
    return image


def test_a_blurred_hand_is_followed_by_its_colour():
    hand = tracklet()
    hand.remember(picture(0, spots((300, SKIN))))
    script_flow(hand, 0.03, mismatch=0.9)
    hand.propagate(picture(0.03, spots((340, SKIN))), Motion(NO_MOTION, changed(200, 200, 400, 280), False), alone=True)
    assert hand.centre == pytest.approx((330, 240), abs=8)


@pytest.mark.parametrize("other", [(10, 40, 100), (158, 158, 158)], ids=["darker", "less red"])
def test_a_moving_patch_of_another_colour_or_a_speck_is_not_the_hand(other):
    colour = colour_of(measured(size=20).points, picture(0, spots((300, SKIN))))
    assert moving_patch(colour, (300, 240), SIZE, picture(0, spots((300, other))), changed(288, 228, 312, 252)) is None
    assert moving_patch(colour, (300, 240), SIZE, picture(0, spots((300, SKIN))), changed(300, 240, 304, 244)) is None


def test_of_two_patches_of_its_colour_the_nearer_is_the_hand():
    scene = picture(0, spots((300, SKIN), (355, SKIN)))
    colour = colour_of(measured(size=20).points, scene)
    x, _ = moving_patch(colour, (300, 240), SIZE, scene, changed(276, 216, 380, 264))
    assert x < 316


def test_flow_measures_a_shift_and_takes_noise_for_stillness():
    rng, points = np.random.default_rng(0), measured().points
    texture = cv2.resize(rng.integers(0, 255, (48, 64, 3), np.uint8), (640, 480), interpolation=cv2.INTER_CUBIC)

    def flow(before, after):
        return Patch(picture(0, before), (300, 240), SIZE).follow(picture(0.03, after), points, (0, 0))

    assert flow(texture, np.roll(texture, 9, axis=1)).shift == pytest.approx((9, 0), abs=1)
    assert flow(texture, cv2.add(texture, (1, 1, 1, 0))).mismatch == flow(WALL, WALL).mismatch == 0
    patch = Patch(picture(0, texture), (300, 240), SIZE)
    assert patch.holds((303, 240), SIZE) and not patch.holds((330, 240), SIZE)


def test_painting_over_covers_the_fingers_beyond_their_landmarks():
    image, points = WALL.copy(), measured().points
    x, y = np.rint(points[8] - (0, 2)).astype(int)
    image[y, x] = 255, 255, 255
    paint_over(image, points)
    assert np.array_equal(image[y, x], image[240, 300])


@pytest.mark.parametrize(("degrees", "growth"), [(8, 1.0), (-8, 1.0), (0, 1.1)])
def test_between_readings_the_landmarks_turn_and_grow_with_the_hand(degrees, growth):
    noise = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
    before, hand = cv2.resize(noise, (640, 480), interpolation=cv2.INTER_CUBIC), tracklet()
    motion = cv2.getRotationMatrix2D(hand.centre, -degrees, growth)
    unmoved, expected = hand.points, cv2.transform(hand.points[None], motion)[0]
    hand.remember(picture(0, before))
    hand.propagate(picture(0.03, cv2.warpAffine(before, motion, (640, 480))), STILL, alone=False)
    assert np.abs(hand.points - expected).mean() < 0.35 * np.abs(unmoved - expected).mean()
    assert np.degrees(hand.angle) == pytest.approx(degrees, abs=2)


def test_an_idle_hand_that_flow_has_lost_is_looked_for_at_once():
    hand = tracklet()
    hand.idle = True
    assert advance(hand, 0.1, mismatch=0.8).is_due()


def test_an_idle_hand_that_goes_nowhere_waits_however_its_fingers_move():
    hands = tracklet(), tracklet()
    for hand in hands:
        hand.idle = True
    assert [
        advance(hand, 0.3, speed=speed, scatter=0.4).is_due() for hand, speed in zip(hands, (0.5, 2), strict=True)
    ] == [False, True]
