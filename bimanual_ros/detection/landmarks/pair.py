"""Keep two hands apart. Where they touch, the landmark network drifts to the one that it sees best."""

import math
from collections.abc import Iterator

from bimanual_ros.detection.camera_motion import Motion
from bimanual_ros.detection.landmarks.networks.inference import Find
from bimanual_ros.detection.landmarks.sight import Sight
from bimanual_ros.detection.landmarks.sightings import WRIST, Sighting, bounds, palm_centre, pointing, separation
from bimanual_ros.detection.landmarks.trail import MOVING, SURE_SCORE, Trail
from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array, centre

LEAST_SCORE, LEAST_MOVING_SCORE = 0.5, 0.3  # to go on following a hand; what moves is seldom a pattern on a shirt
LEAST_PALM_BEHIND, LEAST_SCORE_BEHIND = 0.45, 0.75  # to begin following one that the other half covers
BESIDE = 0.14  # hand sizes between two palms
TWIN_SEPARATION, TWIN_WRISTS = 0.25, 0.2  # hand sizes between two sets of landmarks on the same hand
ON_TOP = 0.3  # hand sizes between centres
STACKED, ELSEWHERE = 0.4, 0.7  # hand sizes: two trails that may be on one hand, and a hand that is neither
CONTACT = 1.0  # hand sizes between centres
NEAR = 1.2  # hand sizes from a lost hand within which a new find is that hand
MASKED_JUMP = 0.4  # hand sizes; with the other hand painted over, the network will take a forearm for a hand
CLEAR_SIDE = 2.0  # log odds
CALM, CALM_AT_CONTACT = 4.0, 0.5  # hand sizes/s
CALMING_TIME = 0.09  # s; what seems a sudden halt may be a slip of the flow
PARTING_TIME = 0.5  # s after contact
COVER_TIME = 1.0  # s after contact
DIFFICULT_TIME = 0.45  # s
GRACE, CONTACT_GRACE, LONGEST_GRACE = 0.15, 0.3, 1.0  # s for which flow carries a hand that the network misses
UNCONVINCING_TIME = 1.5  # s for which a hand may be both doubtful and still


class Pair:
    def __init__(self, numbers: Iterator[int]) -> None:
        self.trails: list[Trail] = []
        self._numbers = numbers
        self.last_contact = self._last_brisk = -math.inf  # s

    def follow(self, sight: Sight, motion: Motion) -> None:
        time, alone = sight.picture.time, not self.touching()
        for trail in self.trails:
            trail.carry(sight.picture, motion, alone)
        if self.touching():
            self.last_contact = time
        if any(trail.speed >= CALM for trail in self.trails):
            self._last_brisk = time
        for trail in self.trails:
            if trail.is_due():
                self._measure(trail, sight)
        touching = self.touching()
        self.trails = [trail for trail in self.trails if not _is_lost(trail, touching, sight.picture)]
        if len(self.trails) == 2:
            weaker, stronger = sorted(self.trails, key=lambda trail: trail.credibility)
            # A right and a left hand were two until now, so the missed one gets its grace.
            were_two = _are_opposite(weaker.right_evidence, stronger.right_evidence)
            if weaker.missed and not were_two and _is_same_hand(weaker.points, weaker.right_evidence, stronger):
                self.trails = [stronger]

    @property
    def complete(self) -> bool:
        """Both hands are beyond doubt. Two that lie on top of each other may be one, read in two ways."""
        return sum(trail.sure for trail in self.trails) == 2 and not self._within(STACKED)

    def is_calm(self, time: float) -> bool:
        """Whether each hand's velocity says where it will be a few frames on."""
        limit = CALM_AT_CONTACT if time - self.last_contact < PARTING_TIME else CALM
        steady = all(trail.steady and trail.speed < limit for trail in self.trails)
        return steady and time - self._last_brisk > CALMING_TIME

    def may_cover(self, time: float) -> bool:
        """Whether a hand may be behind the other, and so come out at any moment."""
        seen = sum(not trail.missed for trail in self.trails)
        return self._within(STACKED) or (seen < 2 and time - self.last_contact < COVER_TIME)

    def renew(self, sighting: Sighting) -> bool:
        """Give a hand that a search found to the trail that it belongs to, if there is no doubt about that."""
        for trail in sorted(self.trails, key=lambda trail: (trail.missed, separation(sighting.points, trail.points))):
            if not trail.missed and _is_same_hand(sighting.points, sighting.right_evidence, trail):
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
            side = sighting.right_evidence
            return [trail for trail in self.trails if not trail.missed or trail.right_evidence * side < 0]
        if self._within(STACKED) and _is_clearly_elsewhere(sighting, self.trails):
            return [min(self.trails, key=lambda trail: trail.right_evidence * sighting.right_evidence)]  # other side
        weakest = min(self.trails, key=lambda trail: (trail.credibility, separation(trail.points, sighting.points)))
        if weakest.sure or weakest.credibility >= sighting.score:
            return self.trails
        return [trail for trail in self.trails if trail is not weakest]

    def begin(self, sighting: Sighting, time: float, staying: list[Trail]) -> None:
        self.trails = [*staying, Trail(next(self._numbers), sighting, time, masked=False)]

    def look_behind(self, front: Trail, palms: list[Find], sight: Sight) -> None:
        """Take up a hand that was found with `front` painted over. A forearm looks like one, but of no clear side."""
        apart = (palm for palm in palms if math.dist(palm_centre(front.points), (palm.x, palm.y)) > BESIDE * front.size)
        palm = next(apart, None)
        if palm is None or palm.score < LEAST_PALM_BEHIND:
            return
        sighting = sight.hand(palm.hand_window(), careful=True, hiding=front.points)
        other_side = sighting.right_evidence * math.copysign(1, -front.right_evidence) > CLEAR_SIDE
        if sighting.score >= LEAST_SCORE_BEHIND and other_side and not _are_twins(sighting.points, front):
            self.trails = [front, Trail(next(self._numbers), sighting, front.time, masked=True)]

    def steer(self, palm: Find) -> None:
        """A blurred hand has a palm but no landmarks. That still tells a trail that has lost it where to go."""
        nearest = min(self.trails, key=lambda trail: math.dist(trail.centre, (palm.x, palm.y)), default=None)
        if nearest and nearest.missed and math.dist(nearest.centre, (palm.x, palm.y)) < NEAR * nearest.size:
            nearest.move_to(palm)

    def is_difficult(self, trail: Trail) -> bool:
        """The larger landmark network is worth its time at contact, and for a hand that leaves the smaller in doubt.

        A hand at work in a close view may be two, of which one is hidden.
        """
        at_work = trail.moved if trail.close else -math.inf
        recent = trail.time - max(self.last_contact, trail.doubted, at_work) < DIFFICULT_TIME
        return (recent or trail.missed) and not trail.idle

    def is_difficult_at(self, palm: Find) -> bool:
        near = (trail for trail in self.trails if math.dist(trail.centre, (palm.x, palm.y)) < CONTACT * trail.size)
        return any(not trail.missed or self.is_difficult(trail) for trail in near)

    def touching(self) -> bool:
        return self._within(CONTACT)

    def _within(self, sizes: float) -> bool:
        if len(self.trails) < 2:
            return False
        first, second = self.trails
        return math.dist(first.centre, second.centre) < sizes * max(first.size, second.size)

    def _measure(self, trail: Trail, sight: Sight) -> None:
        """If that gives nothing or the other hand, try again with the other hand painted over."""
        other = next(each for each in self.trails if each is not trail) if self.touching() else None
        if not (other and trail.masked and not other.missed):
            sighting = sight.hand(trail.window(), self.is_difficult(trail))
            if sighting.score >= (LEAST_MOVING_SCORE if trail.speed > MOVING and not trail.missed else LEAST_SCORE):
                if other is None or not _are_twins(sighting.points, other):
                    return trail.see(sighting)
                if _is_rather(sighting, trail, other):
                    trail.see(sighting)
                    trail, other = other, trail
        if other and not other.missed:
            sighting = sight.hand(trail.window(), careful=True, hiding=other.points)
            near = separation(sighting.points, trail.points) < MASKED_JUMP * trail.size
            if sighting.score >= LEAST_SCORE and near and not _are_twins(sighting.points, other):
                return trail.see(sighting, masked=True)
        return trail.miss(covered=other is not None)


