"""The thesis's partial discrete HMMs (8.2): seven of two states a gesture, over codewords and directions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from bimanual_ros.features.observations import PAIR
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.thesis.eigenspace import project
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.recognition.thesis.pauses import PAUSE_SPEED
from bimanual_ros.recognition.thesis.scorer import PauseCutScorer
from bimanual_ros.records.hand_kind import HandKind

HMMS = (*((part, hand) for part in ("begin", "middle", "end") for hand in range(PAIR)), ("occlusion", PAIR))
REGIONS = 8
DIRECTIONS = 1 + REGIONS  # the alphabet starts with these, and goes on with the codewords
# Any image has a nearest codeword, however unlike it is. Only the distortion can say "none of these".
DISTORTION_WEIGHT = 1.0
SMALL_DISTORTION = 8.0  # a squared distance, in which one pixel from black to white is 1


def regions(velocities: Array) -> Array:
    """The regional map (figure 8.6): 0 for no movement, then 1 to 8 anticlockwise from rightward."""
    x, y = velocities.T
    sector = np.rint(np.arctan2(-y, x) / (2 * np.pi) * REGIONS).astype(int) % REGIONS
    return np.where(np.hypot(x, y) < PAUSE_SPEED, 0, 1 + sector)


@dataclass(frozen=True)
class Codebook:
    basis: Array
    codewords: Array

    def nearest(self, images: Array) -> tuple[Array, Array]:
        """Each image's codeword, and its squared distance."""
        points, off_space = project(images, self.basis)
        distances = ((points[:, None] - self.codewords) ** 2).sum(axis=2)
        return distances.argmin(axis=1), distances.min(axis=1) + off_space


def sequences(movement: Movement, codebooks: list[Codebook]) -> Iterator[tuple[int, Array, Array]]:
    """For each segment of each hand: its place in HMMS, symbols as ticks x (codeword, direction), distortions."""
    for part, ticks in movement.segments():
        for channel in [PAIR] if part == "occlusion" else movement.hands:
            codewords, distortions = codebooks[channel].nearest(movement.images[channel, ticks])
            symbols = np.column_stack([DIRECTIONS + codewords, regions(movement.velocities[channel, ticks])])
            yield HMMS.index((part, channel)), symbols, distortions


def forward(emitted: Array, stay: Array) -> Array:
    """The log likelihoods of many two-state left-to-right HMMs (appendix D).

    `emitted` is HMMs x states x ticks, in logs, and `stay` the chance that each keeps its first state. A path is
    only the tick after which it changes state, so the sum over paths needs no recursion.
    """
    first, second = np.cumsum(emitted, axis=2).swapaxes(0, 1)
    paths = first + second[:, -1:] - second + np.log(stay)[:, None] * np.arange(emitted.shape[2])
    paths[:, :-1] += np.log1p(-stay)[:, None]
    return np.logaddexp.reduce(paths, axis=1)


class DiscreteMatcher:
    def __init__(self, fitted: Mapping[str, Array]) -> None:
        self._codebooks = [Codebook(fitted[f"basis{channel}"], fitted[f"codewords{channel}"]) for channel in range(3)]
        self._ratios = fitted["ratios"]  # HMMS x gestures x states x symbols: logs, against any taught movement
        self._stay = fitted["stay"]  # HMMS x gestures
        self._contact = fitted["contact"]  # (apart, touching) x gestures: what a tick of each costs

    def fits(self, movement: Movement, gestures: Array) -> Array:
        fits = np.zeros((3, len(gestures)))
        for hmm, symbols, distortions in sequences(movement, self._codebooks):
            emitted = self._ratios[hmm, gestures][..., symbols].sum(axis=3)
            strangeness = DISTORTION_WEIGHT * np.log1p(distortions / SMALL_DISTORTION).sum()
            fits[HMMS[hmm][1]] += forward(emitted, self._stay[hmm, gestures]) - strangeness
        fits[:PAIR] /= len(movement.hands)
        fits[PAIR] += np.bincount(movement.touching, minlength=2) @ self._contact[:, gestures]
        return fits / len(movement)


def scorer(fitted: Mapping[str, Array], _kind: HandKind) -> PauseCutScorer:
    return PauseCutScorer(DiscreteMatcher(fitted), fitted)
