"""A movement that has been cut out, as the thesis's scorers see it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from bimanual_ros.features.observations import PAIR
from bimanual_ros.features.packed import OCCLUDED
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.thesis.hand_images import PIXELS, hand_images, occlusion_images
from bimanual_ros.records.segments import Part

FLICKER = 5  # ticks, of which most must agree that the hands touch


@dataclass(frozen=True)
class Movement:
    """The channels are the left hand, the right hand and their occlusion."""

    start: float  # s
    end: float
    images: Array  # channels x ticks x pixels; blank for an idle hand, and for the occlusion while there is none
    velocities: Array  # channels x ticks x (x, y), hand sizes/s
    touching: Array  # a flag a tick
    takes_part: Array  # a flag a hand

    @classmethod
    def of(cls, rows: Array, takes_part: Array) -> "Movement":
        """From a packed frame a tick. A hand that takes part must be seen in one of them."""
        present = rows["hands"]["state"] >= OCCLUDED
        images, velocities = np.zeros((3, len(rows), PIXELS), np.float32), np.zeros((3, len(rows), 2), np.float32)
        for side in np.flatnonzero(takes_part).tolist():
            seen = rows[_nearest(present[:, side])]
            images[side], velocities[side] = hand_images(seen, side), seen["hands"]["velocity"][:, side]
        contact = ~np.isnan(rows["occlusion"][:, 0]) & present.all(axis=1) & takes_part.all()
        touching = np.convolve(np.pad(contact, FLICKER // 2, "edge"), np.ones(FLICKER), "valid") > FLICKER / 2
        if touching.any():
            images[PAIR, touching] = occlusion_images(rows[_nearest(contact)[touching]])
        velocities[PAIR] = velocities[:PAIR].mean(axis=0)
        return cls(float(rows["time"][0]), float(rows["time"][-1]), images, velocities, touching, takes_part)

    def __len__(self) -> int:
        return len(self.touching)

    @cached_property
    def hands(self) -> list[int]:
        return np.flatnonzero(self.takes_part).tolist()

    @property
    def roles(self) -> int:
        """0 for the left hand alone, 1 for the right alone, 2 for both."""
        return PAIR if self.takes_part.all() else self.hands[0]

    def segments(self) -> Iterator[tuple[Part, slice]]:
        """8.2.2. A movement with no occlusion is all beginning."""
        edges = [0, *(np.flatnonzero(np.diff(self.touching)) + 1).tolist(), len(self)]
        for start, stop in pairwise(edges):
            apart: Part = "begin" if start == 0 else "end" if stop == len(self) else "middle"
            yield "occlusion" if self.touching[start] else apart, slice(start, stop)


def _nearest(known: Array) -> Array:
    """For each tick, the nearest one that is known."""
    ticks = np.flatnonzero(known)
    return ticks[np.searchsorted((ticks[:-1] + ticks[1:]) / 2, np.arange(len(known)))]