def _is_lost(trail: Trail, touching: bool, picture: Picture) -> bool:
    time = trail.time
    if trail.missed_since is None:
        return not (touching or trail.idle) and time - max(trail.moved, trail.was_sure) > UNCONVINCING_TIME
    x, y = trail.centre
    if not (0 <= x <= picture.width and 0 <= y <= picture.height) or time - trail.missed_since >= LONGEST_GRACE:
        return True
    # A fast hand is too blurred for the networks, but not for flow.
    return time - max(trail.missed_since, trail.rushed) >= (CONTACT_GRACE if touching else GRACE)


def _is_clearly_elsewhere(sighting: Sighting, trails: list[Trail]) -> bool:
    place = centre(bounds(sighting.points))
    away = all(math.dist(place, trail.centre) > ELSEWHERE * trail.size for trail in trails)
    return away and sighting.score > SURE_SCORE and abs(sighting.right_evidence) > CLEAR_SIDE


def _are_twins(points: Array, trail: Trail) -> bool:
    """Two hands with their palms together are close too, but not at the wrists."""
    apart = separation(points, trail.points) / trail.size
    at_wrists = math.dist(points[WRIST], trail.points[WRIST]) / trail.size
    return (apart < TWIN_SEPARATION and at_wrists < TWIN_WRISTS) or apart < TWIN_SEPARATION / 2


def _are_opposite(right_evidence: float, other: float) -> bool:
    return right_evidence * other < 0 and abs(right_evidence - other) > 2 * CLEAR_SIDE


def _is_same_hand(points: Array, right_evidence: float, trail: Trail) -> bool:
    """The network can also read one hand in two ways, such as upside down. Two differ in side, or lie abreast."""
    across, down = (points[WRIST] - trail.points[WRIST]).tolist()
    sideways = abs(across * math.cos(trail.angle) + down * math.sin(trail.angle)) / trail.size
    abreast = sideways > TWIN_WRISTS and math.cos(pointing(points) - trail.angle) > 0
    opposite = _are_opposite(right_evidence, trail.right_evidence)
    on_top = math.dist(centre(bounds(points)), trail.centre) < ON_TOP * trail.size
    return _are_twins(points, trail) or (on_top and not opposite and not abreast)


def _is_rather(sighting: Sighting, trail: Trail, other: Trail) -> bool:
    """Whether a hand on which both trails have come to lie is the first one's."""
    if abs(sighting.right_evidence) > CLEAR_SIDE and abs(trail.right_evidence - other.right_evidence) > CLEAR_SIDE:
        return (sighting.right_evidence > 0) == (trail.right_evidence > other.right_evidence)
    return other.missed or other.masked
