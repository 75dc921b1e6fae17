"""The segmentation stage: a frame in, the operator's hands and the camera's motion out."""

import math
from dataclasses import replace
from pkgutil import resolve_name

import cv2
import numpy as np

from bimanual_ros.detection.camera_motion import NO_MOTION, CameraMotion
from bimanual_ros.detection.detector import Detector, check_face, check_hands, within
from bimanual_ros.detection.detectors import DETECTORS
from bimanual_ros.detection.picture import Orientation, turning
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.errors import naming
from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import HandDetections, View
from bimanual_ros.records.frames import Frame, Moment

CLOCK_STEP = 2.0**-20  # s; floats add and subtract multiples of a power of two exactly


class Segmentation:
    def __init__(self, settings: SegmentationSettings | None = None, detector: Detector | None = None) -> None:
        """With no `detector`, the settings name one."""
        self.settings = settings = settings or SegmentationSettings()
        cv2.setNumThreads(1)  # on pictures this small, a pool's threads spend more time waiting than working
        self._detector: Detector = detector or resolve_name(DETECTORS[settings.detector])(settings)
        self._last: Moment | None = None
        self._found: HandDetections | None = None

    @property
    def hint(self) -> str:
        """Why hands may be going unseen; empty if nothing suggests that they are."""
        return self._detector.hint

    def restart(self) -> None:
        """The next frame is looked at afresh, whatever its moment."""
        self._last = None

    def set_region(self, region: tuple[float, ...]) -> None:
        """Counts from the next frame. An operator who is still inside it keeps their hands."""
        self.settings = replace(self.settings, region=region)
        self._detector.region, self._found = region, None

    def _start(self, width: int, height: int) -> None:
        self._orientation = Orientation(width, height, self.settings.rotation, self.settings.mirrored)
        self._camera = CameraMotion()
        self._boxes: list[Box] = []
        self._detector.region, self._found = self.settings.region, None
        self._detector.restart()
        self._time = self._processed = 0.0  # s, of the last frame and of the last that was looked at

    def step(self, frame: Frame) -> HandDetections:
        """A frame is not looked at if the next one will come soon enough."""
        moment, (height, width) = frame.moment, frame.image.shape[:2]
        if self._last and moment.follows(self._last):
            # Were the frames' own times used, rounding would end a wait of 0.3 s after nine frames or after ten.
            step = math.ceil((moment.time - self._last.time) / CLOCK_STEP) * CLOCK_STEP
        else:
            self._start(width, height)
            step = 0.0
        self._last, self._time, found = moment, self._time + step, self._found
        same_size = self._orientation.frame_size == (width, height)
        if found and same_size and 0 < self._time + step - self._processed < self._detector.longest_gap:
            view = found.view if found.view.camera_motion is NO_MOTION else replace(found.view, camera_motion=NO_MOTION)
            return HandDetections(moment, view, tuple(replace(hand, measured=False) for hand in found.hands), True)
        self._found, self._processed = self._look(frame, width, height), self._time
        return self._found

    def _look(self, frame: Frame, width: int, height: int) -> HandDetections:
        last = self._orientation
        if last.frame_size != (width, height):
            self._orientation = Orientation(width, height, self.settings.rotation, self.settings.mirrored)
        orientation, detector = self._orientation, self._detector
        picture = detector.picture(frame.image, orientation, self._time)
        motion = self._camera.step(picture, self._boxes, detector.backlight)
        if orientation is not last:
            motion = replace(motion, camera=np.eye(2, 3) * np.divide(orientation.size, last.size)[:, None], cut=True)
        hands, face = detector.find(picture, motion)
        if not detector.heeds_region:
            hands = within(hands, detector.region, orientation.size)
        with naming(f"the {detector.name} detector"):
            check_hands(hands, detector.kind)
            check_face(face)
        self._boxes = [hand.box for hand in hands]
        if not orientation.is_upright:
            hands = [replace(hand, box=orientation.frame_box(hand.box)) for hand in hands]
            face = face and orientation.frame_box(face)
        camera = _in_frames(motion.camera, last, orientation)
        upright = turning(-detector.roll) @ orientation.upright if detector.roll else orientation.upright
        view = View(detector.name, width, height, upright, camera, face, detector.kind, detector.person)
        return HandDetections(frame.moment, view, tuple(hands))


def _in_frames(camera: Array, last: Orientation, present: Orientation) -> Array:
    if camera is NO_MOTION or present.is_upright:
        return camera
    return present.to_frame[:2] @ np.vstack([camera, (0, 0, 1)]) @ last.from_frame
