"""The learned detector: networks on some frames, optical flow between."""

import itertools
import math
from collections.abc import Iterator

from bimanual_ros.geometry import Box, centre, enclosing
from bimanual_ros.segmentation.camera_motion import Motion
from bimanual_ros.segmentation.detections import HandDetection
from bimanual_ros.segmentation.exposure import Exposure
from bimanual_ros.segmentation.faces import Faces
from bimanual_ros.segmentation.landmarks import Sighting, bounds, palm_centre, pointing
from bimanual_ros.segmentation.networks import HAND_SIZE_IN_PALMS, PALM_RESOLUTIONS, Find, Networks, log_odds
from bimanual_ros.segmentation.operator_rule import CHEST, REACH, Hand, Operator, owner
from bimanual_ros.segmentation.pair import Pair
from bimanual_ros.segmentation.picture import Picture, Window
from bimanual_ros.segmentation.search import SMALLEST_SPAN, Changes, resolution_for, survey
from bimanual_ros.segmentation.sight import Sight
from bimanual_ros.segmentation.trail import Trail

SEARCH_GAP = 0.125  # s between searches, so that a hand is reported within 0.2 s of appearing
URGENT_GAP = 0.06  # s, while a hand has just been lost
URGENT_TIME = 0.4  # s
UNKNOWN_HAND = 0.08  # of the picture's longest side: the size assumed when neither a face nor a hand is known
SIZE_MEMORY = 3.0  # s
LEAST_SCORE = 0.6  # to begin following a hand
LEAST_ODDS = 1.2  # log odds, the palm network's and the landmark network's together
MOST_TRIES = 2  # palms of one search that the landmark network is asked about
SAME_PALM = 0.2  # hand sizes
FACE_GAP = 1.5  # s between searches for faces
OWN_SIDE = 2.0  # face sizes sideways; a hand further out may be a neighbour's


class LearnedDetector:
    def __init__(self, networks: Networks, region: tuple[float, ...]) -> None:
        self._networks, self._region = networks, region
        self._numbers = itertools.count(1)
        self._exposure = Exposure()
        self._scene = _Scene(region, self._numbers)

    def find(self, picture: Picture, motion: Motion) -> tuple[list[HandDetection], Box | None]:
        sight = self._sight(picture, motion)
        self._scene.follow_faces(sight, motion)
        return self._scene.follow_hands(sight, motion), self._scene.face_box

    def find_face(self, picture: Picture, motion: Motion) -> Box | None:
        sight = self._sight(picture, motion)
        self._scene.pair.trails = []
        self._scene.follow_faces(sight, motion)
        return self._scene.face_box

    def _sight(self, picture: Picture, motion: Motion) -> Sight:
        if motion.cut:
            self._scene = _Scene(self._region, self._numbers)
        self._exposure.review(picture, motion.cut)
        return Sight(self._networks, picture, self._exposure)


