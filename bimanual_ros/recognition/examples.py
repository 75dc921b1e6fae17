"""One performance of a gesture, as tracks: what a model is taught from and keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bimanual_ros.features.packed import OCCLUDED, PackedTracks
from bimanual_ros.geometry import Array
from bimanual_ros.records.tracks import HandTracks

IGNORED_LABEL = "_none"
POSTURE_PREFIX = "_postures/"
CORRECTION_PREFIX = "correction "  # of the name of an example that was taught to mend a mistake


def thinned(count: int, most: int) -> Array:
    """At most so many indices below `count`, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def names_a_gesture(label: str) -> bool:
    return label != IGNORED_LABEL and not label.startswith(POSTURE_PREFIX)


@dataclass(frozen=True)
class Example:
    label: str
    name: str  # tells the teacher which clip is meant
    tracks: Sequence[HandTracks]

    @cached_property
    def packed(self) -> PackedTracks:
        return PackedTracks.of(self.tracks)

    @property
    def is_gesture(self) -> bool:
        return names_a_gesture(self.label)

    @property
    def is_correction(self) -> bool:
        return self.name.startswith(CORRECTION_PREFIX)

    @property
    def shows_a_hand(self) -> bool:
        return bool((self.packed.rows["hands"]["state"] >= OCCLUDED).any())
