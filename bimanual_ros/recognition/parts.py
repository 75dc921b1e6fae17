"""The lowest layer of the Bayesian network: from a gesture's parts to its hands.

Each part of each hand is a node that is true or false. The gesture makes all of its parts true, and any other movement
makes one true by chance. So a part that fits well speaks for the gesture only as far as that chance is small, whereas
a part that is missing speaks against it without limit.
"""

import numpy as np

from bimanual_ros.geometry import Array

RARITY = 12.0  # minus the log of the chance that other movement shows all of a gesture's parts


def part_messages(evidence: Array, shares: Array) -> Array:
    """Log ratios for the gesture, from those for its parts and from each part's share of it. A share of 0 gives 0."""
    log_chance = np.minimum(-RARITY * shares, -1e-12, dtype=float)
    return evidence - np.logaddexp(np.log(-np.expm1(log_chance)), log_chance + evidence)


def against_near_miss(total: Array | float, motion: Array | float) -> Array:
    """Other movement includes the gesture's own hand shapes without its motion. `motion` is the log ratio to that."""
    return -np.logaddexp(-total, -motion)
