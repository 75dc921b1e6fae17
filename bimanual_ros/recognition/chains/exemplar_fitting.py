"""Gather the readings of the gestures whose hands are entwined."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.features.observations import ESTIMATED, PAIR, Observations
from bimanual_ros.features.ticks import TICK
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.exemplars import LAG, Exemplars, Likeness, are_apart, readings, swings
from bimanual_ros.recognition.chains.takes import Take
from bimanual_ros.recognition.examples import thinned

# A covered hand is seldom seen, and a lone one is now and then taken for two. This is a mean, so that such accidents
# do not add up over the examples.
LEAST_CONTACT = 0.045  # of the time, in which both hands are detected and touch
APART_SHARE = 0.1  # of the time; hands that part for longer, as in clapping, are read well enough for a chain
LIVELY_SWING = 0.7  # with less, nothing but a chain tells the gesture from its pose held still
PAIRED_SHARE = 0.5  # of an example's time
MOST_READINGS = 400  # of one gesture
THRESHOLD, USUAL_RATIO = -0.4, 0.05  # the second is what a new take's readings reach
CLEARANCE = 0.05  # above a movement that is to be ignored
TELLING_TICKS = 20  # over which a movement to ignore is averaged


def exemplars(gestures: Sequence[Sequence[Take]], ignored: Sequence[Observations]) -> Exemplars | None:
    rows = [(gesture, *_exemplar_set(takes, ignored)) for gesture, takes in enumerate(gestures) if _entwined(takes)]
    if not rows:
        return None
    numbers, known, *columns = zip(*rows, strict=True)
    firsts = np.cumsum([0, *map(len, known[:-1])])
    return Exemplars(np.concatenate(known), firsts, np.array(numbers), *map(np.array, columns))


def _entwined(takes: Sequence[Take]) -> bool:
    if not takes[0].cycles:
        return False
    seen = Observations.joined([take.ticks[take.core] for take in takes])
    seen = seen[np.unique(seen.values, axis=0, return_index=True)[1]]  # the takes overlap
    both_detected = seen.weights[:, -1] > ESTIMATED  # the tracker believes for a while in a hand that it saw once
    contact = (seen.engaged[:, PAIR] * both_detected).mean()
    together = contact >= LEAST_CONTACT and are_apart(seen).mean() < APART_SHARE
    return together and swings(*_readings(takes)).mean() >= LIVELY_SWING


def _readings(takes: Sequence[Take]) -> tuple[Array, Array]:
    values, weights = zip(*(readings(take.ticks) for take in takes), strict=True)
    return np.concatenate(values), np.concatenate(weights)


def _exemplar_set(takes: Sequence[Take], ignored: Sequence[Observations]) -> tuple[Array, float, float, float, bool]:
    values, weights = _readings(takes)
    known = np.unique(values[weights >= weights.max() / 2], axis=0)  # the takes overlap
    known = known[thinned(len(known), MOST_READINGS)]
    unwanted = max((_best_stretch(known, seen) for seen in ignored if len(seen) > LAG), default=-np.inf)
    both_seen = (
        np.mean([take.ticks.present[:, PAIR].mean() for take in takes if take.source == source])
        for source in {take.source for take in takes}
    )
    period = TICK * float(np.median([(take.core.stop - take.core.start) / take.cycles for take in takes]))
    threshold = float(np.clip(unwanted + CLEARANCE, THRESHOLD, USUAL_RATIO))
    return known, threshold, period, swings(values, weights).mean(), min(both_seen) > PAIRED_SHARE


def _best_stretch(known: Array, seen: Observations) -> float:
    values, weights = readings(seen)
    above = ((Likeness(known, np.zeros(1, int)).ratios(values)[..., 0] - THRESHOLD) * weights).mean(axis=1)
    return THRESHOLD + float(np.convolve(above, np.ones(TELLING_TICKS)).max()) / TELLING_TICKS
