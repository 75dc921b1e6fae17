"""Hands as SVG, drawn from their tracks: stick figures from landmarks, and ovals from anything else."""

from collections.abc import Iterator

import numpy as np

from bimanual_ros.features.landmarks import LANDMARKS, POINTS
from bimanual_ros.features.packed import OCCLUDED, SIDES
from bimanual_ros.features.ticks import TICK
from bimanual_ros.geometry import Array
from bimanual_ros.history.comparison import Stretch

UNIT = 40  # SVG units in a hand size
BORDER = 0.3  # hand sizes
PAUSE = 12  # ticks for which an animation rests on its last frame
_STROKES = [[0, 1, 2, 3, 4], [0, 5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [0, 17, 18, 19, 20], [5, 9, 13, 17]]
_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 17)).view(float).reshape(-1, 2) / 2


class Figure:
    """Upright, and in hand sizes, so that people at different distances are drawn alike."""

    def __init__(self, stretch: Stretch) -> None:
        rows, hands = stretch.rows, stretch.rows["hands"]
        self._seen = hands["state"] >= OCCLUDED
        scale = UNIT / (np.median(hands["size"][self._seen]) if self._seen.any() else UNIT)
        upright = rows["upright"].transpose(0, 2, 1) * scale
        self._centres = (hands["box"][..., :2] + hands["box"][..., 2:]) / 2 @ upright
        if stretch.kind == LANDMARKS:
            points = hands["shape"].reshape(*hands.shape, POINTS, 3)[..., :2] * (hands["size"] * scale)[..., None, None]
            self._strokes = _STROKES
        else:
            points = _CIRCLE * ((hands["box"][..., 2:] - hands["box"][..., :2]) @ np.abs(upright))[:, :, None]
            self._strokes = [list(range(len(_CIRCLE)))]
        self._points = points + self._centres[:, :, None]
        faces = rows["face"].reshape(-1, 2, 2) @ upright
        faces = faces[~np.isnan(faces).any(axis=(1, 2))]
        self._face = np.empty((0, 2))
        if len(faces):
            corners = np.median(faces, axis=0)
            self._face = corners.mean(axis=0) + _CIRCLE * np.abs(corners[1] - corners[0])
        drawn = np.concatenate([self._points[self._seen].reshape(-1, 2), self._face])
        low, high = (drawn.min(axis=0), drawn.max(axis=0)) if len(drawn) else np.zeros((2, 2))
        self._middle, self.side = (low + high) / 2, float((high - low).max() + 2 * BORDER * UNIT)

    def still(self, tick: int, side: float) -> str:
        """With each hand's way there."""
        hands = "".join(f'<path class="{name}" d="{self._hand(tick, hand)}"/>' for hand, name in enumerate(SIDES))
        return self._svg(side, "".join(self._trails(tick + 1)) + hands)

    def animated(self, side: float, ticks: int) -> str:
        """It loops after so many ticks and a pause. SVG's own animation needs no script."""
        count, hands = len(self._seen), []
        for hand, name in enumerate(SIDES):
            frames = [self._hand(min(tick, count - 1), hand) for tick in range(ticks + PAUSE)]
            timing = f'dur="{len(frames) * TICK:.2f}s" calcMode="discrete" repeatCount="indefinite"'
            animation = f'<animate attributeName="d" values="{";".join(frames)}" {timing}/>'
            hands.append(f'<path class="{name}" d="{frames[count // 2]}">{animation}</path>')
        return self._svg(side, "".join([*self._trails(count), *hands]))

    def _svg(self, side: float, content: str) -> str:
        left, top = self._middle - side / 2
        face = f'<path class="face" d="{_line(self._face)}"/>'
        return (
            f'<svg class="figure" role="img" viewBox="{left:.0f} {top:.0f} {side:.0f} {side:.0f}">{face}{content}</svg>'
        )

    def _hand(self, tick: int, hand: int) -> str:
        points = self._points[tick, hand]
        return "".join(_line(points[stroke]) for stroke in self._strokes) if self._seen[tick, hand] else "M0 0"

    def _trails(self, until: int) -> Iterator[str]:
        for hand, name in enumerate(SIDES):
            way = self._centres[:until, hand][self._seen[:until, hand]]
            yield f'<path class="{name} trail" d="{_line(way)}"/>'


def _line(points: Array) -> str:
    return "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in points.tolist()) if len(points) else ""
