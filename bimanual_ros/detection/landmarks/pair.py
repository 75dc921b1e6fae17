"""Keep two hands apart. Where they touch, the landmark network drifts to the one that it sees best."""

import math
from collections.abc import Iterator

from bimanual_ros.detection.camera_motion import Motion
from bimanual_ros.detection.landmarks.frame_networks import FrameNetworks
from bimanual_ros.detection.landmarks.measurement import WRIST, Measurement, bounds, palm_centre, pointing, separation
from bimanual_ros.detection.landmarks.networks.inference import BoxDetection
from bimanual_ros.detection.landmarks.tracklet import MOVING, SURE_SCORE, Tracklet
from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array, centre

LEAST_SCORE = 0.5  # of the landmark network, to go on following a hand
LEAST_MOVING_SCORE = 0.3  # the same for a moving hand, which is seldom a pattern on a shirt
LEAST_PALM_BEHIND, LEAST_SCORE_BEHIND = 0.45, 0.75  # scores to begin following a half-covered hand
BESIDE = 0.14  # hand sizes; a palm nearer to that of a painted-over hand is the same palm
TWIN_SEPARATION, TWIN_WRISTS = 0.25, 0.2  # hand sizes between two sets of landmarks on the same hand
ON_TOP = 0.3  # hand sizes between the centres of two measurements that may be of one hand
STACKED = 0.4  # hand sizes; two tracklets that are nearer may be on one hand
ELSEWHERE = 0.7  # hand sizes; a hand that is further from both stacked tracklets is another hand
CONTACT = 1.0  # hand sizes between the centres of hands that touch
NEAR = 1.2  # hand sizes from a lost hand within which a new detection is that hand
MASKED_JUMP = 0.4  # hand sizes; with the other hand painted over, the network will take a forearm for a hand
FOREARM = 1.3  # hand sizes from the wrist to the elbow
ALONG = math.cos(math.radians(45))  # a wrist bends no further from the forearm
CLEAR_SIDE = 2.0  # log odds from which the network's left or right is believed
CALM, CALM_AT_CONTACT = 4.0, 0.5  # hand sizes/s below which frames may be skipped
CALMING_TIME = 0.09  # s; what seems a sudden halt may be a slip of the flow
PARTING_TIME = 0.5  # s after contact in which the lower of those speeds applies
COVER_TIME = 1.0  # s after contact in which a missing hand is expected behind the other
GRACE, CONTACT_GRACE, LONGEST_GRACE = 0.15, 0.3, 1.0  # s for which flow carries a hand that the network misses
UNCONVINCING_TIME = 1.5  # s for which a hand may be both doubtful and still


