"""A take's own counter-examples: the hands come to their starting place, and leave without the movement."""

from dataclasses import replace

import numpy as np

from bimanual_ros.features.observations import CHANGE, HEADING, Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chain, Chains
from bimanual_ros.recognition.chains.matching import best_evidence
from bimanual_ros.recognition.chains.takes import Take

READY = 3  # ticks into the stroke, by which the hands have settled in their starting place
HANDICAP, HARMLESS = 0.16, -3.0  # of the evidence that a near miss has, above so little


def near_miss_handicap(chain: Chain, take: Take, layout: Layout) -> float:
    """The evidence that a chain gives up for being like its own start, withdrawn or held."""
    if take.held or take.cycles:  # a pose is its own start, and a cycle has none
        return 0.0
    start = np.arange(min(take.core.start + READY, take.core.stop))
    hold = np.full(take.core.stop - take.core.start, start[-1])
    orders = np.concatenate([start, start[::-1]]), np.concatenate([start, hold, start[::-1]])
    evidence = best_evidence(Chains.of([chain]), [_replayed(take.ticks, order, layout) for order in orders], layout)
    return HANDICAP * max(float(evidence.max()) - HARMLESS, 0)


def _replayed(ticks: Observations, order: Array, layout: Layout) -> Observations:
    """The ticks in that order. Velocities turn round where it runs backwards, and vanish where it stands still."""
    replayed = ticks[order]
    values = replayed.values.copy()
    values[:, layout.find(HEADING, CHANGE)[1]] *= np.sign(np.gradient(order))[:, None]
    return replace(replayed, values=values)
