"""Keep two hands apart. Where they touch, the landmark network drifts to the one that it sees best."""

import math
from collections.abc import Iterator

from bimanual_ros.geometry import Array
from bimanual_ros.segmentation.landmarks import Sighting, separation
from bimanual_ros.segmentation.sight import Sight
from bimanual_ros.segmentation.trail import Trail

LEAST_SCORE = 0.5  # to go on following a hand
TWIN_SEPARATION = 0.25  # hand sizes between two sets of landmarks on the same hand
CONTACT = 1.0  # hand sizes between centres
CLEAR_SIDE = 2.0  # log odds
GRACE, CONTACT_GRACE = 0.15, 0.3  # s for which flow carries a hand that the network misses
LONGEST_GRACE = 0.6
MASKING = True
MASKED_JUMP = 0.4


class Pair:
    def __init__(self, numbers: Iterator[int]) -> None:
        self.trails: list[Trail] = []
        self._numbers = numbers
        self.last_contact = -math.inf  # s
        self.last_loss = -math.inf

    def follow(self, sight: Sight, camera: Array) -> None:
        time = sight.picture.time
        for trail in self.trails:
            trail.carry(sight.picture, camera)
        if self.touching():
            self.last_contact = time
        for trail in self.trails:
            if trail.due():
                self._measure(trail, sight)
        if any(trail.missed for trail in self.trails):
            self.last_loss = time
        grace = CONTACT_GRACE if self.touching() else GRACE
        self.trails = [trail for trail in self.trails if not _is_lost(trail, grace)]
        if len(self.trails) == 2 and are_twins(self.trails[0].points, self.trails[1]):
            weaker = min(self.trails, key=lambda trail: (not trail.missed, trail.sighting.score))
            if weaker.missed:
                self.trails.remove(weaker)

    def twin_of(self, sighting: Sighting) -> Trail | None:
        return next((trail for trail in self.trails if are_twins(sighting.points, trail)), None)

    def displaced_by(self, sighting: Sighting) -> Trail | None:
        """The doubtful trail, if any, that a newly found hand would replace."""
        doubtful = (trail for trail in self.trails if not trail.sure)
        nearest = min(doubtful, key=lambda trail: separation(trail.points, sighting.points), default=None)
        if nearest and len(self.trails) == 1:
            gone = nearest.missed and separation(nearest.points, sighting.points) < 2 * nearest.size
            return nearest if gone or are_twins(sighting.points, nearest) else None
        return nearest

    def begin(self, sighting: Sighting, time: float) -> None:
        self.trails.append(Trail(next(self._numbers), sighting, time))

    def touching(self) -> bool:
        if len(self.trails) < 2:
            return False
        first, second = self.trails
        return math.dist(first.centre, second.centre) < CONTACT * max(first.size, second.size)

    def _measure(self, trail: Trail, sight: Sight) -> None:
        other = next(each for each in self.trails if each is not trail) if self.touching() else None
        if not (other and trail.masked and not other.missed):
            sighting = sight.hand(trail.window())
            if sighting.score >= LEAST_SCORE:
                if other is None or not are_twins(sighting.points, other):
                    return trail.see(sighting)
                if _is_rather(sighting, trail, other):
                    trail.see(sighting)
                    trail, other = other, trail
        if MASKING and other and not other.missed:
            sighting = sight.hand(trail.window(), hiding=other.points)
            near = separation(sighting.points, trail.points) < MASKED_JUMP * trail.size
            if sighting.score >= LEAST_SCORE and near and not are_twins(sighting.points, other):
                return trail.see(sighting, masked=True)
        return trail.miss()


def _is_lost(trail: Trail, grace: float) -> bool:
    """A fast hand is too blurred for the networks, but not for flow."""
    return trail.missed and (
        trail.time - max(trail.missed_since, trail.rushed) >= grace or trail.time - trail.missed_since >= LONGEST_GRACE
    )


def are_twins(points: Array, trail: Trail) -> bool:
    return separation(points, trail.points) < TWIN_SEPARATION * trail.size


def _is_rather(sighting: Sighting, trail: Trail, other: Trail) -> bool:
    """Whether a hand on which both trails have come to lie is the first one's."""
    if abs(sighting.right_evidence) > CLEAR_SIDE and abs(trail.right_evidence - other.right_evidence) > CLEAR_SIDE:
        return (sighting.right_evidence > 0) == (trail.right_evidence > other.right_evidence)
    return other.missed or other.masked
