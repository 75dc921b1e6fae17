"""Keep two hands apart. Where they touch, the landmark network drifts to the one that it sees best."""

import math
from collections.abc import Iterator

from bimanual_ros.geometry import Array
from bimanual_ros.segmentation.landmarks import WRIST, Sighting, separation
from bimanual_ros.segmentation.networks import Find
from bimanual_ros.segmentation.sight import Sight
from bimanual_ros.segmentation.trail import Trail

LEAST_SCORE = 0.5  # to go on following a hand
LEAST_MOVING_SCORE = 0.3
TWIN_SEPARATION = 0.25  # hand sizes between two sets of landmarks on the same hand
TWIN_WRISTS = 0.2  # hand sizes
CONTACT = 1.0  # hand sizes between centres
NEAR = 1.2  # hand sizes from a lost hand within which a new find is that hand
CLEAR_SIDE = 2.0  # log odds
GRACE, CONTACT_GRACE = 0.15, 0.3  # s for which flow carries a hand that the network misses
LONGEST_GRACE = 0.6
DIFFICULT_TIME = 0.7  # s
MASKED_JUMP = 0.4


class Pair:
    def __init__(self, numbers: Iterator[int]) -> None:
        self.trails: list[Trail] = []
        self._numbers = numbers
        self.last_contact = -math.inf  # s

    def follow(self, sight: Sight, camera: Array) -> None:
        time = sight.picture.time
        for trail in self.trails:
            trail.carry(sight.picture, camera)
        if self.touching():
            self.last_contact = time
        for trail in self.trails:
            if trail.due():
                self._measure(trail, sight)
        grace = CONTACT_GRACE if self.touching() else GRACE
        self.trails = [trail for trail in self.trails if not _is_lost(trail, grace)]
        if len(self.trails) == 2 and are_twins(self.trails[0].points, self.trails[1]):
            weaker = min(self.trails, key=lambda trail: (not trail.missed, trail.sighting.score))
            if weaker.missed:
                self.trails.remove(weaker)

    def renew(self, sighting: Sighting) -> bool:
        """Give a hand that a search found to the trail that it belongs to, if there is no doubt about that."""
        for trail in sorted(self.trails, key=lambda trail: (trail.missed, separation(sighting.points, trail.points))):
            if not trail.missed and are_twins(sighting.points, trail):
                if sighting.score > trail.sighting.score:
                    trail.see(sighting)
                return True
            if trail.missed and not self.touching() and separation(sighting.points, trail.points) < NEAR * trail.size:
                trail.see(sighting)
                return True
        return False

    def beside(self, sighting: Sighting) -> list[Trail]:
        """The trails that would stay if this new hand were followed: the least credible one makes room."""
        if len(self.trails) < 2:
            return [
                trail for trail in self.trails if not trail.missed or trail.right_evidence * sighting.right_evidence < 0
            ]
        weakest = min(self.trails, key=lambda trail: (trail.credibility, separation(trail.points, sighting.points)))
        if weakest.sure or weakest.credibility >= sighting.score:
            return self.trails
        return [trail for trail in self.trails if trail is not weakest]

    def begin(self, sighting: Sighting, time: float, staying: list[Trail]) -> None:
        self.trails = [*staying, Trail(next(self._numbers), sighting, time)]

    def steer(self, palm: Find) -> None:
        """A blurred hand has a palm but no landmarks. That still tells a trail that has lost it where to go."""
        nearest = min(self.trails, key=lambda trail: math.dist(trail.centre, (palm.x, palm.y)), default=None)
        if nearest and nearest.missed and math.dist(nearest.centre, (palm.x, palm.y)) < NEAR * nearest.size:
            nearest.move_to(palm)

    def is_difficult(self, trail: Trail) -> bool:
        """The larger landmark network is worth its time at contact, and for a hand that leaves the smaller in doubt."""
        return not trail.idle and trail.time - max(self.last_contact, trail.doubted) < DIFFICULT_TIME

    def is_difficult_at(self, palm: Find) -> bool:
        near = (trail for trail in self.trails if math.dist(trail.centre, (palm.x, palm.y)) < CONTACT * trail.size)
        return any(not trail.missed or self.is_difficult(trail) for trail in near)

    def touching(self) -> bool:
        if len(self.trails) < 2:
            return False
        first, second = self.trails
        return math.dist(first.centre, second.centre) < CONTACT * max(first.size, second.size)

    def _measure(self, trail: Trail, sight: Sight) -> None:
        other = next(each for each in self.trails if each is not trail) if self.touching() else None
        if not (other and trail.masked and not other.missed):
            sighting = sight.hand(trail.window(), self.is_difficult(trail))
            if sighting.score >= (LEAST_MOVING_SCORE if trail.moving else LEAST_SCORE):
                if other is None or not are_twins(sighting.points, other):
                    return trail.see(sighting)
                if _is_rather(sighting, trail, other):
                    trail.see(sighting)
                    trail, other = other, trail
        if other and not other.missed:
            sighting = sight.hand(trail.window(), careful=True, hiding=other.points)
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
    """Two hands with their palms together are close too, but not at the wrists."""
    apart = separation(points, trail.points) / trail.size
    at_wrists = math.dist(points[WRIST], trail.points[WRIST]) / trail.size
    return (apart < TWIN_SEPARATION and at_wrists < TWIN_WRISTS) or apart < TWIN_SEPARATION / 2


def _is_rather(sighting: Sighting, trail: Trail, other: Trail) -> bool:
    """Whether a hand on which both trails have come to lie is the first one's."""
    if abs(sighting.right_evidence) > CLEAR_SIDE and abs(trail.right_evidence - other.right_evidence) > CLEAR_SIDE:
        return (sighting.right_evidence > 0) == (trail.right_evidence > other.right_evidence)
    return other.missed or other.masked
