"""How well a movement must fit a chain to be its gesture, from the examples alone.

The threshold follows the fit that a new take can be expected to reach. The constants were chosen on
real signs and generated silhouettes, with a false command counted as worse than a miss.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.features.observations import layout_for
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.takes import Take
from bimanual_ros.records.hand_kind import HandKind

RETAKE_LOSS = 0.5  # how much worse than its own take a new take usually fits a chain
GUESS_WEIGHT = 0.5  # of that guess, in held-out examples
SLOPE = 0.6  # of the threshold over the expected fit
FEW_GROUPS = 0.4  # over the number of groups: one hand is more easily matched by chance than two
CYCLE_ROOM = 0.45  # below the expected fit: a run has to outlast its poor cycles
LOWEST = -0.6  # any hands at all fit about as well as this
CLEARANCE = 0.05  # above a movement that is to be ignored


@dataclass(frozen=True)
class Level:
    base: float  # the threshold where a fit of 0 is expected
    ease: float  # over the square of the number of examples: a chain has yet to learn how takes vary


USUAL = Level(base=-0.33, ease=0.34)
STEADY = Level(base=-0.2, ease=0.0)  # outlines vary less between takes, and differ less between gestures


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


def thresholds(chains: Chains, expected: Array, examples: Array, kind: HandKind) -> Array:
    """Every array has an entry a chain; `examples` counts those of its gesture."""
    level = STEADY if kind.steady else USUAL
    groups = chains.chain_means(chains.states.weights @ layout_for(kind).gains)
    least = level.base + SLOPE * expected + FEW_GROUPS / groups - level.ease / examples**2
    if chains.periodic.any():
        # Runs are compared with each other, so a gesture with noisy examples must not get much of a head start.
        shared = (expected + np.median(expected[chains.periodic])) / 2
        least = np.where(chains.periodic, np.minimum(least + SLOPE * (shared - expected), shared - CYCLE_ROOM), least)
    return np.maximum(least, LOWEST)


def raised_above(ignored: Array | float, thresholds: Array | float, expected: Array | float) -> Array:
    """Movements to ignore stay out, as far as that leaves room for the gesture itself."""
    return np.maximum(thresholds, np.minimum(ignored + CLEARANCE, expected))
