"""How far the face and hands of one frame are: by the depth image where it can be believed, and by their sizes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from bimanual_ros.geometry import Array, Box, centre
from bimanual_ros.locating.body import FACE_SIZE, FARTHEST_HAND, HAND_SIZE, face_size, hand_centre
from bimanual_ros.locating.optics import Optics, Projection
from bimanual_ros.records.spatial import BodyPart
from bimanual_ros.records.tracks import HandTrack, HandTracks, Side

PLAUSIBLE = 2.5  # the factor by which depth may differ from what size says; a child's stays within it, a wrong unit not


@dataclass(frozen=True, slots=True)
class Ranged:
    sight: Array  # to its centre, with a z of 1
    by_size: float  # m along the optical axis
    by_depth: float | None


class Ranges:
    """`fault` says why depth that was given is not used."""

    def __init__(self, tracks: HandTracks, optics: Optics) -> None:
        self._tracks, self._optics, self.fault = tracks, optics, tracks.view.depth_fault
        self.hands: dict[Side, Ranged] = {
            hand.side: self._ranged("hand", hand.box, hand_centre(hand, tracks.view), hand.size, HAND_SIZE)
            for hand in tracks.hands
            if is_seen(hand)
        }
        face = tracks.view.face
        self.face = self._ranged("face", face, centre(face), face_size(face), FACE_SIZE) if face else None
        self._drop_what_is_behind()

    def _ranged(self, part: BodyPart, box: Box, pixel: tuple[float, float], size: float, metres: float) -> Ranged:
        sight, by_size = self._optics.sight_and_depth(pixel, size, metres)
        depths = self._tracks.view.depths
        readings = [(math.dist((each.x, each.y), centre(box)), each.depth) for each in depths if each.part == part]
        offset, by_depth = min(readings, default=(math.inf, None))
        if by_depth is None or offset > size / 2:
            return Ranged(sight, by_size, None)
        if not 1 / PLAUSIBLE < by_depth / by_size < PLAUSIBLE:
            self.fault = (
                f"depth puts the {part} at {by_depth:.3g} m and its size at {by_size:.2g} m; "
                "16UC1 must be millimetres, and 32FC1 metres"
            )
            by_depth = None
        return Ranged(sight, by_size, by_depth)

    def _drop_what_is_behind(self) -> None:
        """A part that has moved since its box or its depth was taken reads as the wall behind it."""
        parts = [*self.hands.values(), self.face]
        limit = min((each.by_depth for each in parts if each and each.by_depth), default=0.0) + FARTHEST_HAND
        if self.face and (self.face.by_depth or 0) > limit:
            self.face = Ranged(self.face.sight, self.face.by_size, None)
        for side, hand in self.hands.items():
            if (hand.by_depth or 0) > limit:
                self.hands[side] = Ranged(hand.sight, hand.by_size, None)


class RecentRanges:
    """Measures each frame once, although it stays in the window of the next ten or so."""

    def __init__(self) -> None:
        self._projection: Projection | None = None
        self._kept: dict[int, Ranges] = {}  # by the id of the tracks, which each holds on to

    def of(self, frames: Iterable[HandTracks], optics: Optics) -> list[Ranges]:
        before = self._kept if optics.projection == self._projection else {}
        self._projection = optics.projection
        self._kept = {id(each): before.get(id(each)) or Ranges(each, optics) for each in frames}
        return list(self._kept.values())


def is_seen(hand: HandTrack) -> bool:
    return hand.state != "hidden" and not hand.missed
