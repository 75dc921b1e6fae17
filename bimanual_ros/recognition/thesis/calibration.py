"""Fit one of the thesis's methods, and give it the "none of these" that the thesis lacks.

A movement must fit a gesture about as well as a new take is expected to, which held-out examples show. It may fall
short by half the way to how well the gestures fit each other's examples, which stand in for untaught movement.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.recognition.thesis.movement_fitting import Takes, varied
from bimanual_ros.recognition.thesis.prefilter_fitting import fit_prefilter
from bimanual_ros.recognition.thesis.scorer import Matcher

ENOUGH_HELD_OUT = 10  # examples; each further round of holding out teaches the whole vocabulary again
SILHOUETTE_LOSS = 0.6  # of the usual loss: an outline is steadier than the fingers that a network guesses
MOST_LOSS = 0.65  # of the way from an example to its nearest rival: no new take is guessed to fit worse
OWN_SHARE = 0.5  # of a gesture's expected fit; the rest is the vocabulary's mean, which is less noisy
LEAST_MARGIN = 0.3  # by which a fit may fall short of the expected one
OTHER_HANDS = 1.5  # the fit that a movement loses if no example was made with the same hands
EXPECTED_EVIDENCE = 5.0  # of a take that fits as expected


@dataclass(frozen=True)
class Method:
    fit: Callable[[Sequence[list[Movement]]], dict[str, Array]]
    matcher: Callable[[Mapping[str, Array]], Matcher]
    retake_loss: float  # how much worse than a single example a new take of it usually fits
    most_margin: float  # untaught movement may come closer than the few gestures that were taught


def calibrated(method: Method, gestures: Sequence[Takes], lessons: Lessons) -> dict[str, Array]:
    """`gestures` are the labels', then the garbage classes."""
    taught = [varied(takes) for takes in gestures]
    fitted = method.fit(taught)
    matcher, everything = method.matcher(fitted), np.arange(len(gestures))
    shown = [[any(each.roles == roles for each in movements) for movements in taught] for roles in range(3)]
    handicaps = np.where(shown, 0, OTHER_HANDS)
    own = np.array([np.mean([_fit(matcher, take[0], g) for take in takes]) for g, takes in enumerate(gestures)])
    rivals = np.array([matcher.fits(each, everything).sum(axis=0) - handicaps[each.roles] for each, *_ in taught])
    np.fill_diagonal(rivals, -np.inf)
    usual = method.retake_loss * (SILHOUETTE_LOSS if lessons.kind.steady else 1)
    guess = min(usual, MOST_LOSS * float(np.median((own - rivals).min(axis=1))))
    expected = own - _retake_losses(gestures, own, method, max(guess, 0))
    expected = OWN_SHARE * expected + (1 - OWN_SHARE) * expected.mean()
    margin = np.clip(np.median((expected - rivals).min(axis=1)) / 2, LEAST_MARGIN, method.most_margin)
    if lessons.options.prefilter:
        fitted |= fit_prefilter(taught)
    return {
        **fitted,
        "labelled": np.array(len(lessons.labels)),
        "thresholds": expected - margin + handicaps,
        "shortest": np.array([min(map(len, movements)) for movements in taught]),
        "sharpness": np.array(EXPECTED_EVIDENCE / margin),
    }


def _fit(matcher: Matcher, movement: Movement, gesture: int) -> float:
    return float(matcher.fits(movement, np.array([gesture])).sum())


def _retake_losses(gestures: Sequence[Takes], own: Array, method: Method, guess: float) -> Array:
    """How much worse than its own examples a new take fits each gesture."""
    counts = np.array([len(takes) for takes in gestures])
    losses = [guess / counts.mean()]  # one vote for what is usual, since two examples may be flukes
    for out in range(counts.max() if counts.max() > 1 else 0):
        if len(losses) > ENOUGH_HELD_OUT:
            break
        tested = np.flatnonzero(counts > max(out, 1)).tolist()
        rest = [takes[:out] + takes[out + 1 :] or takes for takes in gestures]
        matcher = method.matcher(method.fit([varied(takes) for takes in rest]))
        losses += [own[gesture] - _fit(matcher, gestures[gesture][out][0], gesture) for gesture in tested]
    return np.where(counts > 1, max(float(np.median(losses)), 0), guess)
