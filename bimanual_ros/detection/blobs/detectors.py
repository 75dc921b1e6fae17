"""Run the skin and threshold detectors on the operator's region of the working picture."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from bimanual_ros.detection.blobs.skin import SkinDetector
from bimanual_ros.detection.blobs.threshold import ThresholdDetector
from bimanual_ros.detection.camera_motion import Motion
from bimanual_ros.detection.detector import Detector
from bimanual_ros.detection.picture import GreyPicture, Orientation, Picture
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.errors import InputError, naming
from bimanual_ros.features.blobs import BLOBS
from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import HandDetection


class Excerpt:
    """A region of the working picture, and the way between its pixels and the upright picture's."""

    def __init__(self, picture: Picture, region: tuple[float, ...]) -> None:
        height, width = picture.working.shape[:2]
        left, top = min(int(region[0] * width), width - 1), min(int(region[1] * height), height - 1)
        right, bottom = max(round(region[2] * width), left + 1), max(round(region[3] * height), top + 1)
        self.image = picture.working[top:bottom, left:right]
        self._scale = max(picture.width, picture.height) / max(width, height)
        self._corner = (left, top) * 2

    def box_inside(self, box: Box) -> Box:
        left, top, right, bottom = (side / self._scale - start for side, start in zip(box, self._corner, strict=True))
        return left, top, right, bottom

    def inside(self, hand: HandDetection) -> HandDetection:
        return replace(hand, box=self.box_inside(hand.box), size=hand.size / self._scale)

    def outside(self, hand: HandDetection) -> HandDetection:
        sides = zip(hand.box, self._corner, strict=True)
        left, top, right, bottom = ((side + start) * self._scale for side, start in sides)
        return replace(hand, box=(left, top, right, bottom), size=hand.size * self._scale)


class ThresholdFinder(Detector):
    """Skips no frame: what happens inside a blob shows only in its sides' velocities."""

    name, kind, heeds_region = "threshold", BLOBS, True

    def __init__(self, settings: SegmentationSettings) -> None:
        self._detector = ThresholdDetector(settings.threshold_level)

    def picture(self, image: Array, orientation: Orientation, time: float) -> Picture:
        return GreyPicture(image, orientation, time)

    def find(self, picture: Picture, motion: Motion) -> tuple[list[HandDetection], Box | None]:
        excerpt = Excerpt(picture, self.region)
        return [excerpt.outside(hand) for hand in self._detector.detect(excerpt.image)], None


class SkinFinder(Detector):
    """Takes the colour from a patch, or from the learned detector's hands; after that it only asks it for the face."""

    name, kind, heeds_region = "skin", BLOBS, True

    def __init__(self, settings: SegmentationSettings) -> None:
        self._patch = read_patch(settings.skin_patch) if settings.skin_patch else None
        self._learned = None
        if self._patch is None:
            from bimanual_ros.detection.landmarks.detector import LearnedDetector  # imports LiteRT

            self._learned = LearnedDetector(settings)

    def restart(self) -> None:
        self._detector = SkinDetector(self._patch)
        if self._learned:
            self._learned.restart()

    def picture(self, image: Array, orientation: Orientation, time: float) -> Picture:
        return Picture(image, orientation, time, from_working=True)

    def find(self, picture: Picture, motion: Motion) -> tuple[list[HandDetection], Box | None]:
        excerpt, face = Excerpt(picture, self.region), None
        if self._learned:
            self._learned.region = self.region
        if self._learned and self._detector.calibrated:
            face = self._learned.find_face(picture, motion)
        elif self._learned:
            hands, face = self._learned.find_as_pictured(picture, motion)
            self._detector.learn(excerpt.image, [excerpt.inside(hand) for hand in hands])
        self.person = self._learned.person if self._learned else 0
        hands = self._detector.detect(excerpt.image, picture.time, face and excerpt.box_inside(face))
        return [excerpt.outside(hand) for hand in hands], face


def read_patch(name: str) -> Array:
    with naming(name):
        content = np.frombuffer(Path(name).expanduser().read_bytes(), np.uint8)
        patch = cv2.imdecode(content, cv2.IMREAD_COLOR) if content.size else None
        if patch is None:
            raise InputError("is not a picture")
    return patch
