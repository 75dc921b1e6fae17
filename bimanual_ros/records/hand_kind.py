"""A detector's description of its hands. It travels with every frame's `View`, and a model keeps it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.geometry import Array


@dataclass(frozen=True)
class Group:
    """Features that fail together, and so share one heavy tail."""

    name: str
    length: int
    width: float  # the distance at which the density has fallen by about half
    gain: float = 1.0
    jitter: float = np.inf  # in widths; a direction in which examples vary more than this is widened to match


@dataclass(frozen=True)
class HandKind:
    """As it stands, a hand's `shape` holds the groups' values end to end. A subclass may derive them from it."""

    name: str
    groups: tuple[Group, ...]
    handed: tuple[int, ...] = ()  # the entries of `shape` that change their sign in a mirror
    tells_sides: bool = False  # the shape tells a left hand from a right, whatever the tracker calls it
    steady: bool = False  # like an outline, it varies little between takes, and differs little between gestures

    silhouette_length: ClassVar[int] = 0
    appearance_length: ClassVar[int] = 0
    shows_fingers: ClassVar[bool] = False  # by landmarks or by a silhouette

    def __post_init__(self) -> None:
        if not self.groups or not all(group.length > 0 and group.width > 0 and group.gain > 0 for group in self.groups):
            raise InputError(f"hand kind {self.name}: needs groups, each with a length, width and gain above 0")
        if not all(0 <= index < self.shape_length for index in self.handed):
            raise InputError(f"hand kind {self.name}: handed must count among its {self.shape_length} values, from 0")

    @property
    def shape_length(self) -> int:
        return sum(group.length for group in self.groups)

    def features(self, shapes: Array) -> tuple[list[Array], Array]:
        """Each group's values, and the way from the box's centre to the hand's, in hand sizes. Leading axes stay."""
        edges = np.cumsum([group.length for group in self.groups[:-1]], dtype=int)
        return np.split(shapes, edges, axis=-1), np.zeros((*shapes.shape[:-1], 2), np.float32)

    def mirror(self, hands: Array) -> None:
        """Turn what packed hands look like into its mirror image, in place."""
        hands["shape"][..., list(self.handed)] *= -1

    def require_fingers(self, needed_by: str) -> None:
        if not self.shows_fingers:
            raise InputError(f"{needed_by} need landmarks or silhouettes, which {self.name} hands do not have")
