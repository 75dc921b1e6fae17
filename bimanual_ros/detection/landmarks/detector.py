"""The learned detector: networks on some frames, optical flow between."""

import itertools
import math
from collections.abc import Iterator

from bimanual_ros.detection.camera_motion import NO_MOTION, Motion
from bimanual_ros.detection.detector import Detector
from bimanual_ros.detection.landmarks.activity import Activity
from bimanual_ros.detection.landmarks.changes import Changes, has_changed
from bimanual_ros.detection.landmarks.exposure import Exposure
from bimanual_ros.detection.landmarks.faces import Face, Faces
from bimanual_ros.detection.landmarks.frame_networks import FrameNetworks
from bimanual_ros.detection.landmarks.hints import DOTS_HINT, GLOVES_HINT, GloveSigns
from bimanual_ros.detection.landmarks.measurement import Measurement, bounds, pointing
from bimanual_ros.detection.landmarks.networks.inference import HAND_SIZE_IN_PALMS, BoxDetection, Networks, log_odds
from bimanual_ros.detection.landmarks.operator_rule import OWN_SIDE, REACH, Hand, Operator, is_idle, owner
from bimanual_ros.detection.landmarks.pair import HandPair
from bimanual_ros.detection.landmarks.people import People
from bimanual_ros.detection.landmarks.projector import ProjectorDots
from bimanual_ros.detection.landmarks.roll import camera_roll
from bimanual_ros.detection.landmarks.search import Search, SearchWindow
from bimanual_ros.detection.landmarks.tracklet import LIVELY_TIME, Tracklet
from bimanual_ros.detection.picture import Orientation, Picture, Window, square
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.geometry import Array, Box, centre
from bimanual_ros.records.detections import HandDetection

LEAST_SCORE = 0.6  # of the landmark network, to begin following a hand
LEAST_ODDS = 1.2  # log odds, the palm network's and the landmark network's together
USUAL_SIZES = 0.35  # |log(hand size / face size)| is rarely larger for one person
ODD_SIZE_ODDS = 5.0  # log odds against a hand, for each unit by which it is larger
ON_FACE_ODDS = 2.0  # log odds against a hand that is centred on a face
FEATURE_SIZE = 0.6  # face sizes; a smaller "hand" on a face is a nose or a mouth
CLOSE_VIEW = 0.2  # a hand longer than this share of the picture's longest side is close to the camera
MOST_TRIES = 2  # palms of one search that the landmark network is asked about
FACE_GAP, IDLE_FACE_GAP = 1.5, 3.0  # s between searches for faces, with a hand in view and without
NEWCOMER_GAP = 0.25  # s between looks for a sign of a face that is not known
LEAST_LONE_PALM = 0.5  # score, in a scene that shows nobody
FACE_SPAN = 2.5 * REACH  # hand sizes across the window in which a hand's owner is sought
OWNER_SPAN = 1.5 * REACH  # the same, where other faces are known
BODY = (-3.5, -2.0, 3.5, 10.0)  # face sizes from a face, within which its owner explains all change
NEWCOMER = 7.0  # face sizes; a person who walks in changes as much of the picture as a hand so large

# The longest time between two processed frames. Of 30 frames a second, 15 are processed while everything moves slowly.
CALM_GAP, FAST_MOTION_GAP = 0.085, 0.042  # s
FAST_CAMERA = 0.4  # picture sides/s; flow loses hands under a faster camera if frames are skipped


