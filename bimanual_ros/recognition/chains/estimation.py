"""Estimate a chain from observations, and try chains on recordings."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.features.observations import PAIR, Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chain, Chains, States
from bimanual_ros.recognition.chains.emissions import Emissions
from bimanual_ros.recognition.chains.takes import Take
from bimanual_ros.recognition.chains.viterbi import Paths

TICKS_A_STATE = 2
FEWEST_STATES = 3
HOLD = 0.4  # a held hand gets this share of a moving one's states, since people hold for as long as they like
BRISK_HEADING = 0.4
BRISK_CHANGE = 0.5  # widths a tick
TAKES_PART = 0.25  # of a take's time that a hand must be engaged
SLACK_RANK = 4  # directions in which a group is widened
OUTLIER = 3.0  # widths, at which a deviation counts half
CHUNK = 256  # ticks whose emissions are held at once


def estimate(seen: Observations, occupancy: Array, takes: int, periodic: bool, layout: Layout) -> Chain:
    """The chain that explains `seen`, given how much each tick (a row) belongs to each state (a column)."""
    time = occupancy.sum(axis=0)[:, None] + 1e-6
    weights = occupancy.T @ seen.weights
    means = occupancy.T @ (seen.values * seen.weights[:, layout.group_of_value])
    engaged = occupancy.T @ seen.engaged / time
    busy = engaged[:, :PAIR].mean(axis=0)
    takes_part = (busy > TAKES_PART) | (busy == busy.max())
    channels = np.append(takes_part, takes_part.all())
    states = States(
        means / (weights[:, layout.group_of_value] + 1e-6),
        weights / time * channels[layout.channels],
        ~takes_part * (1 - engaged[:, :PAIR]),
        engaged[:, PAIR],
    )
    return Chain(states, _slack(seen, occupancy, states, layout), occupancy.sum() / takes, periodic)


def _slack(seen: Observations, occupancy: Array, states: States, layout: Layout) -> Array:
    """Each group's main directions of deviation from the states' means: a covariance tied over the chain."""
    residuals = (seen.values - states.means[occupancy.argmax(axis=1)]) / layout.widths[layout.group_of_value]
    weights = seen.weights * occupancy.sum(axis=1, keepdims=True)
    slack = np.zeros((residuals.shape[1], SLACK_RANK))
    for group, (columns, jitter) in enumerate(zip(layout.columns, layout.jitters, strict=True)):
        if jitter < np.inf and states.weights[:, group].any():
            deviations = residuals[:, columns]
            counted = weights[:, group] / (1 + (deviations**2).sum(axis=1) / OUTLIER**2)
            freedom = max(counted.sum() - states.weights[:, group].sum(), counted.sum() / 2)  # the means took some
            variances, directions = np.linalg.eigh((deviations.T * counted) @ deviations / freedom)
            variances = variances[-SLACK_RANK:].clip(0)
            slack[columns, -len(variances) :] = directions[:, -SLACK_RANK:] * np.sqrt(
                variances / (variances + jitter**2)
            )
    return slack


def chain_of(take: Take, layout: Layout) -> Chain:
    """The take itself as a chain."""
    seen = take.ticks[take.core]
    progress = np.cumsum(_briskness(seen, layout).clip(HOLD, 1))
    count = max(round(progress[-1] / TICKS_A_STATE), FEWEST_STATES)
    edges = np.linspace(0, progress[-1], count + 1)
    overlap = np.minimum(progress[:, None], edges[1:]) - np.maximum(np.append(0, progress[:-1])[:, None], edges[:-1])
    overlap = overlap.clip(0)
    return estimate(seen, overlap / overlap.sum(axis=1, keepdims=True), 1, take.periodic, layout)


def _briskness(seen: Observations, layout: Layout) -> Array:
    """For each tick: 0 where the hands are held, 1 or more where one moves or changes its shape."""
    if len(seen) < 2:
        return np.ones(len(seen))
    speeds = np.linalg.norm(seen.values[:, layout.headings].reshape(-1, 2, 2), axis=2)
    steps = np.gradient(seen.values / layout.widths[layout.group_of_value], axis=0)
    changes = np.sqrt(np.add.reduceat(steps**2, layout.edges[:-1], axis=1))
    moving = (speeds * seen.weights[:, layout.heading_groups]).max(axis=1) / BRISK_HEADING
    return np.maximum(moving, (changes * seen.weights).max(axis=1) / BRISK_CHANGE)


def best_fits(chains: Sequence[Chain], recordings: Sequence[Observations], layout: Layout) -> Array:
    """Recordings x chains: how well each chain fits where it fits best."""
    joined = Chains.of(chains)
    emissions = Emissions(joined, layout)
    paths = Paths(joined, emissions.gains)
    best = np.full((len(recordings), len(chains)), -np.inf)
    for row, seen in zip(best, recordings, strict=True):
        paths.clear()
        for start in range(0, len(seen), CHUNK):
            for terms in emissions.terms(seen[start : start + CHUNK]):
                paths.step(terms)
                np.maximum(row, paths.fits()[joined.lasts], out=row)
    return best.clip(-1)
