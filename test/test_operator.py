"""Whose hands are followed, against the real networks."""

import math

import cv2
import numpy as np
import pytest
from pasted import Studio, frames

from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.errors import InputError
from bimanual_ros.geometry import centre

NEARER, FARTHER = 215, 615  # px: where the two people stand


@pytest.fixture(scope="module")
def studio(shared_data):
    return Studio(shared_data)


@pytest.fixture(scope="module")
def two_people(studio):
    nearer = studio.person[:, 100:520]
    farther = cv2.resize(studio.person[:, 80:580], None, fx=0.84, fy=0.84)
    image = np.hstack([nearer, cv2.copyMakeBorder(farther, 480 - len(farther), 0, 0, 0, cv2.BORDER_REPLICATE)])
    return cv2.copyMakeBorder(image, 0, 120, 0, 0, cv2.BORDER_REPLICATE)


def raised(x, side):
    return {"place": (x - 80 if side == "right" else x + 80, 340), "side": side}


def hanging(x, side):
    return {**raised(x, side), "place": (raised(x, side)["place"][0], 550), "degrees": 180}


def play(studio, backdrop, *acts, **settings):
    """Each act is a number of frames and the hands in them. Returns the last detections of each."""
    stage = Segmentation(SegmentationSettings(**settings))

    def images():
        for count, hands in acts:
            for step in range(count):
                image = backdrop
                for hand in hands:
                    image = studio.paste(image, **{**hand, "place": np.add(hand["place"], (0, 6 * math.sin(step)))})
                yield image

    found = [stage.step(frame) for frame in frames(images(), rate=15)]
    for each in found:
        assert len({centre(hand.box)[0] < (NEARER + FARTHER) / 2 for hand in each.hands}) < 2, "hands of two people"
    return [found[end - 1] for end in np.cumsum([count for count, _ in acts])]


def owners(found):
    return [min((NEARER, FARTHER), key=lambda x: abs(centre(hand.box)[0] - x)) for hand in found.hands]


def both(x, pose=raised):
    return [pose(x, "right"), pose(x, "left")]


def test_the_nearer_person_is_the_operator(studio, two_people):
    _, found = play(studio, two_people, (6, []), (10, both(NEARER) + both(FARTHER)))
    assert owners(found) == [NEARER, NEARER]
    assert centre(found.view.face)[0] == pytest.approx(NEARER, abs=30)


def test_a_nearer_person_takes_over_by_raising_a_hand(studio, two_people):
    found = play(studio, two_people, (10, both(FARTHER)), (25, both(NEARER) + both(FARTHER)))
    assert [owners(each) for each in found] == [[FARTHER, FARTHER], [NEARER, NEARER]]
    assert centre(found[-1].view.face)[0] == pytest.approx(NEARER, abs=30)
    assert sorted(each.view.person for each in found) == [1, 2]


def test_one_hand_each_of_two_people_is_no_pair(studio, two_people):
    (found,) = play(studio, two_people, (25, [raised(NEARER, "left"), raised(FARTHER, "right")]))
    assert len(found.hands) == 1


def test_idle_hands_yield_to_raised_ones(studio, two_people):
    idle = both(NEARER, hanging)
    found = play(studio, two_people, (10, idle), (10, idle + both(FARTHER)))
    assert [owners(each) for each in found] == [[NEARER, NEARER], [FARTHER, FARTHER]]


def test_a_short_rest_does_not_hand_over(studio, two_people):
    found = play(studio, two_people, (8, both(NEARER)), (10, both(FARTHER)), (18, both(FARTHER)))
    assert [owners(each) for each in found] == [[NEARER, NEARER], [], [FARTHER, FARTHER]]


def test_only_a_person_inside_the_region_can_be_the_operator(studio, two_people):
    found = play(studio, two_people, (10, both(NEARER)), (10, both(NEARER) + both(FARTHER)), region=(0.5, 0, 1, 1))
    assert [owners(each) for each in found] == [[], [FARTHER, FARTHER]]


def test_two_right_hands_without_faces_are_no_pair(studio):
    hands = [{"place": (x, 150), "shape": "fist"} for x in (150, 500)]
    assert len(play(studio, studio.room, (15, hands))[0].hands) == 1


def test_the_region_holds_for_hands_without_a_face(studio):
    (found,) = play(studio, studio.room, (10, [raised(NEARER, "right")]), region=(0.5, 0, 1, 1))
    assert not found.hands


@pytest.mark.parametrize("region", [(0.5, 0, 0.5, 1), (0, 0, 1), (0, 0, 640, 480)])
def test_a_region_that_is_no_part_of_the_picture_is_refused_by_name(region):
    with pytest.raises(InputError, match="setting region"):
        SegmentationSettings(region=region)
