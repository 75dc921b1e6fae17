"""A frame seen upright. Only the parts that are asked for are ever turned or scaled, so resolution costs nothing."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from bimanual_ros.geometry import Array, Box

WORKING_SIDE = 640  # px; the longest side that a classical detector sees
THUMBNAIL_SIDE = 160  # px; the longest side on which change and camera motion are measured

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True, slots=True)
class Window:
    """A square in the upright picture."""

    x: float  # px, of its centre
    y: float
    side: float  # px
    angle: float = 0.0  # rad, clockwise

    def placement(self, resolution: int) -> Array:
        """2 x 3: from a place in a cut-out of `resolution` pixels a side to its place in the picture."""
        cos, sin = (self.side / resolution * part for part in (math.cos(self.angle), math.sin(self.angle)))
        half = resolution / 2
        return np.array([[cos, -sin, self.x - (cos - sin) * half], [sin, cos, self.y - (sin + cos) * half]])


class Orientation:
    """Relates the camera's own frame to the upright, unmirrored picture."""

    def __init__(self, width: int, height: int, rotation: int = 0, mirrored: bool = False) -> None:
        self.frame_size = (width, height)
        self.size = (height, width) if rotation % 180 else (width, height)
        self._rotation, self._mirrored = rotation, mirrored
        self.is_upright = not (rotation or mirrored)
        turn = np.linalg.matrix_power(np.array([[0.0, -1.0], [1.0, 0.0]]), rotation // 90)
        self.upright = np.diag([-1.0 if mirrored else 1.0, 1.0]) @ turn
        self.to_frame = np.eye(3)
        self.to_frame[:2, :2] = self.upright.T
        self.to_frame[:2, 2] = (np.array(self.frame_size) - self.upright.T @ self.size) / 2
        self.from_frame = np.linalg.inv(self.to_frame)

    def turned(self, image: Array) -> Array:
        if self._rotation:
            image = cv2.rotate(image, _TURNS[self._rotation])
        return cv2.flip(image, 1) if self._mirrored else image

    def frame_box(self, box: Box) -> Box:
        """An upright box in the camera's own pixels."""
        (a, b, shift_x), (c, d, shift_y), _ = self.to_frame.tolist()
        left, top, right, bottom = box
        x0, x1 = sorted((a * left + b * top + shift_x, a * right + b * bottom + shift_x))
        y0, y1 = sorted((c * left + d * top + shift_y, c * right + d * bottom + shift_y))
        return x0, y0, x1, y1


class Picture:
    """Places are upright pixels at the frame's own resolution, with (0, 0) at the outer corner.

    `time` is in seconds since the detector was restarted.
    """

    def __init__(self, image: Array, orientation: Orientation, time: float, *, from_working: bool = False) -> None:
        """`from_working` spares a large frame a second reading, where the working picture is made anyway."""
        if image.shape[:2] == (1, 1):  # OpenCV 4.5 cannot enlarge one pixel
            image = image.repeat(2, axis=0).repeat(2, axis=1)
        self._image, self.orientation, self.time, self._from_working = image, orientation, time, from_working
        self.width, self.height = orientation.size

    @property
    def whole(self) -> Window:
        return Window(self.width / 2, self.height / 2, max(self.width, self.height))

    def cut(self, window: Window, resolution: int, border: int = cv2.BORDER_CONSTANT) -> Array:
        """The window's BGR pixels, taken from the full frame."""
        matrix = window.placement(resolution)
        if not self.orientation.is_upright:
            matrix = self.orientation.to_frame[:2] @ np.vstack([matrix, (0, 0, 1)])
        (a, b, x), (c, d, y) = matrix.tolist()
        matrix[:, 2] = x + (a + b - 1) / 2, y + (c + d - 1) / 2  # OpenCV counts from the first pixel's centre
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self._image, matrix, (resolution, resolution), flags=flags, borderMode=border)

    @cached_property
    def image(self) -> Array:
        """Upright BGR, at the frame's own resolution."""
        return self.orientation.turned(self._image)

    @cached_property
    def working(self) -> Array:
        """Upright, no larger than `WORKING_SIDE`."""
        if (excess := max(self.width, self.height) / WORKING_SIDE) <= 1:
            return self.orientation.turned(self._converted(self._image))
        # Beyond twice the size, interpolation skips most pixels anyway, and only costs more.
        stride, method = (int(excess), cv2.INTER_NEAREST) if excess > 2 else (1, cv2.INTER_LINEAR)
        rows = self._converted(self._image[::stride])
        return self.orientation.turned(cv2.resize(rows, _size_for(self._image, WORKING_SIDE), interpolation=method))

    def _converted(self, pixels: Array) -> Array:
        return pixels

    @cached_property
    def thumbnail(self) -> Array:
        """Upright. Sampled at twice its size and then averaged: nearly as smooth as averaging every pixel."""
        source = self.working if self._from_working else self._image
        sampled = cv2.resize(source, _size_for(source, 2 * THUMBNAIL_SIDE))
        thumbnail = cv2.resize(sampled, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return thumbnail if self._from_working else self.orientation.turned(thumbnail)

    @property
    def grey_thumbnail(self) -> Array:
        return cv2.cvtColor(self.thumbnail, cv2.COLOR_BGR2GRAY)

    @property
    def thumbnail_scale(self) -> float:
        """The picture's pixels in one of the thumbnail's."""
        return max(self.width, self.height) / THUMBNAIL_SIDE

    def thumbnail_part(self, box: Box) -> tuple[slice, slice]:
        scale = self.thumbnail_scale
        left, top, right, bottom = (max(round(side / scale), 0) for side in box)
        return slice(top, bottom), slice(left, right)

    def fitted(self, x: float, y: float, side: float) -> Window:
        """The window nearest to the one asked for that wastes no room outside the picture."""
        side = min(side, max(self.width, self.height))
        x, y = (
            min(max(place, side / 2), extent - side / 2) if side < extent else extent / 2
            for place, extent in ((x, self.width), (y, self.height))
        )
        return Window(x, y, side)


class GreyPicture(Picture):
    """Its working picture and thumbnail have one channel, which is much quicker to scale than three."""

    def __init__(self, image: Array, orientation: Orientation, time: float) -> None:
        super().__init__(image, orientation, time, from_working=True)

    @property
    def grey_thumbnail(self) -> Array:
        return self.thumbnail

    def _converted(self, pixels: Array) -> Array:
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def _size_for(image: Array, longest: int) -> tuple[int, int]:
    scale = longest / max(image.shape[:2])
    height, width = (2 * max(1, round(side * scale / 2)) for side in image.shape[:2])
    return width, height


def square(x: float, y: float, half: float) -> Box:
    return x - half, y - half, x + half, y + half


def turning(angle: float) -> Array:
    """2 x 2: turns a direction in the picture clockwise."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])
