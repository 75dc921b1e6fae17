"""The learned detector: networks on some frames, optical flow between."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from bimanual_ros.detection.camera_motion import NO_MOTION, Motion
from bimanual_ros.detection.detector import Detector
from bimanual_ros.detection.landmarks.changes import has_changed
from bimanual_ros.detection.landmarks.exposure import Exposure
from bimanual_ros.detection.landmarks.faces import Face, Faces
from bimanual_ros.detection.landmarks.networks.inference import HAND_SIZE_IN_PALMS, Find, Networks, log_odds
from bimanual_ros.detection.landmarks.operator_rule import OWN_SIDE, REACH, Hand, Operator, is_idle, owner
from bimanual_ros.detection.landmarks.pair import Pair
from bimanual_ros.detection.landmarks.search import Look, Search
from bimanual_ros.detection.landmarks.sight import Sight
from bimanual_ros.detection.landmarks.sightings import Sighting, bounds, pointing
from bimanual_ros.detection.landmarks.trail import Trail
from bimanual_ros.detection.picture import Picture, square
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.geometry import Box, centre
from bimanual_ros.records.detections import HandDetection

LEAST_SCORE = 0.6  # of the landmark network, to begin following a hand
LEAST_ODDS = 1.2  # log odds, the palm network's and the landmark network's together
USUAL_SIZES = 0.35  # the logarithm of a hand's size over its owner's face's is rarely further from 0,
ODD_SIZE_ODDS = 5.0  # and each unit beyond takes so much more evidence
ON_FACE_ODDS = 2.0
FEATURE_SIZE = 0.6  # face sizes
CLOSE_VIEW = 0.2  # of the picture's longest side, for a hand
TURNS = (0.8, -0.8)  # rad, in turn, of a clear palm in which the landmark network sees no hand
MOST_TRIES = 2  # palms of one search that the landmark network is asked about
FACE_GAP, IDLE_FACE_GAP = 1.5, 3.0  # s between searches for faces, with a hand in view and without
LEAST_LONE_PALM = 0.5  # score, in a scene that shows nobody
FACE_SPAN = 2.5 * REACH  # hand sizes across the window in which a hand's owner is sought

# Flow bridges a longer gap while all is calm. Of 30 pictures a second, that leaves 15; of 60, it leaves 12 or 30.
CALM_GAP, BRISK_GAP = 0.085, 0.042  # s
BRISK_CAMERA = 0.4  # of the picture's longest side, each second


class LearnedDetector(Detector):
    name, kind, heeds_region = "learned", LANDMARKS, True

    def __init__(self, settings: SegmentationSettings) -> None:
        self._networks, self.region = Networks(settings.model_dir), settings.region

    def restart(self) -> None:
        self._numbers = itertools.count(1)
        self._exposure = Exposure()
        self._scene = _Scene(self.region, self._numbers)
        self._time = 0.0  # s
        self.longest_gap = 0.0  # s

    def find(self, picture: Picture, motion: Motion) -> tuple[list[HandDetection], Box | None]:
        sight = self._sight(picture, motion)
        self._scene.follow_faces(sight, motion)
        hands = self._scene.follow_hands(sight, motion)
        elapsed, self._time = picture.time - self._time, picture.time
        swept = motion.camera is not NO_MOTION and _sweep(motion, picture) > BRISK_CAMERA * elapsed
        self.longest_gap = BRISK_GAP if swept or not self._scene.is_calm(picture.time) else CALM_GAP
        return hands, self._scene.face_box

    def find_face(self, picture: Picture, motion: Motion) -> Box | None:
        """For a caller that finds the hands by other means."""
        sight = self._sight(picture, motion)
        self._scene.pair.trails = []
        self._scene.follow_faces(sight, motion)
        return self._scene.face_box

    def _sight(self, picture: Picture, motion: Motion) -> Sight:
        if motion.cut:
            self._scene = _Scene(self.region, self._numbers)
        self._scene.operator.region = self.region
        self._exposure.review(picture, motion.cut)
        return Sight(self._networks, picture, self._exposure)


class _Scene:
    """All that is known between two cuts."""

    def __init__(self, region: tuple[float, ...], numbers: Iterator[int]) -> None:
        self.pair, self._faces, self.operator = Pair(numbers), Faces(), Operator(region)
        self._search = Search(self.pair, self.operator)
        self._turns = itertools.cycle(TURNS)
        self._stirred = True  # something moved since the last search for faces

    @property
    def face_box(self) -> Box | None:
        return self.operator.face.box if self.operator.face else None

    def is_calm(self, time: float) -> bool:
        return self.pair.is_calm(time) and not self._search.under_way

    def follow_faces(self, sight: Sight, motion: Motion) -> None:
        trails = self.pair.trails
        self._faces.carry(motion.camera)
        self._faces.check(sight, self.operator.face, [trail.box for trail in trails])
        if self.operator.face is None:
            self._stirred = self._stirred or bool(motion.changed.any())
            if self._stirred:
                self._search_faces(sight, _as_hand(trails[0]) if trails else None)
        self._review(sight.picture)

    def follow_hands(self, sight: Sight, motion: Motion) -> list[HandDetection]:
        self.pair.follow(sight, motion)
        if look := self._search.plan(sight.picture, motion.changed):
            self._look(look, sight, motion)
        for trail in self.pair.trails:
            trail.remember(sight.picture)
        return [trail.detection() for trail in self.pair.trails]

    def _review(self, picture: Picture) -> None:
        hands = [_as_hand(trail) for trail in self.pair.trails]
        kept = self.operator.review(hands, self._faces.known, picture)
        kept = [keep and not _is_feature(hand, self._faces.known) for keep, hand in zip(kept, hands, strict=True)]
        for trail, hand in zip(self.pair.trails, hands, strict=True):
            trail.idle = self.operator.face is not None and is_idle(hand, self.operator.face)
            trail.close = self._is_close(hand.size, picture)
        self.pair.trails = list(itertools.compress(self.pair.trails, kept))

    def _search_faces(self, sight: Sight, hand: Hand | None) -> None:
        picture = sight.picture
        if picture.time - self._faces.searched >= (FACE_GAP if hand else IDLE_FACE_GAP):
            self._faces.search(picture.fitted(hand.x, hand.y, FACE_SPAN * hand.size) if hand else picture.whole, sight)
            self._stirred = False

    def _look(self, look: Look, sight: Sight, motion: Motion) -> None:
        palms = sight.palms(look.window, look.resolution, look.behind.points if look.behind else None)
        if look.behind:
            self.pair.look_behind(look.behind, palms, sight)
            return
        for palm in itertools.islice((palm for palm in palms if self._is_wanted(palm, sight.picture)), MOST_TRIES):
            self._try(palm, sight, motion)

    def _is_wanted(self, palm: Find, picture: Picture) -> bool:
        trails, faces = self.pair.trails, self._faces.known
        if any(trail.explains(palm) for trail in trails) or (self._search.deserted and palm.score < LEAST_LONE_PALM):
            return False
        hand = Hand(palm.x, palm.y, HAND_SIZE_IN_PALMS * palm.side, palm.angle)
        if not self.pair.complete and self.operator.owns(hand, [], faces, picture):
            return True
        return self.operator.yields_to(hand, faces, picture)

    def _try(self, palm: Find, sight: Sight, motion: Motion) -> None:
        sighting = self._read(palm, sight, motion)
        hand = Hand(*centre(bounds(sighting.points)), sighting.size, pointing(sighting.points), sighting.right_evidence)
        odds = log_odds(sighting.score) + log_odds(palm.score)
        if sighting.score < LEAST_SCORE or odds < LEAST_ODDS:
            self.pair.steer(palm)
        elif odds >= LEAST_ODDS + _suspicion(hand, self._faces.known) and not self.pair.renew(sighting):
            self._admit(sighting, hand, sight)

    def _read(self, palm: Find, sight: Sight, motion: Motion) -> Sighting:
        """Only the larger landmark network accepts hands at work in a close view. It also accepts a table's leg."""
        window, picture = palm.hand_window(), sight.picture
        close = self._is_close(HAND_SIZE_IN_PALMS * palm.side, picture)
        at_work = close and has_changed(square(palm.x, palm.y, palm.side / 2), motion.changed, picture)
        sighting = sight.hand(window, careful=at_work or self.pair.is_difficult_at(palm))
        if at_work and sighting.score < LEAST_SCORE <= palm.score and not self.pair.trails:
            # Of entwined hands, the palm network may give one's wrist and the other's knuckles.
            return sight.hand(replace(palm, angle=palm.angle + next(self._turns)).hand_window(), careful=True)
        return sighting

    def _is_close(self, size: float, picture: Picture) -> bool:
        return self.operator.face is None and size > CLOSE_VIEW * picture.whole.side

    def _admit(self, sighting: Sighting, hand: Hand, sight: Sight) -> None:
        picture, pair, operator = sight.picture, self.pair, self.operator
        if operator.face is None or abs(hand.x - operator.face.x) > OWN_SIDE * operator.face.size:
            self._search_faces(sight, hand)
            self._review(picture)
        faces, staying = self._faces.known, pair.beside(sighting)
        if len(staying) < 2 and operator.owns(hand, [_as_hand(trail) for trail in staying], faces, picture):
            pair.begin(sighting, picture.time, staying)
        elif operator.yields_to(hand, faces, picture):
            operator.face = owner(hand, faces)
            pair.begin(sighting, picture.time, [])
        self._review(picture)


def _sweep(motion: Motion, picture: Picture) -> float:
    """How far the camera moved the picture's centre, in the picture's longest side."""
    whole = picture.whole
    return math.dist(motion.camera @ (whole.x, whole.y, 1), (whole.x, whole.y)) / whole.side


def _suspicion(hand: Hand, faces: list[Face]) -> float:
    """Log odds against a hand of an odd size, such as a fold of a scarf, and against one in the midst of a face."""
    face = owner(hand, faces)
    oddness = max(abs(math.log(hand.size / face.size)) - USUAL_SIZES, 0) if face else 0.0
    return ODD_SIZE_ODDS * oddness + ON_FACE_ODDS * any(_is_on(face, hand) for face in faces)


def _is_on(face: Face, hand: Hand) -> bool:
    return math.hypot(hand.x - face.x, hand.y - face.y) < face.size / 2


def _is_feature(hand: Hand, faces: list[Face]) -> bool:
    """Whether the network has taken a nose or a mouth for a small hand."""
    return any(_is_on(face, hand) and hand.size < FEATURE_SIZE * face.size for face in faces)


def _as_hand(trail: Trail) -> Hand:
    return Hand(*trail.centre, trail.size, trail.angle, trail.right_evidence)
