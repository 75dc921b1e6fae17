"""The segmentation stage: a frame in, the operator's hands and the camera's motion out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

import cv2
import numpy as np

from bimanual_ros.detection.blobs.detectors import SkinFinder, ThresholdFinder, read_patch
from bimanual_ros.detection.camera_motion import NO_MOTION, CameraMotion, Motion
from bimanual_ros.detection.picture import GreyPicture, Orientation, Picture
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import HandDetection, HandDetections, View
from bimanual_ros.records.frames import Frame, Moment

_PICTURES: dict[str, Callable[[Array, Orientation, float], Picture]] = {
    "learned": Picture,
    "skin": partial(Picture, from_working=True),
    "threshold": GreyPicture,
}


class Finder(Protocol):
    """Works in the upright picture's pixels."""

    region: tuple[float, ...]

    @property
    def longest_gap(self) -> float:
        """Seconds that may pass between the last picture and the next."""

    def find(self, picture: Picture, motion: Motion) -> tuple[list[HandDetection], Box | None]:
        """The operator's hands and face."""


class Segmentation:
    def __init__(self, settings: SegmentationSettings | None = None) -> None:
        self.settings = settings = settings or SegmentationSettings()
        cv2.setNumThreads(1)  # on pictures this small, a pool's threads spend more time waiting than working
        self._patch = read_patch(settings.skin_patch) if settings.detector == "skin" and settings.skin_patch else None
        self._networks = None
        if settings.detector != "threshold" and self._patch is None:
            from bimanual_ros.detection.landmarks.networks.inference import Networks  # imports LiteRT

            self._networks = Networks(settings.model_dir)
        self._last: Moment | None = None
        self._start(0, 0)

    def restart(self) -> None:
        """The next frame is looked at afresh, whatever its moment."""
        self._last = None

    def _start(self, width: int, height: int) -> None:
        self._orientation = Orientation(width, height, self.settings.rotation, self.settings.mirrored)
        self._camera = CameraMotion()
        self._boxes: list[Box] = []
        self._finder = self._new_finder()
        self._found: HandDetections | None = None
        self._time = 0.0  # s, of the last frame

    def set_region(self, region: tuple[float, ...]) -> None:
        """Counts from the next frame. An operator who is still inside it keeps their hands."""
        self.settings = replace(self.settings, region=region)
        self._finder.region, self._found = region, None

    def step(self, frame: Frame) -> HandDetections:
        """A frame is not looked at if the next one will come soon enough."""
        moment, (height, width) = frame.moment, frame.image.shape[:2]
        if not moment.follows(self._last):
            self._start(width, height)
        self._last = moment
        found, next_time, self._time = self._found, 2 * moment.time - self._time, moment.time
        same_size = self._orientation.frame_size == (width, height)
        if found and same_size and 0 < next_time - found.moment.time < self._finder.longest_gap:
            view = found.view if found.view.camera_motion is NO_MOTION else replace(found.view, camera_motion=NO_MOTION)
            return HandDetections(moment, view, tuple(replace(hand, measured=False) for hand in found.hands), True)
        self._found = self._look(frame, width, height)
        return self._found

    def _look(self, frame: Frame, width: int, height: int) -> HandDetections:
        last = self._orientation
        if last.frame_size != (width, height):
            self._orientation = Orientation(width, height, self.settings.rotation, self.settings.mirrored)
        orientation = self._orientation
        picture = _PICTURES[self.settings.detector](frame.image, orientation, frame.moment.time)
        motion = self._camera.step(picture, self._boxes)
        if orientation is not last:
            motion = replace(motion, camera=np.eye(2, 3) * np.divide(orientation.size, last.size)[:, None], cut=True)
        hands, face = self._finder.find(picture, motion)
        self._boxes = [hand.box for hand in hands]
        if not orientation.is_upright:
            hands = [replace(hand, box=orientation.frame_box(hand.box)) for hand in hands]
            face = face and orientation.frame_box(face)
        camera = _in_frames(motion.camera, last, orientation)
        view = View(self.settings.detector, width, height, orientation.upright, camera, face)
        return HandDetections(frame.moment, view, tuple(hands))

    def _new_finder(self) -> Finder:
        settings = self.settings
        if settings.detector == "threshold":
            return ThresholdFinder(settings.threshold_level, settings.region)
        if self._networks is None:
            return SkinFinder(self._patch, None, settings.region)
        from bimanual_ros.detection.landmarks.detector import LearnedDetector

        learned = LearnedDetector(self._networks, settings.region)
        return learned if settings.detector == "learned" else SkinFinder(None, learned, settings.region)


def _in_frames(camera: Array, last: Orientation, present: Orientation) -> Array:
    if camera is NO_MOTION or present.is_upright:
        return camera
    return present.to_frame[:2] @ np.vstack([camera, (0, 0, 1)]) @ last.from_frame
