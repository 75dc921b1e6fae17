"""Whether the hands moved as a chain's did, once what stays the same throughout is taken out.

People differ most in what is constant over a gesture: where they hold their hands, how they tilt them, how their
fingers are built. Less its mean, a course is much the same for everyone. It is also what a near miss lacks.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bimanual_ros.features.observations import CHANGE, HEADING, PAIR, PLACE, TRAJECTORY, Layout
from bimanual_ros.geometry import Array

ASPECTS = ("shape", "trajectory", "heading", "change")
NOISE = np.array([0.12, 0.1, 0.1, 0.25], np.float32)  # of each aspect, in squared widths: so much motion means nothing
VERTICAL_MARGIN = 0.1  # of a heading
SINKING, SINKING_SHARPNESS = 0.3, 6.0  # hand sizes that a hand sinks on its way to rest, and per hand size


@dataclass(frozen=True)
class Aligned:
    """Paths x states: the tick at which each state was entered, beside the state. Short paths are padded."""

    values: Array  # the ticks' and then the states' x paths x states x values, in widths
    weights: Array  # paths x states x groups: how much of each group both showed; 0 in the padding


@dataclass(frozen=True)
class Comparison:
    """Each array has a row a path."""

    offsets: Array  # what was taken out: the mean values less the chain's, in widths
    agreement: Array  # states x channels x aspects; an aspect's add up to 1 at most, and to -1 for opposite courses
    mismatch: Array  # the same; an aspect's add up to 0 for equal courses, and to 1 for unrelated ones
    stillness: Array  # by aspect, the log of how much less the hands moved than the chain's
    speed: Array  # the faster hand's length of heading, summed over the states
    transit: Array  # how much faster they rose or sank: they were on their way to or from rest


@cache
def _selection(layout: Layout) -> tuple[Array, Array, Array]:
    """Values x groups; each group's weight in each channel's aspects, flat; whether a value is taken less its mean."""
    aspects = layout.kind.groups, (TRAJECTORY,), (HEADING,), (CHANGE,), (PLACE,)
    selection = np.zeros((len(layout.groups), PAIR + 1, len(aspects)), np.float32)
    for aspect, groups in enumerate(aspects):
        owners = layout.find(*groups)[0]
        shares = layout.gains[owners] / sum(group.gain for group in groups) if len(groups) > 1 else 1
        selection[owners, layout.channels[owners], aspect] = shares
    centred = selection[:, :, [0, 1, -1]].sum(axis=(1, 2)) > 0
    in_group = np.eye(len(layout.groups), dtype=np.float32)[layout.group_of_value]
    return in_group, selection.reshape(len(selection), -1), centred[layout.group_of_value]


def compare(aligned: Aligned, layout: Layout) -> Comparison:
    (in_group, selection, centred), weights = _selection(layout), aligned.weights
    paths, states, _ = weights.shape
    totals = weights.sum(axis=1, keepdims=True)
    shares = (weights / (totals + 1e-6)).take(layout.group_of_value, axis=2)
    means = np.einsum("bpsv,psv->bpv", aligned.values, shares)
    courses = aligned.values - (centred * means)[:, :, None]
    squares = np.concatenate([courses[:1] * courses[1:], courses * courses]) @ in_group
    products = ((squares * weights) @ selection).reshape(3, paths, states, PAIR + 1, -1)

    hand_weights = weights.take(layout.heading_groups, axis=2)
    known = hand_weights.sum(axis=(1, 2)) + 1e-3
    noise, sums = NOISE * known[:, None], products.sum(axis=(2, 3))
    # A trajectory goes astray where the tracker slips, and a place where the face does. The better of the two counts.
    crossed, own, taught = sums[..., 1::3]
    misfits = (own + taught - 2 * crossed) / (own + taught + noise[:, 1:2])
    by_place = (misfits[:, 1] < misfits[:, 0]) & (totals[:, 0, layout.find(PLACE)[0]].sum(axis=1) > known / 2)
    products[:, by_place, ..., 1], sums[:, by_place, 1] = products[:, by_place, ..., -1], sums[:, by_place, -1]
    (crossed, own, taught), (_, own_power, taught_power) = products[..., :-1], sums[..., :-1]
    power = (own_power + taught_power + noise)[:, None, None]
    vertical = np.abs(courses.take(layout.headings[1::2], axis=3)) * HEADING.width
    excess = np.maximum(vertical[0] - vertical[1] - VERTICAL_MARGIN, 0)
    speeds = np.sqrt(squares[1].take(layout.heading_groups, axis=2)) * hand_weights
    return Comparison(
        offsets=means[0] - means[1],
        agreement=2 * crossed / power,
        mismatch=(own + taught - 2 * crossed) / power,
        stillness=np.maximum(np.log((taught_power + noise) / (own_power + noise)), 0),
        speed=HEADING.width * speeds.max(axis=2).sum(axis=1),
        transit=(excess * hand_weights).sum(axis=(1, 2)) / known,
    )


def carried_on(change: Array, weights: Array, hands: Array, layout: Layout) -> Array:
    """For each path, how far its `hands` went on to do something else. Sinking to rest is nothing.

    `change` is of the values since the path's end, in widths, and `weights` are the later tick's.
    It is at most 1, so that a gesture which is made well needs no pause after it.
    """
    groups, columns = _followed(layout)
    change = change.take(columns, axis=1)
    working = 1 - np.tanh(SINKING_SHARPNESS / 2 * (change[..., -1] * TRAJECTORY.width - SINKING))
    gone = weights.take(groups, axis=1) * working * np.log1p(2 * (change * change).sum(axis=2)) * hands
    return np.minimum(gone.sum(axis=1) / (2 * hands.sum(axis=1) + 1e-6), 1)


@cache
def _followed(layout: Layout) -> tuple[Array, Array]:
    """Each hand's first group, and the columns of that and of its trajectory."""
    shape = layout.kind.groups[0]
    return layout.find(shape)[0], layout.find(shape, TRAJECTORY)[1].reshape(PAIR, -1)
