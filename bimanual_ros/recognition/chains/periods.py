"""Whether a movement repeats, and how often."""

import numpy as np

from bimanual_ros.features.observations import Layout, Observations
from bimanual_ros.features.ticks import TICK

FEWEST_CYCLES = 2.25  # three, of which the first and last merge with the way from and to rest
SHORTEST_CYCLE, LONGEST_CYCLE = 4, 40  # ticks
SHORTEST_RUN = 1.5  # s; anything shorter is told apart better as a whole, and may still be repeated
LEAST_SWING = 0.25  # of the autocorrelation, from its trough to its peak, however many cycles there are
CHANCE_SWING = 6.0  # over cycles to the 1.6: what a movement that does not repeat may reach
LEAST_EVENNESS = 0.5  # of the movement in the two halves: a shake that ends in a hold does not repeat
AS_WELL = 0.15  # of the autocorrelation
LEAST_STIR = 0.3  # the features' variance in their jitters, below which the hands are held


def period(stroke: Observations, layout: Layout) -> tuple[float, float]:
    """The likeliest period in ticks, and how clear it is: above 1, the movement repeats."""
    longest = min(int(len(stroke) / FEWEST_CYCLES), LONGEST_CYCLE)
    if len(stroke) * TICK < SHORTEST_RUN:
        return SHORTEST_CYCLE, 0.0
    weights = stroke.weights[:, layout.group_of_value]
    values = stroke.values / layout.value_jitters
    centred = (values - (values * weights).sum(axis=0) / (weights.sum(axis=0) + 1e-6)) * weights
    # One wild group, such as a hand that was misread, must not outweigh the movement.
    spread = np.add.reduceat(centred**2, layout.edges[:-1], axis=1)
    centred /= np.sqrt(1 + spread)[:, layout.group_of_value]
    # Headings repeat most clearly, and their sum does so even while touching hands are taken for each other.
    headings = centred[:, layout.headings]
    telling = np.hstack([centred / 2, headings, headings[:, :2] + headings[:, 2:]])
    products = telling @ telling.T
    correlation = np.array([products.diagonal(lag).mean() for lag in range(longest + 2)])
    correlation /= max(correlation[0], LEAST_STIR)

    lags = np.arange(SHORTEST_CYCLE, longest + 1)
    before, at, after = correlation[lags - 1], correlation[lags], correlation[lags + 1]
    swings = np.where((at >= before) & (at >= after), at - np.minimum.accumulate(correlation)[lags], 0)
    clarities = swings / np.maximum(LEAST_SWING, CHANCE_SWING * (lags / len(stroke)) ** 1.6)
    # Multiples of the period correlate as well as it does; a flourish within the cycle, less.
    peaks = np.where(swings > 0, at, -1)
    first = int(np.argmax(peaks >= peaks.max() - AS_WELL))
    bend = 2 * at[first] - before[first] - after[first]
    ticks = lags[first] + ((after[first] - before[first]) / (2 * bend) if swings[first] and bend else 0)
    first_half, second_half = (half.mean() for half in np.array_split((headings**2).sum(axis=1), 2))
    evenness = min(first_half, second_half) / (max(first_half, second_half) + 1e-6)
    return float(ticks), float(clarities.max() * min(evenness / LEAST_EVENNESS, 1))
