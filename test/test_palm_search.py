"""When and where the palm network is run."""

import itertools

import cv2
import numpy as np
import pytest
from stand_ins import SIZE, UNCHANGED, WALL, advance, changed, picture, tracklet

from bimanual_ros.detection.landmarks.changes import Changes
from bimanual_ros.detection.landmarks.faces import Face
from bimanual_ros.detection.landmarks.operator_rule import Operator
from bimanual_ros.detection.landmarks.pair import HandPair
from bimanual_ros.detection.landmarks.search import Search

FACE = Face(320, 80, SIZE, 0, 0)
ASIDE = changed(440, 280, 500, 340)


class Planner:
    """At 60 frames a second. The survey of the new scene is over at time 0."""

    def __init__(self, *tracklets, face=FACE):
        self.pair, operator = HandPair(itertools.count()), Operator((0, 0, 1, 1))
        operator.face, self.frame = face, -60
        self.search = Search(self.pair, operator)
        self.survey = self.run(1)
        self.pair.tracklets = list(tracklets)

    def run(self, seconds, change=UNCHANGED):
        first, self.frame = self.frame, self.frame + round(60 * seconds)
        plans = ((n / 60, self.search.plan(picture(n / 60), change)) for n in range(first, self.frame))
        return {time: plan for time, plan in plans if plan}


def holds(window, x, y):
    return max(abs(x - window.x), abs(y - window.y)) < window.side / 2


def test_a_new_scene_is_surveyed_once_from_the_body_or_else_by_overlapping_quarters():
    planner = Planner()
    body = next(iter(planner.survey.values())).window
    assert holds(body, 150, 440) and not holds(body, 20, 400) and not planner.run(2)
    assert min(np.diff(list(planner.survey))) > 0.03
    _, *quarters = (plan.window for plan in Planner(face=None).survey.values())
    assert len(quarters) == 4 and all(holds(each, 320, 240) and each.side < 400 for each in quarters)


def rising(planner, x, speed=4):
    """Half a second of a hand's change, which moves up by `speed` hand sizes a second."""
    tops = range(400, 400 - 30 * speed, -speed)
    return {time: plan for top in tops for time, plan in planner.run(1 / 60, changed(x, top, x + 60, top + 60)).items()}


@pytest.mark.parametrize(("speed", "searches"), [(4, 4), (8, 7)])
def test_a_rising_hand_is_searched_within_a_fifth_of_a_second_and_then_the_more_often_the_faster_it_is(speed, searches):
    plans = rising(Planner(), 440, speed)
    assert min(plans) < 0.2 and len(plans) == searches


def test_change_that_stays_in_one_place_is_searched_seldom_and_once_more_when_it_stops():
    planner = Planner(face=None)
    wide = changed(200, 200, 500, 340)
    plans = planner.run(2, wide)
    assert min(plans) < 0.2 and 4 <= len(plans) <= 6
    planner.run(0.2, wide)
    (last,) = planner.run(1).values()
    assert holds(last.window, 210, 210) and holds(last.window, 490, 330)


def test_after_a_likely_palm_the_same_place_is_searched_again():
    planner = Planner()
    planner.run(0.3, ASIDE)
    assert not planner.run(0.1, ASIDE)
    planner.search.expect_hand(0.4)
    assert planner.run(0.14, ASIDE)


def test_a_followed_hands_arm_is_not_searched_but_the_other_side_of_the_body_is():
    def searches(x):
        hand = tracklet(230, 160, right=4)
        hand.travelled = True
        return [plan for plan in rising(Planner(hand), x).values() if not plan.behind]

    assert len(searches(190)) <= 1 and len(searches(390)) >= 4


def test_where_the_hands_met_is_searched_once_the_one_in_front_has_left():
    front = tracklet(320)
    front.idle = True
    planner = Planner(front)
    planner.pair.last_contact, planner.pair.meeting_place = 0, (300, 240)
    assert not planner.run(0.2)
    advance(front, 0.5, speed=4)
    (plan,) = planner.run(0.5).values()
    assert (plan.window.x, plan.window.y) == (300, 240)


