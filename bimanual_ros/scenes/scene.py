"""A performance as a camera sees it: bright hands before a dim, textured wall."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.records.tracks import Side
from bimanual_ros.scenes.hand_model import FINGER_WIDTH, draw_hand, outline
from bimanual_ros.scenes.performance import Performance, Span

SKIN = (150, 185, 235)  # BGR
WALL_LEVELS = (8, 56)  # its darkest and brightest grey
HANDS_IN_HEIGHT = 6.0  # hand sizes from the picture's top to its bottom
WALL_DISTANCE = 3.0  # times as far as the hands
APPROACH_TIME = 6.0  # s to drive forward and back
EXPOSURE_STEPS = 4  # pictures averaged into a blurred one


@dataclass(frozen=True)
class VirtualCamera:
    width: int = 640  # px
    height: int = 480  # px
    rate: float = 30.0  # frames/s
    pan: float = 0.0  # hand sizes by which the view sways; it rolls a little with that
    approach: float = 0.0  # share of the distance to the hands that it drives forward; the wall grows less
    exposure: float = 0.0  # s; blurs whatever moves


class Scene:
    """`seed` chooses the camera's path. An `obstacle`, in hand sizes, hides whatever is behind it."""

    def __init__(
        self, performance: Performance, camera: VirtualCamera | None = None, seed: int = 0, obstacle: Box | None = None
    ) -> None:
        self.performance = performance
        self.camera = camera or VirtualCamera()
        self.frame_count = int(performance.duration * self.camera.rate) + 1
        self._obstacle = obstacle
        self._unit = min(self.camera.height, self.camera.width * 3 / 4) / HANDS_IN_HEIGHT  # px
        self.hand_size = self._unit * performance.size  # px, before the camera approaches
        rng = np.random.default_rng(seed)
        self._sway_rates = 2 * np.pi * rng.uniform(0.1, 0.7, (3, 3))
        self._sway_phases = rng.uniform(0, 2 * np.pi, (3, 3))

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.performance.spans

    def images(self) -> Iterator[Array]:
        return (self.image(index / self.camera.rate) for index in range(self.frame_count))

    def frames(self, stream: int = 1) -> Iterator[Frame]:
        for index, image in enumerate(self.images()):
            time = index / self.camera.rate
            yield Frame(Moment(stream, index, time, round(time * 1e9), last=index == self.frame_count - 1), image)

    def image(self, time: float) -> Array:
        wall = self._wall(time)
        if not self.camera.exposure:
            return self._draw(wall, time)
        moments = time + np.linspace(-0.5, 0.5, EXPOSURE_STEPS) * self.camera.exposure
        blurred = self._draw(wall.copy(), moments[0])
        for count, moment in enumerate(moments[1:], start=2):
            blurred = cv2.addWeighted(blurred, 1 - 1 / count, self._draw(wall.copy(), moment), 1 / count, 0)
        return blurred

    def boxes(self, time: float) -> dict[Side, Box]:
        """Where the hands truly are, in view or not."""
        outlines, size = self._outlines(time)
        margin = FINGER_WIDTH * size / 2
        right, left = (tuple(np.concatenate([each.min(0) - margin, each.max(0) + margin])) for each in outlines)
        return {"right": right, "left": left}

    def _draw(self, image: Array, time: float) -> Array:
        outlines, size = self._outlines(time)
        for points in outlines:
            draw_hand(image, points, size, SKIN)
        if self._obstacle:
            view = self._view(time, distance=1.0)
            low, high = (np.reshape(self._obstacle, (2, 2)) * self.hand_size @ view[:, :2].T + view[:, 2]).astype(int)
            cv2.rectangle(image, low.tolist(), high.tolist(), (WALL_LEVELS[0],) * 3, cv2.FILLED)
        return image

    def _outlines(self, time: float) -> tuple[list[Array], float]:
        view = self._view(time, distance=1.0)
        linear = view[:, :2] * self.hand_size
        right, left = self.performance.at(time)
        outlines = [outline(right, True) @ linear.T + view[:, 2], outline(left, False) @ linear.T + view[:, 2]]
        return outlines, float(np.hypot(*linear[0]))

    def _view(self, time: float, distance: float) -> Array:
        """2 x 3: from pixels about the optical axis of the camera at rest, at this distance, into the picture."""
        camera = self.camera
        x, y, roll = camera.pan * np.sin(self._sway_rates * time + self._sway_phases).mean(axis=1) * (1, 0.5, 0.06)
        forward = camera.approach * np.sin(np.pi * time / APPROACH_TIME) ** 2
        cos, sin = np.array([np.cos(roll), np.sin(roll)]) * distance / (distance - forward)
        middle_x, middle_y = camera.width / 2 + x * self._unit, camera.height / 2 + y * self._unit
        return np.array([[cos, -sin, middle_x], [sin, cos, middle_y]])

    def _wall(self, time: float) -> Array:
        camera = self.camera
        texture = _texture(camera.width, camera.height)
        if camera.pan or camera.approach:
            view = self._view(time, WALL_DISTANCE)
            view[:, 2] -= view[:, :2] @ (camera.width / 2, camera.height / 2)
            texture = cv2.warpAffine(texture, view, (camera.width, camera.height), borderMode=cv2.BORDER_REFLECT)
        return cv2.cvtColor(texture, cv2.COLOR_GRAY2BGR)


@lru_cache(maxsize=4)
def _texture(width: int, height: int) -> Array:
    rng = np.random.default_rng(0)
    layers = (rng.random((rows, rows * 4 // 3), np.float32) for rows in (6, 18, 54))
    blotches = np.sum([cv2.resize(layer, (width, height), interpolation=cv2.INTER_CUBIC) for layer in layers], axis=0)
    return np.asarray(np.interp(blotches, (blotches.min(), blotches.max()), WALL_LEVELS), np.uint8)
