"""What tells near neighbours apart, on ticks that are made of a chain's own states."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from bimanual_ros.features.landmarks import FINGERS, LANDMARKS, SPREAD_SPANS, THUMB_SPANS
from bimanual_ros.features.observations import CHANGE, CONTACT, LEFT, PLACE, Observations, layout_for
from bimanual_ros.recognition.chains import takes
from bimanual_ros.recognition.chains.chains import Chain, Chains, States
from bimanual_ros.recognition.chains.details import DETAILS, deviations
from bimanual_ros.recognition.chains.estimation import parts
from bimanual_ros.recognition.chains.matching import matches_in

LAYOUT, STATES = layout_for(LANDMARKS), 8


def columns(group, hand=LEFT):
    return LAYOUT.find(group)[1].reshape(-1, group.length)[hand]


def ticks(values):
    ones = (np.ones((len(values), width), np.float32) for width in (len(LAYOUT.groups), 3, 3))
    return Observations(values, *ones, np.zeros((len(values), 2, 0)))


def evidence(where=(), by=0.0, times=1.0, held=False):
    """For a gesture whose left hand moves, made with those columns changed."""
    means = np.random.default_rng(0).normal(0, 0.15, (STATES, len(LAYOUT.group_of_value))).astype(np.float32)
    means[:, LAYOUT.headings] = 0.6, 0, 0, 0
    if held:
        means[:], means[:, LAYOUT.headings] = means[0], 0
    states = States(means, ticks(means).weights, np.zeros((STATES, 2), np.float32), parts(np.zeros(STATES, bool)))
    values = means.repeat(2, axis=0)
    values[1::2, -1] += 0.01  # so that no two paths tie
    values[:, where] = times * values[:, where] + by
    found = matches_in(Chains.of([Chain(states, STATES * (2 - held), 0, held)]), [ticks(values)], LAYOUT)
    return max((match.evidence for _, _, match in found), key=lambda each: each.total)


@pytest.mark.parametrize(
    ("telling", "other", "held"),
    [
        (columns(FINGERS)[SPREAD_SPANS][0], columns(FINGERS)[-1], False),
        (columns(PLACE)[1], columns(PLACE)[0], False),
        (columns(FINGERS)[SPREAD_SPANS][0], columns(FINGERS)[-1], True),
        (columns(FINGERS)[THUMB_SPANS][0], columns(FINGERS)[-1], True),
    ],
    ids=["spread", "height", "a pose's spread", "a pose's thumb"],
)
def test_a_lasting_difference_in_a_detail_costs_more_than_one_as_large_elsewhere(telling, other, held):
    assert evidence([telling], 0.3, held=held).parts.sum() < evidence([other], 0.3, held=held).parts.sum() - 0.7


def test_the_very_same_contact_proves_a_pose_but_no_motion():
    where = columns(CONTACT)[:1]
    assert evidence(where, 0.4, held=True).parts.sum() < evidence(held=True).parts.sum() - 2.3
    assert evidence(where, 0.4).motion > evidence().motion + 1


def test_a_detail_that_is_unknown_says_nothing():
    offsets, known = np.ones((1, len(LAYOUT.group_of_value))), np.ones((1, len(LAYOUT.groups)))
    assert (deviations(offsets, known, LAYOUT) > 0).all()
    assert deviations(offsets, 0 * known, LAYOUT).tolist() == [[0] * len(DETAILS)]


def test_the_supporting_hands_shape_counts_less_than_the_moving_ones():
    whole = evidence().parts.sum()
    moving, supporting = (whole - evidence(columns(LANDMARKS.groups[0], hand), 0.1).parts.sum() for hand in (0, 1))
    assert moving > 2 * supporting > 0


def test_fingers_that_should_have_moved_must_move():
    where = LAYOUT.find(CHANGE)[1]
    assert evidence(where, times=0).parts.sum() < evidence(where, times=2).parts.sum() - 2


@pytest.mark.parametrize(
    ("touching", "seconds", "repeats"), [(0.5, 3.5, True), (0.1, 3.5, False), (0.5, 2.0, False)], ids=str
)
def test_a_faint_period_is_enough_for_hands_that_rub_for_long(monkeypatch, touching, seconds, repeats):
    seen = ticks(np.random.default_rng(0).normal(0, 0.3, (round(20 * seconds), len(LAYOUT.group_of_value))))
    seen = replace(seen, engaged=seen.engaged * (1, 1, touching))
    monkeypatch.setattr(takes, "ticks_with_motion", lambda example: (seen, None))
    monkeypatch.setattr(takes, "stroke", lambda *_: slice(0, len(seen)))
    monkeypatch.setattr(takes, "period", lambda *_: (10, 0.7))
    assert bool(takes.cut_takes([(0, SimpleNamespace(packed=LAYOUT))])[0].cycles) == repeats