@pytest.mark.parametrize(("box", "resolution"), [((440, 280, 460, 300), 96), ((160, 200, 460, 340), 192)])
def test_a_search_leaves_room_for_a_hand_and_shows_it_large_enough(box, resolution):
    plan = next(iter(Planner().run(0.2, changed(*box)).values()))
    assert plan.resolution == resolution and plan.window.side > max(2 * SIZE, box[2] - box[0] + SIZE / 2)


def test_the_size_of_the_last_hand_sets_the_zoom_for_a_while():
    def side_after(seconds):
        planner = Planner(tracklet(size=2 * SIZE))
        planner.run(0.1)
        planner.pair.tracklets = []
        planner.run(seconds)
        return next(iter(planner.run(0.2, ASIDE).values())).window.side

    assert side_after(1) == pytest.approx(2 * side_after(4))


def test_with_nobody_in_view_a_small_change_gets_closer_looks_now_and_then():
    plans = Planner(face=None).run(0.4, changed(440, 280, 460, 300))
    sides = [plan.window.side for plan in plans.values()]
    closer = [time for time, plan in plans.items() if plan.window.side < 0.7 * sides[0]]
    assert len(closer) == 2 and closer[1] - closer[0] > 0.03 and min(sides) > 48 and sides[0] < 200


def test_a_missed_hand_is_searched_for_at_its_place():
    hand = tracklet()
    hand.miss()
    plans = Planner(hand).run(0.5)
    assert 4 <= len(plans) <= 7 and all(holds(plan.window, 300, 240) for plan in plans.values())


def test_an_idle_hand_that_is_missed_on_its_way_down_is_let_go():
    hand = tracklet()
    hand.idle, hand._velocity = True, (0.0, 2 * SIZE)
    hand.miss()
    assert not Planner(hand).run(0.5)


def test_behind_a_lone_hand_is_searched_ever_more_rarely_until_it_has_been_still_a_while():
    plans = Planner(tracklet()).run(2)
    assert np.diff(list(plans)) == pytest.approx([0.5], abs=0.02) and all(plan.behind for plan in plans.values())
    assert not Planner(advance(tracklet(), 0.01, speed=4)).run(0.5)


def test_a_followed_hands_own_change_is_searched_ever_more_rarely_except_after_contact():
    def times(seconds, contact):
        hand = tracklet()
        hand.idle = True
        planner = Planner(hand)
        planner.pair.last_contact = contact
        return list(planner.run(seconds, changed(268, 208, 332, 272)))

    gaps = np.diff(times(9, contact=-9))
    assert gaps[0] > 1 and 2 < gaps[-1] < 2.6 and len(gaps) >= 3
    assert 5 <= len(times(1.9, contact=0)) <= 9


def test_beside_a_hand_that_may_cover_the_other_a_few_changes_are_searched_at_once():
    planner = Planner(advance(tracklet(), 0.01, speed=4))
    planner.pair.last_contact = 0
    gaps = np.diff(list(planner.run(0.4, ASIDE)))
    assert gaps[:3] == pytest.approx(2 / 60) and min(gaps[3:]) > 0.06


def take(mask, colour=None):
    image = np.full_like(WALL, (110, 140, 200))
    if colour:
        image[200:] = colour
    changes = Changes()
    changes.add(mask)
    return changes.take(picture(0, image), 2 * SIZE, None, [], FACE)


def test_specks_trembling_edges_sleeves_and_walls_are_not_worth_a_search():
    assert take(ASIDE) == take(ASIDE, (80, 100, 135)) == pytest.approx((440, 280, 500, 340), abs=4)
    assert not take(changed(440, 280, 452, 292)) and not take(changed(200, 280, 500, 284))
    assert not take(ASIDE, (10, 25, 80)) and not take(ASIDE, (150, 150, 150))


def test_in_a_grey_picture_noise_in_the_colour_does_not_hide_a_change():
    changes = Changes()
    changes.add(ASIDE)
    image = cv2.rectangle(WALL.copy(), (0, 200), (640, 480), (120, 120, 116), cv2.FILLED)
    assert changes.take(picture(0, image), SIZE, None, [], FACE)