class LearnedDetector(Detector):
    name, kind, heeds_region = "learned", LANDMARKS, True

    def __init__(self, settings: SegmentationSettings) -> None:
        self._networks, self.region = Networks(settings.model_dir), settings.region

    def restart(self) -> None:
        self._numbers = itertools.count(1)
        self._exposure, self._dots, self._people = Exposure(), ProjectorDots(), People()
        self._scene = _Scene(self.region, self._numbers, self._people)
        self.person, self.roll, self.backlight, self.hint = 0, 0.0, 1.0, ""
        self._gloves = GloveSigns()
        self._time = 0.0  # s
        self.longest_gap = 0.0  # s

    def picture(self, image: Array, orientation: Orientation, time: float) -> Picture:
        return Picture(self._dots.removed(image, time), orientation, time)

    def find(self, picture: Picture, motion: Motion) -> tuple[list[HandDetection], Box | None]:
        self._follow(picture, motion)
        if (face := self._scene.operator.face) and face.seen == picture.time:
            self.roll = camera_roll(face.tilt, self.roll, picture)
        return [tracklet.detection(self.roll) for tracklet in self._scene.pair.tracklets], self._scene.face_box

    def find_as_pictured(self, picture: Picture, motion: Motion) -> tuple[list[HandDetection], Box | None]:
        """The camera's roll stays in the shapes, for a caller that reads the pixels under them."""
        self._follow(picture, motion)
        return [tracklet.detection() for tracklet in self._scene.pair.tracklets], self._scene.face_box

    def _follow(self, picture: Picture, motion: Motion) -> None:
        networks = self._prepare(picture, motion)
        self._scene.follow_faces(networks, motion)
        self._scene.follow_hands(networks, motion)
        elapsed, self._time = picture.time - self._time, picture.time
        self._name_operator(picture.time)
        scene = self._scene
        gloved = self._gloves.review(scene.operator.face, scene.pair.tracklets, scene.activity, picture.time)
        self.hint = DOTS_HINT if self._dots.seen else GLOVES_HINT if gloved else ""
        swept = motion.camera is not NO_MOTION and _sweep(motion, picture) > FAST_CAMERA * elapsed
        self.longest_gap = FAST_MOTION_GAP if swept or not self._scene.is_calm(picture.time) else CALM_GAP

    def find_face(self, picture: Picture, motion: Motion) -> Box | None:
        """For a caller that finds the hands by other means."""
        networks = self._prepare(picture, motion)
        self._scene.pair.tracklets = []
        self._scene.follow_faces(networks, motion)
        self._name_operator(picture.time)
        return self._scene.face_box

    def _name_operator(self, time: float) -> None:
        """While the operator's face is lost, hands that no face claims are still theirs."""
        scene = self._scene
        if scene.operator.face:
            self.person = scene.operator.face.person
        elif any(face.person == self.person for face in scene.faces.known) or not (
            scene.pair.tracklets or self._people.remembers(self.person, time)
        ):
            self.person = 0

    def _prepare(self, picture: Picture, motion: Motion) -> FrameNetworks:
        if motion.cut:
            self._scene = _Scene(self.region, self._numbers, self._people)
            self.person, self.roll = 0, 0.0
        self._scene.operator.region = self.region
        face = self._scene.operator.face
        self._exposure.review(picture, motion.cut, face.box if face and not face.missing else None)
        self.backlight = self._exposure.backlight
        return FrameNetworks(self._networks, picture, self._exposure)


