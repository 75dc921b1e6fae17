"""Gaussian HyperClasses and bipartite graph matching (4.3), for each hand that takes part."""

from collections.abc import Mapping

import numpy as np

from bimanual_ros.features.observations import PACE
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.thesis.eigenspace import DIMENSIONS, mahalanobis, project
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.recognition.thesis.scorer import PauseCutScorer
from bimanual_ros.records.hand_kind import HandKind

VERTICES = 16  # of every graph, as in the worked examples of 4.4
LONGEST_PIECE = 4  # ticks; the mean of a longer piece of a repeated movement lies nowhere on its cycle
HEADING_WEIGHT = 5.0  # the length of a brisk hand's heading, in the eigenspace's units
NEARNESS_WEIGHT = 2.0  # against the log of the published likelihood
NO_HYPERCLASS = -8.0  # the fit of a hand that took no part in any example


def headings(velocities: Array) -> Array:
    """Two more coordinates of a trajectory: by shape alone, a swipe is the same whichever way it goes."""
    return HEADING_WEIGHT * velocities / (np.linalg.norm(velocities, axis=-1, keepdims=True) + PACE)


def centres_of_gravity(trajectory: Array) -> Array:
    """Of VERTICES equally long pieces (figure 4.10). A short trajectory's points are shared among them."""
    middles = (np.arange(VERTICES, dtype=np.float32)[:, None] + 0.5) * (len(trajectory) / VERTICES)
    length, offsets = min(len(trajectory) / VERTICES, LONGEST_PIECE), middles - np.arange(len(trajectory), dtype="f4")
    shares = (offsets + length / 2).clip(0, 1) - (offsets - length / 2).clip(0, 1)
    return shares @ trajectory / length


def matched(weights: Array) -> Array:
    """4.3.4 on graphs x classes x input vertices: the weight of the edge that each class keeps, or 0 for none."""
    strongest = weights.argmax(axis=-2)[..., None, :] == np.arange(weights.shape[-2])[:, None]
    return (weights * strongest).max(axis=-1)


def likelihood(kept: Array) -> Array:
    """Equation 4.12, n (m + 1) / 2Y, for n edges of mean weight m."""
    return (np.count_nonzero(kept, axis=-1) + kept.sum(axis=-1)) / (2 * kept.shape[-1])


class GraphMatcher:
    def __init__(self, fitted: Mapping[str, Array]) -> None:
        self._hyperclass = fitted["hyperclass"]  # hands x gestures: a row of the others, or -1
        self._bases, self._centres, self._whitenings, self._off_space = (
            fitted[name] for name in ("bases", "centres", "whitenings", "off_space")
        )

    def fits(self, movement: Movement, gestures: Array) -> Array:
        fits = np.zeros((3, len(gestures)))
        for hand in movement.hands:
            rows = self._hyperclass[hand, gestures]
            fits[hand] = NO_HYPERCLASS
            fits[hand, rows >= 0] = self._fit(movement.images[hand], movement.velocities[hand], rows[rows >= 0])
        return fits / len(movement.hands)

    def _fit(self, images: Array, velocities: Array, rows: Array) -> Array:
        points, off_space = project(centres_of_gravity(images), self._bases[rows])
        course = np.broadcast_to(centres_of_gravity(headings(velocities)), (len(rows), VERTICES, 2))
        distances = mahalanobis(np.concatenate([points, course], axis=2), self._centres[rows], self._whitenings[rows])
        distances = distances / (DIMENSIONS + 2) + (off_space / self._off_space[rows, None])[:, None]
        # 4.12 needs weights of 0 to 1, so each is its Gaussian against the peak, and per dimension.
        published = likelihood(matched(np.exp(-np.minimum(distances, 1000, dtype=float) / 2)))
        # Any trajectory matches some vertices, however far off it runs. Only nearness can say "none of these".
        nearness = -np.log1p(distances.min(axis=1)).mean(axis=1) - np.log1p(distances.min(axis=2)).mean(axis=1)
        return np.log(published) + NEARNESS_WEIGHT * nearness / 2


def scorer(fitted: Mapping[str, Array], _kind: HandKind) -> PauseCutScorer:
    return PauseCutScorer(GraphMatcher(fitted), fitted)
