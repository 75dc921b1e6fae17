"""The learned detector: networks on some frames, optical flow between."""

import itertools
import math

from bimanual_ros.detection.camera_motion import NO_MOTION, Motion
from bimanual_ros.detection.detector import Detector
from bimanual_ros.detection.landmarks.exposure import Exposure
from bimanual_ros.detection.landmarks.frame_networks import FrameNetworks
from bimanual_ros.detection.landmarks.hints import DOTS_HINT, GLOVES_HINT, GloveSigns
from bimanual_ros.detection.landmarks.networks.inference import Networks
from bimanual_ros.detection.landmarks.people import People
from bimanual_ros.detection.landmarks.projector import ProjectorDots
from bimanual_ros.detection.landmarks.roll import camera_roll
from bimanual_ros.detection.landmarks.scene import Scene
from bimanual_ros.detection.picture import Orientation, Picture
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import HandDetection

# The longest time between two processed frames. Of 30 frames a second, 15 are processed while everything moves slowly.
CALM_GAP, FAST_MOTION_GAP = 0.085, 0.042  # s
FAST_CAMERA = 0.4  # picture sides/s; flow loses hands under a faster camera if frames are skipped


class LearnedDetector(Detector):
    name, kind, heeds_region = "learned", LANDMARKS, True

    def __init__(self, settings: SegmentationSettings) -> None:
        self._networks, self.region = Networks(settings.model_dir, settings.arithmetic), settings.region

    def restart(self) -> None:
        self._numbers = itertools.count(1)
        self._exposure, self._dots, self._people = Exposure(), ProjectorDots(), People()
        self._scene = Scene(self.region, self._numbers, self._people)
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
            self._scene = Scene(self.region, self._numbers, self._people)
            self.person, self.roll = 0, 0.0
        self._scene.operator.region = self.region
        face = self._scene.operator.face
        self._exposure.review(picture, motion.cut, face.box if face and not face.missing else None)
        self.backlight = self._exposure.backlight
        return FrameNetworks(self._networks, picture, self._exposure)


def _sweep(motion: Motion, picture: Picture) -> float:
    """How far the camera moved the picture's centre, in the picture's longest side."""
    whole = picture.whole
    return math.dist(motion.camera @ (whole.x, whole.y, 1), (whole.x, whole.y)) / whole.side
