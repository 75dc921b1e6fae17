"""Teach the default scorer: chains for each gesture, and how well they must fit."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.chains import Chain, Chains
from bimanual_ros.segments.features import Layout, Observations, layout_for
from bimanual_ros.teaching.lessons import Lessons
from bimanual_ros.teaching.partial_hmm import ChainHMM
from bimanual_ros.teaching.strokes import ticks_of
from bimanual_ros.teaching.takes import Take, best_fits, chain_of, cut_takes
from bimanual_ros.teaching.thresholds import expected_fit, raised_above, threshold

ALIKE = 0.15  # the fit from which takes share a chain
ROUNDS = 2  # of Baum-Welch, which starts from a take and so has little to move
MOST_CHAINS, MOST_CYCLES = 4, 12  # of one gesture


def fit(lessons: Lessons) -> dict[str, Array]:
    layout = layout_for(lessons.detector)
    chains: list[Chain] = []
    gestures, thresholds, expected = [], [], []
    for gesture, examples in enumerate(lessons.gestures):
        takes = cut_takes(examples)
        own = [chain_of(take, layout) for take in takes]
        fits = best_fits(own, [take.ticks for take in takes], layout)
        usual = expected_fit(fits, takes)
        for seed, members in _kinds(fits, MOST_CYCLES if takes[0].periodic else MOST_CHAINS):
            chains.append(_trained(own[seed], [takes[member] for member in members], layout))
            gestures.append(gesture)
            expected.append(usual)
            thresholds.append(threshold(usual, chains[-1], layout))
    ignored = best_fits(chains, [ticks_of(example)[0] for example in lessons.ignored], layout).max(axis=0, initial=-1)
    return {
        **Chains.of(chains).arrays(),
        "gestures": np.array(gestures),
        "thresholds": raised_above(ignored, np.array(thresholds), np.array(expected)).astype(np.float32),
    }


def _kinds(fits: Array, most: int) -> list[tuple[int, Array]]:
    """Groups of takes that are alike, largest first, each with the take that stands for it best."""
    alike = (fits > ALIKE) | np.eye(len(fits), dtype=bool)
    left = np.ones(len(fits), bool)
    kinds: list[tuple[int, Array]] = []
    while left.any() and len(kinds) < most:
        seed = int(np.where(left, (alike * (1 + fits))[left].sum(axis=0), -1).argmax())
        kinds.append((seed, np.flatnonzero(left & alike[:, seed])))
        left &= ~alike[:, seed]
    return kinds


def _trained(chain: Chain, takes: Sequence[Take], layout: Layout) -> Chain:
    takes = [take for take in takes if 2 * len(take.ticks) > len(chain.states.means) + 1]
    if len(takes) < 2:
        return chain
    columns = ([getattr(take.ticks, field.name) for take in takes] for field in fields(Observations))
    hmm = ChainHMM(chain.states, Observations(*map(np.concatenate, columns)), layout)
    for _ in range(ROUNDS):
        hmm.fit(np.arange(len(hmm.seen))[:, None], [len(take.ticks) for take in takes])
    return replace(chain, states=hmm.states, ticks=hmm.occupancy.sum() / len(takes))
