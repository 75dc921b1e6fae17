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
    width: float  # how far apart two people's values usually lie when they make the same gesture
    gain: float = 1.0  # its weight beside the other groups
    jitter: float = 0.3  # in widths, how far apart one person's takes lie; infinite if that is of no use


@dataclass(frozen=True)
class HandKind:
    """As it stands, a hand's `shape` holds the groups' values end to end. A subclass may derive them from it."""

    name: str
    groups: tuple[Group, ...]
    handed: tuple[int, ...] = ()  # the entries of `shape` that change their sign in a mirror
    steady: bool = True  # like an outline, it varies little between people, and differs little between gestures

    silhouette_length: ClassVar[int] = 0
    appearance_length: ClassVar[int] = 0
    has_key_points: ClassVar[bool] = False
    shows_fingers: ClassVar[bool] = False  # by landmarks or by a silhouette

    def __post_init__(self) -> None:
        if not self.groups or not all(group.length > 0 and group.width > 0 and group.gain > 0 for group in self.groups):
            raise InputError(f"hand kind {self.name}: needs groups, each with a length, width and gain above 0")
        if len({group.name for group in self.groups}) < len(self.groups):
            raise InputError(f"hand kind {self.name}: each group needs a name of its own")
        if not all(0 <= index < self.shape_length for index in self.handed):
            raise InputError(f"hand kind {self.name}: handed must count among its {self.shape_length} values, from 0")

    @property
    def shape_length(self) -> int:
        return sum(group.length for group in self.groups)

    def features(self, shapes: Array) -> tuple[list[Array], Array]:
        """Each group's values, and the way from the box's centre to the hand's, in hand sizes. Leading axes stay."""
        edges = np.cumsum([group.length for group in self.groups[:-1]], dtype=int)
        return np.split(shapes, edges, axis=-1), np.zeros((*shapes.shape[:-1], 2), np.float32)

    def key_points(self, shapes: Array) -> Array:
        """For a kind that `has_key_points`: the wrist, the five fingertips and two outer knuckles, as (x, y)."""
        raise NotImplementedError

    def mirror(self, hands: Array) -> None:
        """Turn what packed hands look like into its mirror image, in place."""
        hands["shape"][..., list(self.handed)] *= -1

    def require_fingers(self, needed_by: str) -> None:
        if not self.shows_fingers:
            raise InputError(f"{needed_by} need landmarks or silhouettes, which {self.name} hands do not have")
