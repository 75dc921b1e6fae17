"""The faces in view. They say whose a hand is, how large it should be, and where it is on the body."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bimanual_ros.detection.landmarks.frame_networks import FrameNetworks
from bimanual_ros.detection.landmarks.networks.inference import FACE_RESOLUTIONS, BoxDetection
from bimanual_ros.detection.landmarks.people import People, Sighting
from bimanual_ros.detection.picture import Window, square
from bimanual_ros.geometry import Array, Box

CLOSE_RESOLUTION, WIDE_RESOLUTION = FACE_RESOLUTIONS
CLOSE_SPAN = 2.8  # face sizes across the window in which a known face is measured again
CHECK_TIME = 1.0  # s between measurements of a known face
MOVING_CHECK_TIME = 0.5  # the same for the operator's face, if it had moved at the last check
MOVED = 0.08  # face sizes; a smaller shift is noise
CERTAIN = 0.85  # a new face with a lower score gets a second look
LIKELY = 0.72  # the score that it needs at that second look; a fist scores less
PATIENCE = 2.5  # s for which a face may be covered or turned away
SMOOTHING = 0.3  # the least weight of a new measurement
TILT_SMOOTHING = 0.5
STEP = 0.4  # face sizes: a face that is found so far off has really moved
COVERED = 0.25  # face sizes; a hand this near to the centre spoils a measurement


@dataclass(eq=False)
class Face(Sighting):
    looked: float  # s; when it was last checked
    moving: bool = True
    person: int = 0
    tilt: float = 0.0  # rad, clockwise
    lively_until: float = -math.inf  # s; so long the last movement of face or hands shows that it is no picture

    @property
    def box(self) -> Box:
        return square(self.x, self.y, self.size / 2)

    def matches(self, detection: BoxDetection) -> bool:
        return math.hypot(detection.x - self.x, detection.y - self.y) < max(self.size, detection.side)

    def update(self, detection: BoxDetection, time: float) -> None:
        off = math.hypot(detection.x - self.x, detection.y - self.y) / self.size
        weight, self.moving = min(SMOOTHING + off / STEP, 1.0), off > MOVED
        self.x, self.y = self.x + weight * (detection.x - self.x), self.y + weight * (detection.y - self.y)
        self.size += SMOOTHING * (detection.side - self.size)
        self.tilt += TILT_SMOOTHING * (detection.angle - self.tilt)
        self.seen = self.looked = time

    @property
    def missing(self) -> bool:
        return self.looked > self.seen

    def around(self, sides: Box) -> Box:
        """From face sizes off its centre to pixels."""
        left, top, right, bottom = (side * self.size for side in sides)
        return self.x + left, self.y + top, self.x + right, self.y + bottom

    def is_behind(self, hand: Box) -> bool:
        margin = COVERED * self.size
        return hand[0] - margin < self.x < hand[2] + margin and hand[1] - margin < self.y < hand[3] + margin


class Faces:
    def __init__(self, people: People | None = None) -> None:
        self._people = people or People()
        self.known: list[Face] = []
        self.searched = -math.inf  # s

    def propagate(self, camera: Array) -> None:
        """Move the faces with the camera. Flow is not used, since passing hands would drag a face along."""
        (a, b, c), (d, e, f) = camera.tolist()
        for face in {*self.known, *self._people.sightings()}:
            face.x, face.y = a * face.x + b * face.y + c, d * face.x + e * face.y + f
        self.known = [face for face in self.known if face.looked - face.seen < PATIENCE]

    def check(self, networks: FrameNetworks, operator: Face | None, hands: Sequence[Box]) -> None:
        """Measure again one face whose turn it is."""
        time = networks.picture.time
        gaps = (MOVING_CHECK_TIME if face is operator and face.moving else CHECK_TIME for face in self.known)
        due = (face for face, gap in zip(self.known, gaps, strict=True) if time - face.looked >= gap)
        if face := next(due, None):
            face.looked = time
            if any(face.is_behind(hand) for hand in hands):
                face.seen = time  # a measurement now would be the hand's doing
            elif detection := _look_closely(face, networks):
                face.update(detection, time)
                self._people.note(face.person, face, networks.picture)

    def search(self, window: Window, networks: FrameNetworks) -> None:
        self.searched = time = networks.picture.time
        found = []
        for detection in networks.faces(window, WIDE_RESOLUTION):
            if face := next((face for face in self.known if face.matches(detection)), None):
                face.update(detection, time)
                continue
            face = Face(detection.x, detection.y, detection.side, time, time, tilt=detection.angle)
            best = detection if detection.score >= CERTAIN else _look_closely(face, networks)
            if best and best.score >= LIKELY:
                face.tilt = best.angle
                found.append(face)
        for face in found:
            self._welcome(face, networks)

    def _welcome(self, new: Face, networks: FrameNetworks) -> None:
        """A known face that is no longer in its place may be this one, after a quick step."""
        time = networks.picture.time
        present = {face.person for face in self.known if face.seen == time or _look_closely(face, networks)}
        new.person = self._people.identify(new, networks.picture, present)
        if face := next((face for face in self.known if face.person == new.person), None):
            face.x, face.y, face.size, face.seen, face.looked = new.x, new.y, new.size, time, time
            self._people.note(face.person, face, networks.picture)
        else:
            self.known.append(new)


def _look_closely(face: Face, networks: FrameNetworks) -> BoxDetection | None:
    detections = networks.faces(Window(face.x, face.y, CLOSE_SPAN * face.size), CLOSE_RESOLUTION)
    return next(filter(face.matches, detections), None)