class _Scene:
    """All that is known between two cuts."""

    def __init__(self, region: tuple[float, ...], numbers: Iterator[int]) -> None:
        self.pair, self._faces, self._operator = Pair(numbers), Faces(), Operator(region)
        self._changes = Changes()
        self._survey: list[Window] | None = None
        self._searched = self._searched_widely = self._size_seen = -math.inf  # s
        self._size = 0.0
        self._stirred = True  # something moved since the last search for faces

    @property
    def face_box(self) -> Box | None:
        return self._operator.face.box if self._operator.face else None

    def follow_faces(self, sight: Sight, motion: Motion) -> None:
        picture = sight.picture
        self._faces.carry(motion.camera, picture.time)
        self._stirred = self._stirred or bool(motion.changed.any())
        self._faces.check(sight, self._operator.face)
        if self._operator.face is None and self._stirred:
            self._search_faces(sight, [_as_hand(trail) for trail in self.pair.trails])
        self._review(picture)

    def follow_hands(self, sight: Sight, motion: Motion) -> list[HandDetection]:
        picture = sight.picture
        self.pair.follow(sight, motion.camera)
        if self.pair.trails:
            self._size, self._size_seen = max(trail.size for trail in self.pair.trails), picture.time
        self._changes.add(motion.changed)
        if planned := self._plan_search(picture):
            self._searched = picture.time
            self._take_up(sight.palms(*planned), sight)
        for trail in self.pair.trails:
            trail.remember(picture)
        return [trail.detection() for trail in self.pair.trails]

    def _review(self, picture: Picture) -> None:
        kept = self._operator.review([_as_hand(trail) for trail in self.pair.trails], self._faces.known, picture)
        self.pair.trails = list(itertools.compress(self.pair.trails, kept))

    def _search_faces(self, sight: Sight, hands: list[Hand]) -> None:
        picture = sight.picture
        if picture.time - self._faces.searched >= FACE_GAP:
            window = picture.fitted(hands[0].x, hands[0].y, 2.5 * REACH * hands[0].size) if hands else picture.whole
            self._faces.search(window, sight)
            self._stirred = False

    def _plan_search(self, picture: Picture) -> tuple[Window, int] | None:
        time, face, trails = picture.time, self._operator.face, self.pair.trails
        missed = [trail for trail in trails if trail.missed]
        urgent = time - self.pair.last_loss < URGENT_TIME
        if time - self._searched < (URGENT_GAP if urgent else SEARCH_GAP):
            return None
        complete, free = sum(trail.sure for trail in trails) == 2, self._operator.is_free(time)
        if self._survey is None:
            self._survey = survey(picture, face)
        if complete:
            self._survey = []
            if not free:
                return None
        known = self._size if time - self._size_seen < SIZE_MEMORY else face.size if face else 0.0
        size = known or UNKNOWN_HAND * picture.whole.side
        reach = _square(face.x, face.y + CHEST * face.size, REACH * face.size) if face and not free else None
        ignored = [_square(*trail.centre, 1.5 * trail.size) for trail in trails] if complete else []
        if complete and face:
            ignored.append((face.x - OWN_SIDE * face.size, 0, face.x + OWN_SIDE * face.size, picture.height))
        if missed and time - self._searched_widely < SEARCH_GAP:
            left, top, right, bottom = enclosing(
                *(_square(*trail.centre, SMALLEST_SPAN * size / 2) for trail in missed)
            )
            window = picture.fitted((left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top))
            return window, resolution_for(window, size)
        self._searched_widely = time
        if self._survey:
            window = self._survey.pop(0)
            return window, resolution_for(window, known) if known else PALM_RESOLUTIONS[-1]
        if window := self._changes.take(picture, size, reach, ignored):
            resolution = resolution_for(window, size)
            return window, resolution if known else min(resolution, PALM_RESOLUTIONS[1])
        return None

    def _take_up(self, palms: list[Find], sight: Sight) -> None:
        picture, tries = sight.picture, 0
        for palm in palms:
            sure = [trail for trail in self.pair.trails if trail.sure]
            if any(math.dist(palm_centre(trail.points), (palm.x, palm.y)) < SAME_PALM * trail.size for trail in sure):
                continue
            hand = Hand(palm.x, palm.y, HAND_SIZE_IN_PALMS * palm.side, palm.angle)
            if tries == MOST_TRIES or not self._is_wanted(hand, sure, picture):
                continue
            tries += 1
            sighting = sight.hand(palm.hand_window())
            if sighting.score >= LEAST_SCORE and log_odds(sighting.score) + log_odds(palm.score) >= LEAST_ODDS:
                self._admit(sighting, sight)

    def _is_wanted(self, hand: Hand, sure: list[Trail], picture: Picture) -> bool:
        faces = self._faces.known
        if len(sure) < 2 and self._operator.owns(hand, [], faces, picture):
            return True
        return self._operator.yields_to(hand, faces, picture)

    def _admit(self, sighting: Sighting, sight: Sight) -> None:
        picture, pair, operator = sight.picture, self.pair, self._operator
        twin = pair.twin_of(sighting)
        if twin and not twin.missed:
            if sighting.score > twin.sighting.score:
                twin.see(sighting)
            return None
        hand = Hand(*centre(bounds(sighting.points)), sighting.size, pointing(sighting.points), sighting.right_evidence)
        if operator.face is None or abs(hand.x - operator.face.x) > OWN_SIDE * operator.face.size:
            self._search_faces(sight, [hand])
            self._review(picture)
        faces = self._faces.known
        displaced = pair.displaced_by(sighting)
        others = [trail for trail in pair.trails if trail is not displaced]
        if len(others) < 2 and operator.owns(hand, [_as_hand(trail) for trail in others], faces, picture):
            if (
                displaced
                and not displaced.missed
                and not displaced.masked
                and displaced.sighting.score > sighting.score
            ):
                return None
            if displaced and not pair.touching() and math.dist(displaced.centre, (hand.x, hand.y)) < displaced.size:
                return displaced.see(sighting)
            pair.trails = others
        elif operator.yields_to(hand, faces, picture):
            pair.trails, operator.face = [], owner(hand, faces)
        else:
            return None
        pair.begin(sighting, picture.time)
        self._review(picture)


def _as_hand(trail: Trail) -> Hand:
    return Hand(*trail.centre, trail.size, trail.angle, trail.right_evidence)


def _square(x: float, y: float, half: float) -> Box:
    return x - half, y - half, x + half, y + half
