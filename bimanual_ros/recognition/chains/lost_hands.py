"""A hand that is unseen for a part of a two-handed gesture is missing evidence, not evidence against.

The detector finds a second hand late, and loses it behind the first or against the light. But a hand that is hardly
ever seen was not there.
"""

import numpy as np

from bimanual_ros.features.observations import PAIR
from bimanual_ros.geometry import Array

LOST, NOT_THERE = 0.45, 0.65  # shares of the states; unseen in up to the first it was lost, and from the second absent
IMPUTED = 0.7  # of a hand's mean fit while it is seen, which it is taken to have while it is lost
ABSENT_APART = 0.35  # of fit, for an absent hand in a state where the other is too far away to cover it


def with_lost_hands(fits: Array, present: Array, needed: Array, apart: Array) -> Array:
    """`fits` is paths x states x channels, and `apart` is paths x states.

    `present` and `needed` have a column a hand. `needed` is 0 in the padding and for one-handed chains.
    """
    unseen = needed * (1 - present)
    if not unseen.any():
        return fits
    share = unseen.sum(axis=1, keepdims=True) / (needed.sum(axis=1, keepdims=True) + 1e-6)
    trust = np.clip((NOT_THERE - share) / (NOT_THERE - LOST), 0, 1)
    lost = trust * unseen * present[..., ::-1]  # with both out of sight, nothing says that the gesture went on
    lost = np.concatenate([lost, lost.max(axis=2, keepdims=True)], axis=2)
    both = (needed * present).min(axis=2, keepdims=True)
    usual = (fits * both).sum(axis=1, keepdims=True) / (both.sum(axis=1, keepdims=True) + 1e-6)
    fits = fits + lost * (IMPUTED * usual - fits)
    fits[..., :PAIR] -= ABSENT_APART * apart[..., None] * (unseen - lost[..., :PAIR])
    return fits
