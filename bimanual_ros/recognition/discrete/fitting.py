"""Teach `discrete`: three eigenspaces with their codebooks, and seven two-state HMMs a gesture (8.2.4)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from hmmlearn.base import BaseHMM

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.discrete.scoring import (
    DIRECTIONS,
    HMMS,
    REGIONS,
    Codebook,
    DiscreteMatcher,
    sequences,
)
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.thesis.calibration import Method, calibrated
from bimanual_ros.recognition.thesis.eigenspace import DIMENSIONS, project
from bimanual_ros.recognition.thesis.eigenspace_fitting import MOST_IMAGES, eigenspace, quantise
from bimanual_ros.recognition.thesis.hand_images import PIXELS
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.recognition.thesis.movement_fitting import classes_of, images_of

CODEWORDS = 128  # 8.2.5
IMAGES_A_CODEWORD = 10  # at least; the thesis's 100 would leave a few examples with a handful of codewords
SYMBOLS = DIRECTIONS + CODEWORDS
RETAKE_LOSS, MOST_MARGIN = 1.8, 1.2
ROUNDS = 3  # of Baum-Welch
# A symbol that the examples happen to lack must stay possible.
CODEWORD_SPREAD = 0.4  # the variance by which a count spreads, in squared distances between neighbouring codewords
DIRECTION_SPREAD = 0.12  # the share of a count that goes to each neighbouring region, and to standing still
OTHER_SEGMENTS = 0.15  # the share of a state's symbols that come from the gesture's other states
ANY_MOVEMENT = 0.05  # and from any taught movement
CONTACT_FLOOR = 0.3  # the chance of a tick of contact where the examples have none, or the reverse


class PartialHMM(BaseHMM):
    """Left to right. A state emits a codeword and a direction, independently. One `fit` is one round."""

    def __init__(self, counts: Array, stay: float, spread: Array, floor: Array) -> None:
        super().__init__(2, transmat_prior=2.0, n_iter=1, params="t", init_params="", implementation="scaling")
        self.counts, self.stay, self.spread, self.floor = counts, stay, spread, floor
        self.startprob_, self.transmat_ = np.array([1.0, 0.0]), np.array([[stay, 1 - stay], [0, 1]])

    def emissions(self) -> Array:
        return _shares(self.counts @ self.spread + self.floor)

    def _init(self, symbols: Array, lengths: Sequence[int] | None = None) -> None:
        self._emissions = self.emissions()

    def _compute_likelihood(self, symbols: Array) -> Array:
        return self._emissions.T[symbols].prod(axis=1)

    def _initialize_sufficient_statistics(self) -> dict[str, Any]:
        return {**super()._initialize_sufficient_statistics(), "counts": np.zeros_like(self.counts)}

    def _accumulate_sufficient_statistics(
        self, stats: dict[str, Any], symbols: Array, lattice: Array, posteriors: Array, *lattices: Array
    ) -> None:
        super()._accumulate_sufficient_statistics(stats, symbols, lattice, posteriors, *lattices)
        np.add.at(stats["counts"].T, symbols, posteriors[:, None])

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        super()._do_mstep(stats)
        self.counts = stats["counts"]


def fit(lessons: Lessons) -> dict[str, Array]:
    classes = classes_of(lessons)
    # Ratios against the taught movements grow with the vocabulary, and so does what a new take loses of them.
    scale = len(classes) / (len(classes) + 1)
    return calibrated(Method(fit_hmms, DiscreteMatcher, RETAKE_LOSS * scale, MOST_MARGIN * scale), classes, lessons)


def fit_hmms(gestures: Sequence[list[Movement]]) -> dict[str, Array]:
    everything = [movement for movements in gestures for movement in movements]
    codebooks = [_codebook(images_of(everything, channel)) for channel in range(3)]
    spreads = [_spread(codebook.codewords) for codebook in codebooks]
    seen: list[list[list[Array]]] = [[[] for _ in gestures] for _ in HMMS]
    for gesture, movements in enumerate(gestures):
        for movement in movements:
            for hmm, symbols, _ in sequences(movement, codebooks):
                seen[hmm][gesture].append(symbols)
    counts = np.array([[_halves(runs) for runs in each] for each in seen])
    ratios, stay = np.zeros(counts.shape, np.float32), np.full(counts.shape[:2], 0.5)
    for hmm, (_, channel) in enumerate(HMMS):
        spread, same_channel = spreads[channel], [other == channel for _, other in HMMS]
        own = counts[same_channel].sum(axis=(0, 2)) @ spread
        any_movement = (_shares(own.sum(axis=0) + 1e-9) + _shares(np.sign(spread.diagonal()))) / 2 + 1e-9
        for gesture, runs in enumerate(seen[hmm]):
            usual = _shares(own[gesture] + any_movement)
            states = np.array([usual, usual])
            if runs:
                trained = _trained(runs, counts[hmm, gesture], spread, usual)
                states, stay[hmm, gesture] = trained.emissions(), trained.transmat_[0, 0]
            mixed = (1 - OTHER_SEGMENTS - ANY_MOVEMENT) * states + OTHER_SEGMENTS * usual
            ratios[hmm, gesture] = np.log(mixed / any_movement + ANY_MOVEMENT)
    touching = np.array([np.concatenate([each.touching for each in movements]).mean() for movements in gestures])
    contact = np.log(np.minimum(CONTACT_FLOOR + 4 * np.array([1 - touching, touching]), 1))
    books = {f"{name}{channel}": array for channel in range(3) for name, array in vars(codebooks[channel]).items()}
    return {**books, "ratios": ratios, "stay": stay, "contact": contact}


def _codebook(images: Array) -> Codebook:
    if not len(images):
        return Codebook(np.zeros((1 + DIMENSIONS, PIXELS), np.float32), np.zeros((1, DIMENSIONS)))
    count = min(len(images) // IMAGES_A_CODEWORD + 1, CODEWORDS)
    images = images[:: len(images) // MOST_IMAGES + 1]
    basis = eigenspace(images)
    codewords, _ = quantise(project(images, basis)[0], count)
    return Codebook(basis, codewords)


def _spread(codewords: Array) -> Array:
    """Symbols x symbols: how a count of one is shared with those that a new take may show in its place."""
    spread = np.zeros((SYMBOLS, SYMBOLS))
    spread[0, 1:DIRECTIONS], spread[1:DIRECTIONS, 0] = 2 * DIRECTION_SPREAD / REGIONS, DIRECTION_SPREAD
    spread[1:DIRECTIONS, 1:DIRECTIONS] = DIRECTION_SPREAD * sum(np.roll(np.eye(REGIONS), way, 0) for way in (-1, 1))
    distances = ((codewords[:, None] - codewords) ** 2).sum(axis=2)
    neighbour = np.median(np.sort(distances, axis=1)[:, :2].max(axis=1)) + 1e-6
    nearness, known = np.exp(-distances / (2 * CODEWORD_SPREAD * neighbour)), slice(-CODEWORDS, None)
    spread[known, known][: len(codewords), : len(codewords)] = nearness / nearness.sum(axis=1, keepdims=True)
    kept = np.arange(DIRECTIONS)
    spread[kept, kept] = 1 - spread[kept].sum(axis=1)
    return spread


def _halves(runs: list[Array]) -> Array:
    """States x symbols: the counts if each state took half of every segment."""
    counts = np.zeros((2, SYMBOLS))
    for symbols in runs:
        np.add.at(counts, (2 * np.arange(len(symbols))[:, None] // len(symbols), symbols), 1)
    return counts


def _trained(runs: list[Array], counts: Array, spread: Array, usual: Array) -> PartialHMM:
    lengths = [len(symbols) for symbols in runs]
    hmm = PartialHMM(counts, max(1 - 2 / float(np.mean(lengths)), 0.5), spread, usual)
    for _ in range(ROUNDS):
        hmm.fit(np.concatenate(runs), lengths)
    return hmm


def _shares(counts: Array) -> Array:
    """The directions sum to one, and so do the shapes."""
    halves = np.split(counts, [DIRECTIONS], axis=-1)
    return np.concatenate([half / half.sum(axis=-1, keepdims=True) for half in halves], axis=-1)
