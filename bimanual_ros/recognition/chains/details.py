"""Small differences that last through a whole gesture, such as a gap between two fingers.

They tell gestures apart that are otherwise alike. At a single tick they drown in the noise and among the other values
of their group, but a path's mean shows them.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from bimanual_ros.features.landmarks import FINGERS, SPREAD_SPANS, THUMB_SPANS
from bimanual_ros.features.observations import CONTACT, PLACE, Layout
from bimanual_ros.geometry import Array
from bimanual_ros.records.hand_kind import Group

SURELY_KNOWN = 0.5  # of the states


class Detail(NamedTuple):
    group: Group
    entries: slice
    tolerance: float
    usual: float  # the deviation that speaks neither for nor against


DETAILS = {
    "spread": Detail(FINGERS, SPREAD_SPANS, 0.15, 0.15),
    "thumb": Detail(FINGERS, THUMB_SPANS, 0.25, 0.3),
    "height": Detail(PLACE, slice(1, 2), 0.2, 0.25),
    "contact": Detail(CONTACT, slice(None), 0.2, 0.9),
}


def deviations(offsets: Array, known: Array, layout: Layout) -> Array:
    """Paths x DETAILS: how much more than usual the worst entry of each deviates, on a log scale; 0 if it is unknown.

    `offsets` are the paths' mean values less their chains', in widths. `known` is the mean weight of each group.
    """
    columns, scales, usual = _entries(layout)
    sure = np.minimum(known / SURELY_KNOWN, 1)[:, layout.group_of_value[columns]] * (scales > 0)
    worst = (np.abs(offsets[:, columns]) * scales * sure).max(axis=2)
    return np.log1p(worst * worst) - usual * sure.max(axis=2)


@cache
def _entries(layout: Layout) -> tuple[Array, Array, Array]:
    """DETAILS x entries: the columns, and the factors from widths to tolerances (0 pads). Then each `usual`."""
    columns, scales = np.zeros((len(DETAILS), CONTACT.length), int), np.zeros((len(DETAILS), CONTACT.length))
    for row, (group, entries, tolerance, _) in enumerate(DETAILS.values()):
        own = layout.find(group)[1].reshape(-1, group.length)[:, entries].ravel()
        columns[row, : len(own)], scales[row, : len(own)] = own, group.width / tolerance
    return columns, scales, np.array([detail.usual for detail in DETAILS.values()])
