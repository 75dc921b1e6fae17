"""Teach the default scorer: a chain for each way in which a gesture was shown.

No chain is widened by another example, so a second teacher adds a way of making the gesture and loosens none.
"""

import numpy as np

from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.features.observations import layout_for
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chain, Chains
from bimanual_ros.recognition.chains.cross_fits import cross_fits
from bimanual_ros.recognition.chains.exemplar_fitting import exemplars
from bimanual_ros.recognition.chains.ignoring import counter_examples, leak_handicaps
from bimanual_ros.recognition.chains.near_misses import near_miss_handicap
from bimanual_ros.recognition.chains.takes import ticks_with_motion
from bimanual_ros.recognition.lessons import Lessons

MOST_CHAINS = 6  # of one gesture; twice as many with the mirror images, or for cycles that start at any phase
WAYS_COST = 0.3  # for the log of their examples, as each is one more chance for another movement to fit


def fit(lessons: Lessons) -> dict[str, Array]:
    gestures, layout = cross_fits(lessons), layout_for(lessons.kind)
    unwanted = [ticks_with_motion(example)[0] for example in lessons.ignored]
    corrected = [number for number, example in enumerate(lessons.ignored) if example.is_correction]
    # Exemplars are readings of landmarks. A blob's outline is that of both hands, and repeats well without.
    entwined = exemplars([each.takes for each in gestures if lessons.kind == LANDMARKS], unwanted)
    numbers: list[int] = []
    chains: list[Chain] = []
    handicaps: list[float] = []
    for number, each in enumerate(gestures):
        most = MOST_CHAINS * (2 if lessons.options.either_hand or each.takes[0].cycles else 1)
        # Exemplars give their gesture's evidence, so one chain is enough to stand for it.
        corrections = [source for source, example in lessons.gestures[number] if example.is_correction]
        typical = each.typical(1) if entwined and number in entwined.gestures else each.typical(most, corrections)
        ways = WAYS_COST * np.log(len({each.takes[take].source for take in typical}))
        own = [each.chains[take] for take in typical]
        counters = counter_examples(own, unwanted, corrected, layout) if unwanted else []
        chains += [*own, *counters]
        numbers += [number] * (len(own) + len(counters))
        handicaps += [ways + near_miss_handicap(each.chains[take], each.takes[take], layout) for take in typical]
        handicaps += [0.0] * len(counters)
    joined, owners = Chains.of(chains), np.array(numbers)
    leaks = leak_handicaps(joined, owners, [each.takes for each in gestures], layout)
    fitted = joined.arrays() | {"gestures": owners, "handicaps": handicaps + leaks}
    return fitted | (entwined.arrays() if entwined else {})
