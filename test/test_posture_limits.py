"""Where the built-in postures' rules and the gesture mouse draw their lines, on written-out landmarks."""

from dataclasses import replace

import numpy as np
import pytest
from test_postures import POINTER, moved, played, tracked

from bimanual_ros.postures.features import shape_vector
from bimanual_ros.postures.rules import built_in_posture
from bimanual_ros.postures.stage import PostureStage

KNUCKLES = np.array([(x, -1.0, 0) for x in (0.3, 0.1, -0.1, -0.3)])


def hand(index, others, thumb, fan=1.0, down=False):
    """Fingers reach so many times as far as their knuckles; the thumb's tip is `thumb` beside the index's knuckle."""
    points = np.zeros((21, 3))
    points[4] = KNUCKLES[0] + (thumb, 0, 0)
    for finger, (knuckle, reach) in enumerate(zip(KNUCKLES, (index, others, others, others), strict=True)):
        points[5 + 4 * finger : 9 + 4 * finger] = np.linspace(knuckle, knuckle * (fan, reach, 1), 4)
    return replace(tracked("open").hands[0], shape=(-points if down else points).ravel(), silhouette=np.empty(0))


@pytest.mark.parametrize(
    ("looks", "posture"),
    [
        pytest.param((1.9, 1.9, 0.8, 1.6), "open", id="open"),
        pytest.param((1.4, 1.4, 0.8, 1.6), None, id="half bent"),
        pytest.param((1.9, 1.9, 0.1, 1.0), None, id="fingers together"),
        pytest.param((1.9, 1.9, 0.8, 1.6, True), None, id="hanging"),
        pytest.param((0.9, 0.9, 0.1), "fist", id="fist"),
        pytest.param((0.9, 0.9, 0.8), None, id="thumb out"),
        pytest.param((1.9, 0.9, 0.4), "pointing", id="pointing"),
    ],
)
def test_the_built_in_postures_by_their_joints(looks, posture):
    assert built_in_posture(hand(*looks)) == posture


def test_a_slight_bend_is_the_same_shape_and_a_fist_or_a_hand_turned_down_is_another():
    def distance(*looks, **more):
        return np.linalg.norm(shape_vector(hand(*looks, **more)) - shape_vector(hand(1.9, 1.9, 0.8)))

    assert distance(1.8, 1.8, 0.75, fan=1.1) < 1 < min(distance(0.9, 0.9, 0.1), distance(1.9, 1.9, 0.8, down=True))


def test_tremor_moves_no_axis():
    results = played(PostureStage(None, POINTER), "open", 10, moved(tracked("open"), 0.1, 0.1), 20)
    assert results[-1].pointer.axes == (0, 0)
