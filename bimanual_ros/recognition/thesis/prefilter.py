"""The first level of chapter 6: only gestures that start with a like hand shape are scored."""

from collections.abc import Mapping

import numpy as np

from bimanual_ros.features.observations import PAIR
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.thesis.eigenspace import mahalanobis, project
from bimanual_ros.recognition.thesis.movement import Movement

START_TICKS = 3  # the thesis's five frames
FORWARDED_CLASSES = 2  # its alpha


def start_images(movement: Movement) -> Array:
    """A row a tick: the left hand's image beside the right's."""
    return np.hstack(list(movement.images[:PAIR, :START_TICKS]))


class Prefilter:
    def __init__(self, fitted: Mapping[str, Array]) -> None:
        self._basis, self._centres, self._whitenings = (
            fitted[f"start_{name}"] for name in ("basis", "centres", "whitenings")
        )
        self._starters = fitted["starters"]  # classes x gestures: whether an example starts so
        self._log_peaks = np.linalg.slogdet(self._whitenings)[1]

    def ranked_classes(self, movement: Movement) -> Array:
        centre, _ = project(start_images(movement).mean(axis=0, keepdims=True), self._basis)
        return np.argsort(mahalanobis(centre, self._centres, self._whitenings)[:, 0] / 2 - self._log_peaks)

    def forwarded(self, movement: Movement) -> Array:
        return np.flatnonzero(self._starters[self.ranked_classes(movement)[:FORWARDED_CLASSES]].any(axis=0))
