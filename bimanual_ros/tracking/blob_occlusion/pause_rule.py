"""Chapter 7's rule: hands that pause inside the occlusion rectangle go back, and otherwise they have passed."""

from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array

HORIZONTAL, VERTICAL = 0, 1

# `velocities` is always frames x (left, top, right, bottom), in hand sizes/s.


def relative_velocities(velocities: Array) -> Array:
    """Frames x axes: how fast parallel sides move apart (E.4). Whatever moves both alike drops out."""
    return velocities[:, 2:] - velocities[:, :2]


def asynchrony(velocities: Array) -> Array:
    """The synchronisation model (7.11), by axis: small where parallel sides move as one."""
    return relative_velocities(velocities).std(axis=0, ddof=1)


def slowest(velocities: Array) -> Array:
    """The pause model (7.10) at its least, by axis."""
    return np.hypot(velocities[:, :2], velocities[:, 2:]).min(axis=0)


@dataclass(frozen=True)
class PauseRule:
    pause: float  # hand sizes/s below which a pair of sides has paused
    synchronised: float  # hand sizes/s of asynchrony below which it is positively synchronised

    def verdict(self, velocities: Array) -> tuple[int, bool]:
        """An axis, and whether the hands went back along it.

        The thesis's steps 1 and 2 name the wrong pair; its prose has it right: where one pair of sides is
        synchronised, the pauses of the other decide.
        """
        spread, paused = asynchrony(velocities), slowest(velocities) < self.pause
        telling = int(spread.argmax())
        if spread.min() < self.synchronised:
            return telling, bool(paused[telling])
        for axis in (HORIZONTAL, VERTICAL):
            if paused[axis]:
                return axis, True
        return telling, False