class _Scene:
    """All that is known between two cuts."""

    def __init__(self, region: tuple[float, ...], numbers: Iterator[int], people: People) -> None:
        self.pair, self.faces, self.operator = HandPair(numbers), Faces(people), Operator(region)
        self._search = Search(self.pair, self.operator)
        self.activity = Activity()
        self._changed_since_face_search = True
        self._newcomers, self._newcomers_time = Changes(), 0.0
        self._owner_sought = -math.inf  # s

    @property
    def face_box(self) -> Box | None:
        return self.operator.face.box if self.operator.face else None

    def is_calm(self, time: float) -> bool:
        return self.pair.is_calm(time) and not self._search.under_way

    def follow_faces(self, networks: FrameNetworks, motion: Motion) -> None:
        tracklets = self.pair.tracklets
        self.activity.add(motion.changed, networks.picture)
        self.faces.propagate(motion.camera)
        self.faces.check(networks, self.operator.face, [tracklet.box for tracklet in tracklets])
        if self.operator.face is None:
            self._changed_since_face_search = self._changed_since_face_search or bool(motion.changed.any())
            if self._changed_since_face_search:
                self._search_faces(networks, _as_hand(tracklets[0]) if tracklets else None)
        elif self._is_someone_unplaced(self.operator.face, networks.picture, motion):
            self._search_faces(networks, None)
        self._note_movement(networks.picture.time)
        self._review(networks.picture)

    def _is_someone_unplaced(self, operator: Face, picture: Picture, motion: Motion) -> bool:
        """Whether the operator has left their place, or much has changed where nobody is known to be."""
        if picture.time - self._newcomers_time < NEWCOMER_GAP:
            return False
        self._newcomers_time, bodies = picture.time, [face.around(BODY) for face in self.faces.known]
        self._newcomers.add(motion.changed)
        return operator.missing or bool(self._newcomers.take(picture, NEWCOMER * operator.size, None, bodies))

    def _note_movement(self, time: float) -> None:
        for tracklet in self.pair.tracklets:
            tracklet.note_movement(self.activity)
            if self.operator.face and tracklet.travelled:
                self.operator.face.lively_until = max(self.operator.face.lively_until, tracklet.lively_until)
        if len(self.faces.known) > 1:
            for face in self.faces.known:
                if face.lively_until < time + LIVELY_TIME / 2 and self.activity.fills(face.box):
                    face.lively_until = time + LIVELY_TIME

    def follow_hands(self, networks: FrameNetworks, motion: Motion) -> None:
        self.pair.follow(networks, motion)
        rivals = self.operator.rivals(self.faces.known, networks.picture)
        if search := self._search.plan(networks.picture, motion.changed, rivals):
            self._search_palms(search, networks, motion)
        for tracklet in self.pair.tracklets:
            tracklet.remember(networks.picture)

    def _review(self, picture: Picture) -> None:
        hands = [_as_hand(tracklet) for tracklet in self.pair.tracklets]
        kept = self.operator.review(hands, self.faces.known, picture)
        kept = [keep and not _is_facial_feature(hand, self.faces.known) for keep, hand in zip(kept, hands, strict=True)]
        for tracklet, hand in zip(self.pair.tracklets, hands, strict=True):
            tracklet.idle = self.operator.face is not None and is_idle(hand, self.operator.face)
            tracklet.close = self._is_close(hand.size, picture)
        self.pair.tracklets = list(itertools.compress(self.pair.tracklets, kept))

    def _search_faces(self, networks: FrameNetworks, hand: Hand | None) -> None:
        picture = networks.picture
        if hand and self.faces.known and picture.time - self._owner_sought >= FACE_GAP:
            # The wide search that found the other faces may have been too coarse for this one.
            self._owner_sought = picture.time
            window = picture.fitted(hand.x, hand.y - hand.size, OWNER_SPAN * hand.size)
        elif picture.time - self.faces.searched >= (FACE_GAP if hand or self.operator.face else IDLE_FACE_GAP):
            window = picture.fitted(hand.x, hand.y, FACE_SPAN * hand.size) if hand else picture.whole
        else:
            return
        if self.faces.known:
            self.faces.search(window, networks)
        else:
            self._search_light_and_shade(window, networks)
        self._changed_since_face_search = False

    def _search_light_and_shade(self, window: Window, networks: FrameNetworks) -> None:
        """With no face to take the gain from, the picture's dark part may hide one."""
        exposure = networks.exposure
        otherwise = exposure.backlight if self.pair.tracklets else 1.0
        for backlight in sorted({1.0, exposure.shadows()}):
            exposure.set_backlight(backlight)
            self.faces.search(window, networks)
            if self.faces.known:
                return
        exposure.set_backlight(otherwise)

    def _search_palms(self, search: SearchWindow, networks: FrameNetworks, motion: Motion) -> None:
        palms = networks.palms(search.window, search.resolution, search.behind.points if search.behind else None)
        if search.behind:
            # With the hand before it painted over, what is left of a face looks like a half-covered hand.
            clear = [palm for palm in palms if not any(_is_on(face, palm) for face in self.faces.known)]
            self.pair.find_behind(search.behind, clear, networks)
            return
        for palm in itertools.islice((palm for palm in palms if self._is_wanted(palm, networks.picture)), MOST_TRIES):
            self._try(palm, networks, motion)

    def _is_wanted(self, palm: BoxDetection, picture: Picture) -> bool:
        tracklets, faces = self.pair.tracklets, self.faces.known
        if any(tracklet.explains(palm) for tracklet in tracklets) or (
            self._search.nobody_in_view and palm.score < LEAST_LONE_PALM
        ):
            return False
        lively = self.activity.fills(square(palm.x, palm.y, palm.side))
        hand = Hand(palm.x, palm.y, HAND_SIZE_IN_PALMS * palm.side, palm.angle, lively=lively)
        if not self.pair.complete and self.operator.owns(hand, [], faces, picture):
            return True
        return self.operator.yields_to(hand, faces, picture)

    def _try(self, palm: BoxDetection, networks: FrameNetworks, motion: Motion) -> None:
        measurement = self._read(palm, networks, motion)
        hand = Hand(
            *centre(bounds(measurement.points)),
            measurement.size,
            pointing(measurement.points),
            measurement.right_evidence,
            self.activity.fills(bounds(measurement.points)),
        )
        odds = log_odds(measurement.score) + log_odds(palm.score)
        if measurement.score < LEAST_SCORE or odds < LEAST_ODDS:
            self.pair.steer(palm)
        elif odds >= LEAST_ODDS + _odds_against(hand, self.faces.known) and not self.pair.renew(measurement):
            self._admit(measurement, hand, networks)

    def _read(self, palm: BoxDetection, networks: FrameNetworks, motion: Motion) -> Measurement:
        """Only the full network accepts rubbing hands in a close view, but it also accepts a table's leg."""
        window, picture = palm.hand_window(), networks.picture
        close = self._is_close(HAND_SIZE_IN_PALMS * palm.side, picture)
        active = close and has_changed(square(palm.x, palm.y, palm.side / 2), motion.changed, picture)
        return networks.hand(window, full_network=active or self.pair.is_difficult_at(palm))

    def _is_close(self, size: float, picture: Picture) -> bool:
        return self.operator.face is None and size > CLOSE_VIEW * picture.whole.side

    def _admit(self, measurement: Measurement, hand: Hand, networks: FrameNetworks) -> None:
        picture, pair, operator = networks.picture, self.pair, self.operator
        if operator.face is None or abs(hand.x - operator.face.x) > OWN_SIDE * operator.face.size:
            self._search_faces(networks, hand)
            self._review(picture)
        faces, staying = self.faces.known, pair.beside(measurement)

        def fits_beside(others: list[Tracklet]) -> bool:
            return len(others) < 2 and operator.owns(hand, list(map(_as_hand, others)), faces, picture)

        if fits_beside(staying) or (hand.lively and fits_beside(staying := pair.without_picture(measurement))):
            pair.begin(measurement, picture.time, staying)
        elif operator.yields_to(hand, faces, picture):
            if (face := owner(hand, faces)) is not operator.face:
                operator.hand_over(face)
                self._search = Search(pair, operator)  # it begins with a survey, for the other hand
            pair.begin(measurement, picture.time, [])
        self._note_movement(picture.time)
        self._review(picture)


