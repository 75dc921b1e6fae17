"""Appendix E: the course of the sides' relative velocity, matched with Gaussian models of a pause and of a pass."""

from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.tracking.blob_occlusion.pause_rule import asynchrony, relative_velocities

LEAST_SPEED = 0.5  # hand sizes/s; slower courses are noise, and are not stretched to full height


def velocity_course(velocities: Array) -> tuple[int, Array]:
    """The axis along which the sides move least alike, and its points (time, relative velocity).

    Time runs from 0 to 1 and the greatest speed is 1, so that one model serves slow and fast movements.
    """
    axis = int(asynchrony(velocities).argmax())
    relative = relative_velocities(velocities)[:, axis]
    return axis, np.column_stack([np.linspace(0, 1, len(relative)), relative / max(abs(relative).max(), LEAST_SPEED)])


class HyperClass:
    """A chain of two-dimensional Gaussians."""

    def __init__(self, means: Array, covariances: Array) -> None:
        self.means, self.covariances = np.asarray(means), np.asarray(covariances)
        self._precisions = np.linalg.inv(self.covariances)
        self._log_peaks = -np.log(2 * np.pi * np.sqrt(np.linalg.det(self.covariances)))

    def log_likelihood(self, points: Array) -> float:
        """Equation E.5, as a mean over the points: each is scored by the Gaussian that suits it best."""
        offsets = points[:, None] - self.means
        distances = np.einsum("pki,kij,pkj->pk", offsets, self._precisions, offsets)
        return float((self._log_peaks - distances / 2).max(axis=1).mean())


@dataclass(frozen=True)
class VelocityModels:
    pauses: tuple[HyperClass, ...]  # by axis
    passes: tuple[HyperClass, ...]

    def verdict(self, velocities: Array) -> tuple[int, float]:
        """An axis, and the log likelihood ratio that the hands went back along it."""
        axis, points = velocity_course(velocities)
        return axis, self.pauses[axis].log_likelihood(points) - self.passes[axis].log_likelihood(points)
