"""Takes: the stretches of a gesture's examples that chains are made of, each a stroke or one cycle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.chains import Chain, Chains, States
from bimanual_ros.segments.emissions import Emissions
from bimanual_ros.segments.examples import Example
from bimanual_ros.segments.features import PAIR, Layout, Observations, layout_for
from bimanual_ros.segments.viterbi import Paths
from bimanual_ros.teaching.periods import period
from bimanual_ros.teaching.strokes import stroke, ticks_of

MOST_TAKES = 80  # of one gesture; more add time and little else
TICKS_A_STATE = 2
FEWEST_STATES = 3
HOLD = 0.4  # a held hand gets this share of a moving one's states, since people hold for as long as they like
BRISK = (0.4, 1.0)  # a heading, and a change of features in their widths over two ticks, that are no hold
TAKES_PART = 0.25  # of a take's time that a hand must be engaged
STROKE_MARGIN, CYCLE_MARGIN = 8, 1  # ticks around a take, in which another take's chain may look for it
SLACK_RANK = 4
OUTLIER = 3.0  # widths, at which a deviation counts half
CHUNK = 256  # ticks whose emissions are held at once


@dataclass(frozen=True)
class Take:
    source: int  # takes of one example, or of its mirror image, share this
    ticks: Observations  # with the margins
    core: slice
    periodic: bool


def cut_takes(examples: Sequence[tuple[int, Example]]) -> list[Take]:
    """Of one gesture, from (source, example) pairs."""
    layout = layout_for(examples[0][1].packed.detector)
    strokes = []
    for source, example in examples:
        ticks, rows = ticks_of(example)
        strokes.append((source, ticks, stroke(ticks, rows)))
    periods, clarities = np.array([period(ticks[core], layout) for _, ticks, core in strokes]).T
    if np.median(clarities) <= 1:
        return _spread([_take(source, ticks, core, False) for source, ticks, core in strokes])
    cycles = []
    periods[clarities <= 1] = np.median(periods[clarities > 1])
    for (source, ticks, core), length in zip(strokes, periods, strict=True):
        for start in np.arange(core.start, max(core.stop - length, core.start) + 0.5, length / 2):
            cycles.append(_take(source, ticks, slice(round(start), min(round(start + length), len(ticks))), True))
    seen = np.array([take.ticks.present[take.core].max(axis=1).mean() for take in cycles])
    return _spread([take for take, share in zip(cycles, seen, strict=True) if share >= 0.75 * seen.max()])


def _take(source: int, ticks: Observations, core: slice, periodic: bool) -> Take:
    margin = CYCLE_MARGIN if periodic else STROKE_MARGIN
    start = max(core.start - margin, 0)
    return Take(source, ticks[start : core.stop + margin], slice(core.start - start, core.stop - start), periodic)


def _spread(takes: list[Take]) -> list[Take]:
    return [takes[index] for index in np.unique(np.linspace(0, len(takes) - 1, MOST_TAKES).round().astype(int))]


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
            slack[columns, : len(variances)] = directions[:, -SLACK_RANK:] * np.sqrt(
                variances / (variances + jitter**2)
            )
    return slack


def chain_of(take: Take, layout: Layout) -> Chain:
    """The take itself as a chain."""
    seen = take.ticks[take.core]
    headings = np.hypot(*seen.values[:, layout.headings].reshape(-1, 2, 2).T).T * seen.weights[:, layout.heading_groups]
    changes = np.gradient(seen.values / layout.widths[layout.group_of_value], axis=0) * 2 if len(seen) > 1 else 0
    changes = np.sqrt(np.add.reduceat(changes**2 + 0 * seen.values, layout.edges[:-1], axis=1)) * seen.weights
    progress = np.cumsum(np.maximum(headings.max(axis=1) / BRISK[0], changes.max(axis=1) / BRISK[1]).clip(HOLD, 1))
    count = max(round(progress[-1] / TICKS_A_STATE), FEWEST_STATES)
    edges = np.linspace(0, progress[-1], count + 1)
    overlap = np.minimum(progress[:, None], edges[1:]) - np.maximum(np.append(0, progress[:-1])[:, None], edges[:-1])
    return estimate(seen, overlap.clip(0) / overlap.clip(0).sum(axis=1, keepdims=True), 1, take.periodic, layout)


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