class HandPair:
    def __init__(self, numbers: Iterator[int]) -> None:
        self.tracklets: list[Tracklet] = []
        self._numbers = numbers
        self.last_contact = self._last_fast = -math.inf  # s
        self.meeting_place: tuple[float, float] | None = None  # of the slower hand, as the last contact began

    def follow(self, networks: FrameNetworks, motion: Motion) -> None:
        time, alone = networks.picture.time, not self.touching()
        last_time = self.tracklets[0].time if self.tracklets else time
        for tracklet in self.tracklets:
            tracklet.propagate(networks.picture, motion, alone)
        if self.touching():
            if self.last_contact < last_time:
                self.meeting_place = min(self.tracklets, key=lambda tracklet: tracklet.speed).centre
            self.last_contact = time
        if any(tracklet.speed >= CALM for tracklet in self.tracklets):
            self._last_fast = time
        for tracklet in self.tracklets:
            if tracklet.is_due():
                self._measure(tracklet, networks)
        touching = self.touching()
        self.tracklets = [tracklet for tracklet in self.tracklets if not _is_lost(tracklet, touching, networks.picture)]
        if len(self.tracklets) == 2:
            weaker, stronger = sorted(self.tracklets, key=lambda tracklet: tracklet.credibility)
            # A right and a left hand were two until now, so the missed one gets its grace.
            were_two = _are_opposite(weaker.right_evidence, stronger.right_evidence)
            if weaker.missed and not were_two and _is_same_hand(weaker.points, weaker.right_evidence, stronger):
                self.tracklets = [stronger]
        self.tracklets = [tracklet for tracklet in self.tracklets if not self._is_no_hand(tracklet)]

    def _is_no_hand(self, tracklet: Tracklet) -> bool:
        """The full network also sees a hand in a forearm, or in what a blurred hand has left behind, but of no side."""
        if abs(tracklet.right_evidence) >= CLEAR_SIDE:
            return False
        others = [other for other in self.tracklets if other is not tracklet and other.sure]
        if any(_is_forearm(tracklet, other) for other in others):
            return True
        halted = not tracklet.idle and tracklet.time - tracklet.moved > GRACE
        sideless = abs(tracklet.measurement.right_evidence) < CLEAR_SIDE / 2
        outdone = not tracklet.sure or any(abs(other.right_evidence) >= CLEAR_SIDE for other in others)
        return tracklet.lively and halted and sideless and outdone and not self.touching()

    @property
    def seen(self) -> list[Tracklet]:
        return [tracklet for tracklet in self.tracklets if not tracklet.missed]

    @property
    def complete(self) -> bool:
        """Both hands are beyond doubt. Two that lie on top of each other may be one, read in two ways."""
        sure = sum(tracklet.sure and not _may_be_picture(tracklet) for tracklet in self.tracklets)
        return sure == 2 and not self._within(STACKED)

    @property
    def accounted_for(self) -> bool:
        """Both hands were beyond doubt a moment ago, so whatever moves now is probably one of them."""
        lately = sum(each.lately_sure and not _may_be_picture(each) for each in self.seen)
        return lately == 2 and not self._within(STACKED)

    def is_calm(self, time: float) -> bool:
        """Whether each hand's velocity says where it will be a few frames on."""
        limit = CALM_AT_CONTACT if time - self.last_contact < PARTING_TIME else CALM
        steady = all(tracklet.steady and tracklet.speed < limit for tracklet in self.tracklets)
        return steady and time - self._last_fast > CALMING_TIME

    def may_cover(self, time: float) -> bool:
        """Whether a hand may be behind the other, and so come out at any moment."""
        return self._within(STACKED) or (len(self.seen) < 2 and time - self.last_contact < COVER_TIME)

    def take_uncovered_place(self, time: float) -> tuple[float, float] | None:
        """Where the hands met, once the only one that is still seen has left it. A still hand makes no change there."""
        place = self.meeting_place
        if place and self.may_cover(time) and all(math.dist(each.centre, place) > each.size for each in self.seen):
            self.meeting_place = None
            return place
        return None

    def renew(self, measurement: Measurement) -> bool:
        """Give a hand that a search found to the tracklet that it belongs to, if there is no doubt about that."""
        for tracklet in sorted(
            self.tracklets, key=lambda tracklet: (tracklet.missed, separation(measurement.points, tracklet.points))
        ):
            if not tracklet.missed and _is_same_hand(measurement.points, measurement.right_evidence, tracklet):
                if measurement.score > tracklet.measurement.score:
                    tracklet.update(measurement)
                return True
            if (
                tracklet.missed
                and not (self.touching() or _are_opposite(measurement.right_evidence, tracklet.right_evidence))
                and separation(measurement.points, tracklet.points) < NEAR * tracklet.size
            ):
                tracklet.update(measurement)
                return True
        return False

    def beside(self, measurement: Measurement) -> list[Tracklet]:
        """The tracklets that would stay if this new hand were followed: the least credible one makes room."""
        if len(self.tracklets) < 2:
            side = measurement.right_evidence
            return [
                tracklet for tracklet in self.tracklets if not tracklet.missed or tracklet.right_evidence * side < 0
            ]
        if self._within(STACKED) and _is_clearly_elsewhere(measurement, self.tracklets):
            other_side = min(self.tracklets, key=lambda each: each.right_evidence * measurement.right_evidence)
            return [other_side]
        weakest = min(
            self.tracklets, key=lambda tracklet: (tracklet.credibility, separation(tracklet.points, measurement.points))
        )
        if weakest.sure or weakest.credibility >= measurement.score:
            return self.tracklets
        return [tracklet for tracklet in self.tracklets if tracklet is not weakest]

    def without_picture(self, measurement: Measurement) -> list[Tracklet]:
        """The tracklets that would stay if one that never moves made room for this moving hand."""
        if not _is_clearly_elsewhere(measurement, self.tracklets):
            return self.tracklets
        still = filter(_may_be_picture, self.tracklets)
        same_side = max(still, key=lambda tracklet: tracklet.right_evidence * measurement.right_evidence, default=None)
        return [tracklet for tracklet in self.tracklets if tracklet is not same_side]

    def begin(self, measurement: Measurement, time: float, staying: list[Tracklet]) -> None:
        self.tracklets = [*staying, Tracklet(next(self._numbers), measurement, time, masked=False)]

    def find_behind(
        self, front: Tracklet, palms: list[BoxDetection], networks: FrameNetworks, expected: bool = False
    ) -> None:
        """Follow a hand that was found with `front` painted over.

        A forearm looks like one, but has no clear side. That is not asked of a hand that was `expected` there.
        """
        apart = (palm for palm in palms if math.dist(palm_centre(front.points), (palm.x, palm.y)) > BESIDE * front.size)
        palm = next(apart, None)
        if palm is None or (palm.score < LEAST_PALM_BEHIND and not expected):
            return
        measurement = networks.hand(palm.hand_window(), full_network=True, mask=front.points)
        other_side = _is_other_side(measurement, front, 0 if expected else CLEAR_SIDE)
        if measurement.score >= LEAST_SCORE_BEHIND and other_side and not _are_twins(measurement.points, front):
            self.tracklets = [front, Tracklet(next(self._numbers), measurement, front.time, masked=True)]

    def steer(self, palm: BoxDetection) -> None:
        """A blurred hand has a palm but no landmarks. That still tells a tracklet that has lost it where to go."""
        nearest = min(self.tracklets, key=lambda tracklet: math.dist(tracklet.centre, (palm.x, palm.y)), default=None)
        if nearest and nearest.missed and math.dist(nearest.centre, (palm.x, palm.y)) < NEAR * nearest.size:
            nearest.move_to(palm)

    def near(self, palm: BoxDetection, sizes: float = NEAR) -> list[Tracklet]:
        return [each for each in self.tracklets if math.dist(each.centre, (palm.x, palm.y)) < sizes * each.size]

    def touching(self) -> bool:
        return self._within(CONTACT)

    def _within(self, sizes: float) -> bool:
        if len(self.tracklets) < 2:
            return False
        first, second = self.tracklets
        return math.dist(first.centre, second.centre) < sizes * max(first.size, second.size)

    def _measure(self, tracklet: Tracklet, networks: FrameNetworks) -> None:
        """Run the landmark network. If it sees nothing, or the other hand, try again with that one painted over."""
        other = next(each for each in self.tracklets if each is not tracklet) if self.touching() else None
        if not (other and tracklet.masked and not other.missed):
            measurement = networks.hand(tracklet.window(), full_network=not tracklet.resting)
            if measurement.score >= (
                LEAST_MOVING_SCORE if tracklet.speed > MOVING and not tracklet.missed else LEAST_SCORE
            ):
                if other is None or not _are_twins(measurement.points, other):
                    return tracklet.update(measurement)
                if _belongs_to_first(measurement, tracklet, other):
                    tracklet.update(measurement)
                    tracklet, other = other, tracklet
        if other and not other.missed:
            measurement = networks.hand(tracklet.window(), full_network=True, mask=other.points)
            sure = measurement.score >= SURE_SCORE and _is_other_side(measurement, other)
            near = separation(measurement.points, tracklet.points) < (NEAR if sure else MASKED_JUMP) * tracklet.size
            if measurement.score >= LEAST_SCORE and near and not _are_twins(measurement.points, other):
                return tracklet.update(measurement, masked=True)
        return tracklet.miss()


