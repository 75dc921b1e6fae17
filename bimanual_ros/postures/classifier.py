"""Taught postures: a Gaussian cluster an example, judged by maximum likelihood (thesis 3.2.2, textbook 2.1.3.2)."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from bimanual_ros.geometry import Array, centre
from bimanual_ros.postures.features import TURNS, has_landmarks, shape_vector, shows_shape
from bimanual_ros.postures.rules import BUILT_IN, built_in_posture
from bimanual_ros.recognition.examples import POSTURE_PREFIX, Example, thinned
from bimanual_ros.records.tracks import HandTrack

SAMPLES, TURNED_SAMPLES = 30, 4  # frames of one example
RAISED = 1.0  # hand sizes below its highest place within which a hand counts as showing its posture
EIGENVECTORS = 8
NOISE = 0.01  # variance that every direction has, in shape vectors' units
KEEPING_DISTANCE = 1.25  # a posture is taken within a distance of 1, and kept within this
MIRROR_COST = 0.2  # so that where both were taught, pointing left is not the mirror image of pointing right


class PostureClassifier:
    """A taught posture comes first. A built-in one remains unless its name or its shape was taught."""

    def __init__(self, examples: Iterable[Example]) -> None:
        shown = [
            (example.label.removeprefix(POSTURE_PREFIX), hands)
            for example in examples
            if example.label.startswith(POSTURE_PREFIX) and (hands := held_hands(example))
        ]
        taught = dict.fromkeys(label for label, _ in shown)
        renamed = {name for name, (_, hands) in product(BUILT_IN, shown) if _mostly(name, hands)}
        self._built_in = [name for name in BUILT_IN if name not in renamed and name not in taught]
        self.labels = (*taught, *self._built_in)
        self._clusters = _Clusters(shown) if shown else None

    def classify(self, hand: HandTrack, held: str | None = None) -> str | None:
        """`held` is the posture that this hand is in."""
        if self._clusters:
            label, distance = self._clusters.nearest(shape_vector(hand))
            if distance < (KEEPING_DISTANCE if label == held else 1):
                return label
        return name if (name := built_in_posture(hand)) in self._built_in else None

    def look_alikes(self) -> list[tuple[str, str]]:
        """Pairs of taught postures that are so close that each would pass for the other."""
        return self._clusters.overlapping() if self._clusters else []


def held_hands(example: Example) -> list[HandTrack]:
    """The frames in which the clip shows its posture: the higher hand, while raised and in its usual shape."""
    example.packed.kind.require_fingers("postures")
    heights, hands = [], []
    for tracks in example.tracks:
        seen = [(-tracks.view.upright[1] @ centre(hand.box), hand) for hand in tracks.hands if shows_shape(hand)]
        if seen:
            height, hand = max(seen, key=lambda each: each[0])
            heights.append(height)
            hands.append(hand)
    if not hands:
        return []
    top = np.quantile(heights, 0.9)
    hands = [hand for height, hand in zip(heights, hands, strict=True) if top - height < RAISED * hand.size]
    hands = [hands[index] for index in thinned(len(hands), SAMPLES)]
    vectors = np.array([shape_vector(hand) for hand in hands])
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    return [hands[index] for index in np.flatnonzero(distances[distances.sum(axis=1).argmin()] < 1)]


def _mostly(name: str, hands: Sequence[HandTrack]) -> bool:
    return 2 * sum(built_in_posture(hand) == name for hand in hands) > len(hands)


class _Clusters:
    """All share one covariance: the same in every direction, and more along the eigenvectors of held hands' wobble."""

    def __init__(self, shown: Sequence[tuple[str, Sequence[HandTrack]]]) -> None:
        self._labels, means, costs, wobble = [], [], [], []
        for label, hands in shown:
            vectors = np.array([shape_vector(hand) for hand in hands])
            wobble.append(vectors - vectors.mean(axis=0))
            # Turning a picture is slow, and a few of them make a good mean.
            turns, most = ([0], SAMPLES) if has_landmarks(hands[0]) else (TURNS, TURNED_SAMPLES)
            sample = [hands[index] for index in thinned(len(hands), most)]
            for mirrored, turn in product((False, True), turns):
                self._labels.append(label)
                means.append(np.mean([shape_vector(hand, mirrored=mirrored, turn=turn) for hand in sample], axis=0))
                costs.append(MIRROR_COST * mirrored)
        residuals = np.concatenate(wobble)
        _, singular_values, eigenvectors = np.linalg.svd(residuals, full_matrices=False)
        variances = singular_values[:EIGENVECTORS] ** 2 / len(residuals)
        self._eigenvectors = eigenvectors[:EIGENVECTORS]
        self._shrinkage = 1 - np.sqrt(NOISE / (NOISE + variances))
        self._means, self._costs = self._whitened(np.array(means)), np.array(costs)
        self._mean_norms = (self._means**2).sum(axis=1)

    def nearest(self, vector: Array) -> tuple[str, float]:
        """With one covariance, the likeliest cluster is the nearest by Mahalanobis distance."""
        whitened = self._whitened(vector)
        squared = self._mean_norms - 2 * self._means @ whitened + whitened @ whitened
        best = int((squared + self._costs).argmin())
        return self._labels[best], max(squared[best], 0) ** 0.5

    def overlapping(self) -> list[tuple[str, str]]:
        squared = self._mean_norms[:, None] - 2 * self._means @ self._means.T + self._mean_norms
        as_taught = self._costs == 0
        close = np.argwhere((squared < 1) & as_taught & as_taught[:, None])
        return sorted({(self._labels[a], self._labels[b]) for a, b in close if self._labels[a] < self._labels[b]})

    def _whitened(self, vectors: Array) -> Array:
        return vectors - (vectors @ self._eigenvectors.T * self._shrinkage) @ self._eigenvectors
