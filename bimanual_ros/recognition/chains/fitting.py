"""Teach the default scorer: chains for each gesture, and how well they must fit."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.features.observations import Layout, Observations, layout_for
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chain, Chains
from bimanual_ros.recognition.chains.emissions import Emissions
from bimanual_ros.recognition.chains.estimation import best_fits
from bimanual_ros.recognition.chains.partial_hmm import ChainHMM
from bimanual_ros.recognition.chains.repertoire_fitting import repertoires
from bimanual_ros.recognition.chains.study import studies_of
from bimanual_ros.recognition.chains.takes import Take
from bimanual_ros.recognition.chains.thresholds import raised_above, thresholds
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.strokes import ticks_of

ALIKE = 0.25  # takes share a chain if they fit each other within this of the expected fit
UNLIKE = -0.3  # but never below this fit
ROUNDS = 2  # of Baum-Welch, which starts from a take and so has little to move
MOST_CHAINS, MOST_CYCLES = 4, 12  # of one gesture


def fit(lessons: Lessons) -> dict[str, Array]:
    layout, studies = layout_for(lessons.kind), studies_of(lessons)
    unwanted = [ticks_of(example)[0] for example in lessons.ignored]
    # A repertoire holds readings of landmarks. A blob's outline is that of both hands, and repeats well without.
    entwined = repertoires([each.takes for each in studies if lessons.kind == LANDMARKS], unwanted)
    chains: list[Chain] = []
    gestures = []
    for gesture, study in enumerate(studies):
        kinds = _kinds(study.fits, study.expected, study.takes[0].periodic)
        # A repertoire gives its gesture's evidence, so one chain is enough to stand for it.
        for seed, members in kinds[:1] if entwined and gesture in entwined.gestures else kinds:
            chains.append(_trained(study.chains[seed], [study.takes[member] for member in members], layout))
            gestures.append(gesture)
    joined, usual = Chains.of(chains), np.array([study.expected for study in studies])[gestures]
    counts = np.array([len(dict(examples)) for examples in lessons.gestures])[gestures]
    ignored = best_fits(chains, unwanted, layout).max(axis=0, initial=-1)
    least = raised_above(ignored, thresholds(joined, usual, counts, lessons.kind), usual)
    fitted = joined.arrays() | {"gestures": np.array(gestures), "thresholds": least.astype(np.float32)}
    return fitted | (entwined.arrays() if entwined else {})


def _kinds(fits: Array, expected: float, periodic: bool) -> list[tuple[int, Array]]:
    """Groups of takes that are alike, largest first, each with the take that stands for it best."""
    # Clean cycles get less room, or those that start half a period apart would be blurred into one.
    room, most = (ALIKE * (1 - expected), MOST_CYCLES) if periodic else (ALIKE, MOST_CHAINS)
    alike = (fits > max(expected - room, UNLIKE)) | np.eye(len(fits), dtype=bool)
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
    seen = Emissions(Chains.of([chain]), layout).oriented(Observations.joined([take.ticks for take in takes]))
    hmm = ChainHMM(chain, seen, layout)
    for _ in range(ROUNDS):
        hmm.fit(np.arange(len(hmm.seen))[:, None], [len(take.ticks) for take in takes])
    return hmm.chain