def _may_be_picture(tracklet: Tracklet) -> bool:
    return not (tracklet.lively or tracklet.idle)


def _is_lost(tracklet: Tracklet, touching: bool, picture: Picture) -> bool:
    time = tracklet.time
    if tracklet.missed_since is None:
        return not (touching or tracklet.idle) and time - max(tracklet.moved, tracklet.was_sure) > UNCONVINCING_TIME
    x, y = tracklet.centre
    if not (0 <= x <= picture.width and 0 <= y <= picture.height) or time - tracklet.missed_since >= LONGEST_GRACE:
        return True
    # A fast hand is too blurred for the networks, but not for flow.
    return time - max(tracklet.missed_since, tracklet.rushed) >= (CONTACT_GRACE if touching else GRACE)


def _in_axes_of(hand: Tracklet, across: float, down: float) -> tuple[float, float]:
    """An offset in the picture, as pixels to the hand's side and back toward its elbow."""
    sin, cos = math.sin(hand.angle), math.cos(hand.angle)
    return across * cos + down * sin, down * cos - across * sin


def _is_forearm(tracklet: Tracklet, hand: Tracklet) -> bool:
    if abs(hand.right_evidence) < CLEAR_SIDE:
        return False
    (x, y), (wrist_x, wrist_y) = tracklet.centre, hand.points[WRIST].tolist()
    sideways, back = _in_axes_of(hand, x - wrist_x, y - wrist_y)
    on_arm = 0 < back < FOREARM * hand.size and abs(sideways) < max(back, TWIN_WRISTS * hand.size)
    return on_arm and abs(math.cos(tracklet.angle - hand.angle)) > ALONG