def _sweep(motion: Motion, picture: Picture) -> float:
    """How far the camera moved the picture's centre, in the picture's longest side."""
    whole = picture.whole
    return math.dist(motion.camera @ (whole.x, whole.y, 1), (whole.x, whole.y)) / whole.side


def _odds_against(hand: Hand, faces: list[Face]) -> float:
    """Log odds against a hand of an odd size, such as a fold of a scarf, and against one in the midst of a face."""
    face = owner(hand, faces)
    oddness = max(abs(math.log(hand.size / face.size)) - USUAL_SIZES, 0) if face else 0.0
    return ODD_SIZE_ODDS * oddness + ON_FACE_ODDS * any(_is_on(face, hand) for face in faces)


def _is_on(face: Face, hand: Hand | BoxDetection) -> bool:
    return math.hypot(hand.x - face.x, hand.y - face.y) < face.size / 2


def _is_facial_feature(hand: Hand, faces: list[Face]) -> bool:
    """Whether the network has taken a nose or a mouth for a small hand."""
    return any(_is_on(face, hand) and hand.size < FEATURE_SIZE * face.size for face in faces)


def _as_hand(tracklet: Tracklet) -> Hand:
    looks = tracklet.size, tracklet.angle, tracklet.right_evidence
    return Hand(*tracklet.centre, *looks, tracklet.lively, tracklet.frozen)
