"""Whether the hands moved as a chain's did, once what stays the same throughout is taken out.

People differ most in what is constant over a gesture: where they hold their hands, how they tilt them, how their
fingers are built. Less its mean, a course is much the same for everyone. It is also what a near miss lacks.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bimanual_ros.features.observations import CHANGE, HEADING, PAIR, PLACE, TRAJECTORY, Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import States

ASPECTS = ("shape", "trajectory", "heading", "change")
NOISE = np.array([0.12, 0.1, 0.1, 0.25], np.float32)  # of each aspect, in squared widths: so much motion means nothing
VERTICAL_MARGIN = 0.1  # of a heading
SINKING, SINKING_SHARPNESS = 0.3, 6.0  # hand sizes that a hand sinks on its way to rest, and per hand size


@dataclass(frozen=True)
class Comparison:
    agreement: Array  # states x channels x aspects; an aspect's add up to 1 at most, and to -1 for opposite courses
    mismatch: Array  # the same; an aspect's add up to 0 for equal courses, and to 1 for unrelated ones
    stillness: Array  # by aspect, the log of how much less the hands moved than the chain's
    speed: float  # the mean length of the faster hand's heading
    transit: float  # how much faster they rose or sank: they were on their way to or from rest


@cache
def _selection(layout: Layout) -> tuple[Array, Array]:
    """Each value's weight in each channel's aspects, flat; and whether it is compared less its mean."""
    aspects = layout.kind.groups, (TRAJECTORY,), (HEADING,), (CHANGE,), (PLACE,)
    selection = np.zeros((len(layout.group_of_value), PAIR + 1, len(aspects)), np.float32)
    for aspect, groups in enumerate(aspects):
        columns = layout.find(*groups)[1]
        owners = layout.group_of_value[columns]
        shares = layout.gains[owners] / sum(group.gain for group in groups) if len(groups) > 1 else 1
        selection[columns, layout.channels[owners], aspect] = shares / layout.value_widths[columns] ** 2
    return selection.reshape(len(selection), -1), selection[:, :, [0, 1, -1]].sum(axis=(1, 2)) > 0


def compare(seen: Observations, states: States, layout: Layout) -> Comparison:
    """`seen` has the tick at which each state was entered."""
    selection, centred = _selection(layout)
    group_weights = seen.weights * states.weights
    weights = group_weights[:, layout.group_of_value]
    both = np.stack([seen.values, states.means])
    both -= centred * (both * weights).sum(axis=1, keepdims=True) / (weights.sum(axis=0) + 1e-6)
    products = (both[[0, 0, 1]] * both[[1, 0, 1]] * weights) @ selection
    products = products.reshape(3, len(seen), PAIR + 1, -1)

    hand_weights = group_weights[:, layout.heading_groups]
    noise = NOISE * (hand_weights.sum() + 1e-3)
    # A trajectory goes astray where the tracker slips, and a place where the face does. The better of the two counts.
    crossed, own, taught = products.sum(axis=(1, 2))[:, [1, -1]]
    misfits = (own + taught - 2 * crossed) / (own + taught + noise[1])
    by_place = misfits[1] < misfits[0] and group_weights[:, layout.find(PLACE)[0]].sum() > hand_weights.sum() / 2
    crossed, own, taught = products[..., [0, -1 if by_place else 1, 2, 3]]
    own_power, taught_power = own.sum(axis=(0, 1)), taught.sum(axis=(0, 1))
    power = own_power + taught_power + noise
    vertical = np.abs(both[:, :, layout.headings[1::2]])
    excess = np.maximum(vertical[0] - vertical[1] - VERTICAL_MARGIN, 0)
    return Comparison(
        agreement=2 * crossed / power,
        mismatch=(own + taught - 2 * crossed) / power,
        stillness=np.maximum(np.log((taught_power + noise) / (own_power + noise)), 0),
        speed=float((layout.magnitudes(seen.values, HEADING) * hand_weights).max(axis=1).mean()),
        transit=float((excess * hand_weights).sum() / (hand_weights.sum() + 1e-3)),
    )


def carried_on(end: Observations, later: Observations, states: States, layout: Layout) -> float:
    """How far the hands went on to do something else, from one tick to a later one. Sinking to rest is nothing.

    It is at most 1, so that a gesture which is made well needs no pause after it.
    """
    groups, columns = _followed(layout)
    change = (later.values - end.values)[0, columns]
    distances = np.square(change / layout.value_widths[columns]).sum(axis=1)
    working = 1 / (1 + np.exp(SINKING_SHARPNESS * (change[:, -1].clip(-1, 1) - SINKING)))
    taking_part = states.weights[:, groups].any(axis=0)
    return min(float((later.weights[0, groups] * working * np.log1p(2 * distances))[taking_part].mean()), 1.0)


@cache
def _followed(layout: Layout) -> tuple[Array, Array]:
    """Each hand's first group, and the columns of that and of its trajectory."""
    shape = layout.kind.groups[0]
    return layout.find(shape)[0], layout.find(shape, TRAJECTORY)[1].reshape(PAIR, -1)
