"""How well a movement must fit a chain to be its gesture, from the examples alone."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.chains import Chains
from bimanual_ros.segments.features import layout_for
from bimanual_ros.teaching.takes import Take

RETAKE_LOSS = 0.5  # how much worse than the take itself a new take usually fits its chain
GUESS_WEIGHT = 0.5  # of that guess, in held-out examples
USUAL_FIT = 0.25
BASE = -0.35
BLOB_BASE = -0.08
OWN_SHARE = 0.5
ROOM = 0.45
LOWEST = -0.9
SLOPE = 0.4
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


def thresholds(chains: Chains, gestures: Array, expected: Array, ignored: Array, detector: str) -> Array:
    """One for each chain. `expected` is by gesture; `ignored` is the fit of each movement to ignore x chains."""
    # Much of the noise comes from the camera and the range, which all gestures share.
    shared = (OWN_SHARE * expected + (1 - OWN_SHARE) * np.median(expected))[gestures]
    groups = chains.chain_means(chains.states.weights @ layout_for(detector).gains)
    usual = (BASE if detector == "learned" else BLOB_BASE) + SLOPE * (shared - USUAL_FIT) + FEW_GROUPS / groups
    usual = np.maximum(np.minimum(usual, shared - ROOM), LOWEST)
    return raised_above(ignored.max(axis=0, initial=-np.inf), usual, expected[gestures])


def raised_above(ignored: Array, thresholds: Array, expected: Array) -> Array:
    """Movements to ignore stay out, as far as that leaves room for the gesture itself."""
    return np.maximum(thresholds, np.minimum(ignored + CLEARANCE, expected))
