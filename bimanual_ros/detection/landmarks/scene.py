"""The faces and hands in view, and which of the networks' answers begin a new hand."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from bimanual_ros.detection.camera_motion import Motion
from bimanual_ros.detection.landmarks.activity import Activity
from bimanual_ros.detection.landmarks.face_search import FaceSearch
from bimanual_ros.detection.landmarks.faces import Face, Faces
from bimanual_ros.detection.landmarks.frame_networks import FrameNetworks
from bimanual_ros.detection.landmarks.measurement import Measurement, bounds, pointing
from bimanual_ros.detection.landmarks.networks.inference import HAND_SIZE_IN_PALMS, BoxDetection, log_odds
from bimanual_ros.detection.landmarks.operator_rule import OWN_SIDE, Hand, Operator, is_idle, owner
from bimanual_ros.detection.landmarks.pair import LEAST_MOVING_SCORE, STACKED, HandPair
from bimanual_ros.detection.landmarks.people import People
from bimanual_ros.detection.landmarks.search import Search, SearchWindow
from bimanual_ros.detection.landmarks.tracklet import LIVELY_TIME, Tracklet
from bimanual_ros.detection.picture import Picture, square
from bimanual_ros.geometry import Box, centre

LEAST_SCORE = 0.6  # of the landmark network, to begin following a hand
LEAST_ODDS = 1.2  # log odds, the palm network's and the landmark network's together
USUAL_SIZES = 0.35  # |log(hand size / face size)| is rarely larger for one person
ODD_SIZE_ODDS = 5.0  # log odds against a hand, for each unit by which it is larger
ON_FACE_ODDS = 2.0  # log odds against a hand that is centred on a face
FEATURE_SIZE = 0.6  # face sizes; a smaller "hand" on a face is a nose or a mouth
CLOSE_VIEW = 0.2  # a hand longer than this share of the picture's longest side is close to the camera
MOST_TRIES = 2  # palms of one search that the landmark network is asked about
LEAST_NEW_PALM, LEAST_LONE_PALM = 0.38, 0.5  # scores: away from the followed hands, and in a scene that shows nobody
LIKELY_PALM = 0.6  # score; most such palms are hands, even where the landmark network refuses them
BLURRED_PALM = 1.15  # times the usual window, since the palm network draws a moving palm too small


class Scene:
    """All that is known between two cuts."""

    def __init__(self, region: tuple[float, ...], numbers: Iterator[int], people: People) -> None:
        self.pair, self.faces, self.operator = HandPair(numbers), Faces(people), Operator(region)
        self._search = Search(self.pair, self.operator)
        self._face_search = FaceSearch(self.faces, self.operator, self.pair)
        self.activity = Activity()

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
        self._face_search.when_due(networks, motion, _as_hand(tracklets[0]) if tracklets else None)
        self._note_movement(networks.picture.time)
        self._review(networks.picture)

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
            self._search_palms(search, networks)
        for tracklet in self.pair.tracklets:
            tracklet.remember(networks.picture)

    def _review(self, picture: Picture) -> None:
        hands = [_as_hand(tracklet) for tracklet in self.pair.tracklets]
        kept = self.operator.review(hands, self.faces.known, picture)
        kept = [keep and not _is_facial_feature(hand, self.faces.known) for keep, hand in zip(kept, hands, strict=True)]
        for tracklet, hand in zip(self.pair.tracklets, hands, strict=True):
            tracklet.idle = self.operator.face is not None and is_idle(hand, self.operator.face)
        self.pair.tracklets = list(itertools.compress(self.pair.tracklets, kept))

    def _search_palms(self, search: SearchWindow, networks: FrameNetworks) -> None:
        palms = networks.palms(search.window, search.resolution, search.behind.points if search.behind else None)
        if search.behind:
            # With the hand before it painted over, what is left of a face looks like a half-covered hand.
            clear = [palm for palm in palms if not any(_is_on(face, palm) for face in self.faces.known)]
            self.pair.find_behind(search.behind, clear, networks, self._search.expects_hand(networks.picture.time))
            return
        for palm in itertools.islice((palm for palm in palms if self._is_wanted(palm, networks.picture)), MOST_TRIES):
            self._try(palm, networks)

    def _is_wanted(self, palm: BoxDetection, picture: Picture) -> bool:
        tracklets, faces = self.pair.tracklets, self.faces.known
        least = LEAST_LONE_PALM if self._search.nobody_in_view else 0 if self.pair.near(palm) else LEAST_NEW_PALM
        if palm.score < least or any(tracklet.explains(palm) for tracklet in tracklets):
            return False
        lively = self.activity.fills(square(palm.x, palm.y, palm.side))
        hand = Hand(palm.x, palm.y, HAND_SIZE_IN_PALMS * palm.side, palm.angle, lively=lively)
        if not self.pair.complete and self.operator.owns(hand, [], faces, picture):
            return True
        return self.operator.yields_to(hand, faces, picture)

    def _try(self, palm: BoxDetection, networks: FrameNetworks) -> None:
        seen = self.pair.seen
        measurement = self._read(palm, networks)
        hand = Hand(
            *centre(bounds(measurement.points)),
            measurement.size,
            pointing(measurement.points),
            measurement.right_evidence,
            self.activity.fills(bounds(measurement.points)),
        )
        odds = log_odds(measurement.score) + log_odds(palm.score)
        if (
            measurement.score < (LEAST_MOVING_SCORE if hand.lively and self.operator.face else LEAST_SCORE)
            or odds < LEAST_ODDS
        ):
            self.pair.steer(palm)
        elif odds >= LEAST_ODDS + _odds_against(hand, self.faces.known) and not self.pair.renew(measurement):
            self._admit(measurement, hand, networks)
        if any(tracklet.sure and tracklet not in seen for tracklet in self.pair.tracklets):
            self._search.found_hand()
        elif palm.score >= LIKELY_PALM and not self.pair.near(palm, STACKED):
            self._search.expect_hand(networks.picture.time)

    def _read(self, palm: BoxDetection, networks: FrameNetworks) -> Measurement:
        """Only the full network accepts blurred or rubbing hands, but it also accepts a table's leg."""
        window = palm.hand_window()
        if near := self.pair.near(palm):
            return networks.hand(window, full_network=not all(tracklet.resting for tracklet in near))
        close = HAND_SIZE_IN_PALMS * palm.side > CLOSE_VIEW * networks.picture.whole.side
        if (self.operator.face or close) and self.activity.fills(square(palm.x, palm.y, palm.side)):
            return networks.hand(replace(window, side=BLURRED_PALM * window.side), full_network=True)
        return networks.hand(window, full_network=False)

    def _admit(self, measurement: Measurement, hand: Hand, networks: FrameNetworks) -> None:
        picture, pair, operator = networks.picture, self.pair, self.operator
        if operator.face is None or abs(hand.x - operator.face.x) > OWN_SIDE * operator.face.size:
            self._face_search.around(networks, hand)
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
