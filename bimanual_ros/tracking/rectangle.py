"""A rectangle followed by its four sides (thesis 7.2), in a picture that may itself be moving."""

import math
from collections.abc import Sequence

from bimanual_ros.geometry import Box, centre
from bimanual_ros.tracking.kalman import KinematicFilter

Affine = Sequence[Sequence[float]]  # 2 x 3


class Rectangle(KinematicFilter):
    """Positions are pixels of the newest frame. Velocities are against the still scene."""

    __slots__ = ()

    @property
    def box(self) -> Box:
        return as_box(self.position)

    @property
    def centre_velocity(self) -> tuple[float, float]:
        left, top, right, bottom = self.velocity
        return (left + right) / 2, (top + bottom) / 2

    def follow_camera(self, motion: Affine) -> None:
        (xx, xy, shift_x), (yx, yy, shift_y) = motion
        left, top, right, bottom = self.position
        x, y = (left + right) / 2, (top + bottom) / 2
        scale = zoom(motion)
        moved = xx * x + xy * y + shift_x, yx * x + yy * y + shift_y
        self.position = list(box_around(moved, (right - left) * scale, (bottom - top) * scale))
        self.velocity = [scale * side for side in self.velocity]

    def glide(self, velocity: tuple[float, float]) -> None:
        """Go on at this velocity with the present width and height."""
        self.velocity = [*velocity, *velocity]
        self.acceleration = [0.0] * 4

    def move_to(self, place: tuple[float, float]) -> None:
        self.position = list(box_around(place, *extent(self.box)))


def zoom(motion: Affine) -> float:
    (xx, xy, _), (yx, yy, _) = motion
    return math.sqrt(abs(xx * yy - xy * yx))


def as_box(sides: Sequence[float]) -> Box:
    """Opposite sides are filtered apart, so those of a fast-shrinking rectangle can cross."""
    left, top, right, bottom = sides
    if left > right:
        left, right = right, left
    if top > bottom:
        top, bottom = bottom, top
    return left, top, right, bottom


def box_around(place: tuple[float, float], width: float, height: float) -> Box:
    x, y = place
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def extent(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def offset(first: Box, second: Box) -> tuple[float, float]:
    """From the first box's centre to the second's."""
    (x0, y0), (x1, y1) = centre(first), centre(second)
    return x1 - x0, y1 - y0


def clearance(first: Box, second: Box) -> float:
    """The gap between two boxes, in pixels; negative when they intersect."""
    return max(first[0] - second[2], second[0] - first[2], first[1] - second[3], second[1] - first[3])
