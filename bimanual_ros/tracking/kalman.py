"""The constant-acceleration Kalman filter of the thesis (5.2 and 7.2), with real time steps."""

import math
from collections.abc import Sequence

JERK_DENSITY = 1e4  # hand sizes²/s⁵: a hand reaches 30 sizes/s² within a tenth of a second
MEASUREMENT_VARIANCE = 0.04**2  # hand sizes²
FIRST_VELOCITY_VARIANCE = 4.0**2  # (hand sizes/s)²
FIRST_ACCELERATION_VARIANCE = 20.0**2  # (hand sizes/s²)²


class KinematicFilter:
    """Position, velocity and acceleration of coordinates that are always measured together.

    They share one covariance, kept in hand sizes. The gain depends only on ratios of variances, so the
    coordinates themselves may be in pixels. Plain floats are several times faster here than arrays.
    """

    __slots__ = ("acceleration", "covariance", "position", "velocity")

    def __init__(self, position: Sequence[float], velocity: Sequence[float] = ()) -> None:
        self.position = list(position)
        self.velocity = list(velocity) or [0.0] * len(position)
        self.acceleration = [0.0] * len(position)
        # The upper triangle, row by row.
        self.covariance = (MEASUREMENT_VARIANCE, 0.0, 0.0, FIRST_VELOCITY_VARIANCE, 0.0, FIRST_ACCELERATION_VARIANCE)

    def ahead(self, step: float) -> list[float]:
        half_square = step * step / 2
        states = zip(self.position, self.velocity, self.acceleration, strict=True)
        return [x + v * step + a * half_square for x, v, a in states]

    def predict(self, step: float) -> None:
        """ΦPΦᵀ + Q for white jerk; the thesis's own expansion in appendix C is misprinted."""
        self.position = self.ahead(step)
        self.velocity = [v + a * step for v, a in zip(self.velocity, self.acceleration, strict=True)]
        xx, xv, xa, vv, va, aa = self.covariance
        half_square = step * step / 2
        row_x = xx + step * xv + half_square * xa
        row_v = xv + step * vv + half_square * va
        row_a = xa + step * va + half_square * aa
        noise = JERK_DENSITY * step
        self.covariance = (
            row_x + step * row_v + half_square * row_a + noise * step**4 / 20,
            row_v + step * row_a + noise * step**3 / 8,
            row_a + noise * step**2 / 6,
            vv + 2 * step * va + step * step * aa + noise * step**2 / 3,
            va + step * aa + noise * step / 2,
            aa + noise,
        )

    def correct(self, measured: Sequence[float], variance: float = MEASUREMENT_VARIANCE) -> None:
        xx, xv, xa, vv, va, aa = self.covariance
        total = xx + variance
        gain_x, gain_v, gain_a = xx / total, xv / total, xa / total
        for index, value in enumerate(measured):
            surprise = value - self.position[index]
            self.position[index] += gain_x * surprise
            self.velocity[index] += gain_v * surprise
            self.acceleration[index] += gain_a * surprise
        self.covariance = (
            xx - gain_x * xx,
            xv - gain_x * xv,
            xa - gain_x * xa,
            vv - gain_v * xv,
            va - gain_v * xa,
            aa - gain_a * xa,
        )

    def log_likelihood(self, measured: float, variance: float) -> float:
        """Of one coordinate in hand sizes, up to a constant, with tails heavy enough for a collision."""
        total = self.covariance[0] + variance
        return -2.5 * math.log1p((measured - self.position[0]) ** 2 / (4 * total)) - math.log(total) / 2

    def copy(self) -> "KinematicFilter":
        twin = KinematicFilter(self.position, self.velocity)
        twin.acceleration, twin.covariance = list(self.acceleration), self.covariance
        return twin