def _is_clearly_elsewhere(measurement: Measurement, tracklets: list[Tracklet]) -> bool:
    place = centre(bounds(measurement.points))
    away = all(math.dist(place, tracklet.centre) > ELSEWHERE * tracklet.size for tracklet in tracklets)
    return away and measurement.score > SURE_SCORE and abs(measurement.right_evidence) > CLEAR_SIDE


def _are_twins(points: Array, tracklet: Tracklet) -> bool:
    """Two hands with their palms together are close too, but not at the wrists."""
    apart = separation(points, tracklet.points) / tracklet.size
    at_wrists = math.dist(points[WRIST], tracklet.points[WRIST]) / tracklet.size
    return (apart < TWIN_SEPARATION and at_wrists < TWIN_WRISTS) or apart < TWIN_SEPARATION / 2


def _is_other_side(measurement: Measurement, tracklet: Tracklet, least_odds: float = CLEAR_SIDE) -> bool:
    """The tracklet may have slipped from one hand to the other, so its last reading counts first."""
    latest = tracklet.measurement.right_evidence
    side = latest if abs(latest) > CLEAR_SIDE else tracklet.right_evidence
    return measurement.right_evidence * math.copysign(1, -side) > least_odds


def _are_opposite(right_evidence: float, other: float) -> bool:
    return right_evidence * other < 0 and abs(right_evidence - other) > 2 * CLEAR_SIDE


def _is_same_hand(points: Array, right_evidence: float, tracklet: Tracklet) -> bool:
    """The network can also read one hand in two ways, such as upside down. Two differ in side, or lie abreast."""
    sideways, _ = _in_axes_of(tracklet, *(points[WRIST] - tracklet.points[WRIST]).tolist())
    abreast = abs(sideways) / tracklet.size > TWIN_WRISTS and math.cos(pointing(points) - tracklet.angle) > 0
    opposite = _are_opposite(right_evidence, tracklet.right_evidence)
    on_top = math.dist(centre(bounds(points)), tracklet.centre) < ON_TOP * tracklet.size
    return _are_twins(points, tracklet) or (on_top and not opposite and not abreast)


def _belongs_to_first(measurement: Measurement, tracklet: Tracklet, other: Tracklet) -> bool:
    """Whether a hand on which both tracklets have come to lie is the first one's."""
    if (
        abs(measurement.right_evidence) > CLEAR_SIDE
        and abs(tracklet.right_evidence - other.right_evidence) > CLEAR_SIDE
    ):
        return (measurement.right_evidence > 0) == (tracklet.right_evidence > other.right_evidence)
    return other.missed or other.masked
