"""How well a movement must fit a chain to be its gesture, from the examples alone."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.chains import Chain
from bimanual_ros.segments.features import Layout
from bimanual_ros.teaching.takes import Take

RETAKE_LOSS = 0.3  # how much worse than the take itself a new take usually fits its chain
GUESS_WEIGHT = 0.5  # of that guess, in held-out examples
USUAL_FIT = 0.45
BASE = -0.15
SLOPE = 0.6
FEW_GROUPS = 0.4
CLEARANCE = 0.05  # above a movement that is to be ignored


def held_out_fits(fits: Array, takes: Sequence[Take]) -> dict[int, float]:
    """For each example, how well the others' chains fit it. `fits` is takes x the takes' own chains."""
    sources = np.array([take.source for take in takes])
    others = np.where(sources[:, None] != sources, fits, -np.inf).max(axis=1)
    return {int(source): float(np.median(others[sources == source])) for source in set(sources) if np.ptp(sources)}


def expected_fit(fits: Array, takes: Sequence[Take]) -> float:
    """Of a new take."""
    held_out = list(held_out_fits(fits, takes).values())
    guess = float(fits.diagonal().mean()) - RETAKE_LOSS
    count = max(len(held_out) - 1, 0)
    return (GUESS_WEIGHT * guess + count * float(np.median(held_out or [0]))) / (GUESS_WEIGHT + count)


def threshold(expected: float, chain: Chain, layout: Layout) -> float:
    groups = float((chain.states.weights @ layout.gains).mean())
    return BASE + SLOPE * (expected - USUAL_FIT) + FEW_GROUPS / groups


def raised_above(ignored: Array, thresholds: Array, expected: Array) -> Array:
    """Movements to ignore stay out, as far as that leaves room for the gesture itself."""
    return np.maximum(thresholds, np.minimum(ignored + CLEARANCE, expected))
