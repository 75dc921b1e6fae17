"""Ids for the people in view. One who is lost for a moment is known again by place, size and the clothes' colour."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array

MEMORY = 10.0  # s for which someone who is out of sight keeps their id
STRAY, WALKING = 1.5, 3.0  # face sizes, and face sizes/s, by which they may be elsewhere when they are found again
FARTHEST = 6.0  # face sizes; about a metre
SIZE_RATIO = 1.4  # by which their face may have grown or shrunk
TORSO = (-0.9, 1.0, 0.9, 3.0)  # face sizes from the face's centre
OTHER_CLOTHES = 0.25  # a colour channel that differs by this share of the brighter colour is of other clothes
DARK = 80.0  # levels; hands and prints change the colour of darker clothes by more than that share


@dataclass(eq=False)
class Sighting:
    """Where someone's face was last seen."""

    x: float  # px
    y: float
    size: float
    seen: float  # s


class People:
    """Outlasts a cut in the video, which may be no more than a lamp or a jolt."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._last: dict[int, tuple[Sighting, Array | None]] = {}

    def remembers(self, person: int, time: float) -> bool:
        return person in self._last and time - self._last[person][0].seen < MEMORY

    def sightings(self) -> list[Sighting]:
        return [sighting for sighting, _ in self._last.values()]

    def note(self, person: int, sighting: Sighting, picture: Picture) -> None:
        self._last[person] = sighting, _clothes(sighting, picture)

    def identify(self, sighting: Sighting, picture: Picture, elsewhere: set[int]) -> int:
        """The id for a newly found face. Those in `elsewhere` are seen in another place."""
        self._last = {person: last for person, last in self._last.items() if self.remembers(person, picture.time)}
        clothes = _clothes(sighting, picture)
        distances = {
            person: _distance(last, sighting)
            for person, (last, worn) in self._last.items()
            if person not in elsewhere and _could_become(last, sighting) and _are_alike(worn, clothes)
        }
        person = min(distances, key=distances.__getitem__) if distances else next(self._numbers)
        self._last[person] = sighting, clothes
        return person


def _distance(last: Sighting, new: Sighting) -> float:
    return math.hypot(new.x - last.x, new.y - last.y) / last.size


def _could_become(last: Sighting, new: Sighting) -> bool:
    reach = min(STRAY + WALKING * (new.seen - last.seen), FARTHEST)
    return _distance(last, new) < reach and 1 / SIZE_RATIO < new.size / last.size < SIZE_RATIO


def _clothes(face: Sighting, picture: Picture) -> Array | None:
    """Their median colour; None if they are out of the picture."""
    left, top, right, bottom = (face.size * side for side in TORSO)
    pixels = picture.thumbnail[picture.thumbnail_part((face.x + left, face.y + top, face.x + right, face.y + bottom))]
    levels = np.sort(pixels[::2, ::2].reshape(-1, 3), axis=0)
    return levels[len(levels) // 2].astype(float) if len(levels) else None


def _are_alike(first: Array | None, second: Array | None) -> bool:
    if first is None or second is None:
        return True
    return bool(np.abs(first - second).max() < OTHER_CLOTHES * max(first.max(), second.max(), DARK))
