"""The faces in view. They say whose a hand is, how large it should be, and where it is on the body."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bimanual_ros.detection.landmarks.networks.inference import FACE_RESOLUTIONS, Find
from bimanual_ros.detection.landmarks.sight import Sight
from bimanual_ros.detection.picture import Window, square
from bimanual_ros.geometry import Array, Box

CLOSE_RESOLUTION, WIDE_RESOLUTION = FACE_RESOLUTIONS
CLOSE_SPAN = 2.8  # face sizes across the window in which a known face is measured again
CHECK_TIME = 1.0  # s
MOVING_CHECK_TIME = 0.5  # s, for the operator's, if the last check found that it had moved
MOVED = 0.08  # face sizes
CERTAIN = 0.85  # a new face with a lower score gets a second look
LIKELY = 0.72  # at which it needs this score; a fist can reach less
PATIENCE = 2.5  # s for which a face may be covered or turned away
SMOOTHING = 0.3  # the least weight of a new measurement
STEP = 0.4  # face sizes: a face that is found so far off has really moved
COVERED = 0.25  # face sizes from the centre


@dataclass(eq=False)
class Face:
    x: float  # px
    y: float
    size: float
    seen: float  # s
    looked: float
    moving: bool = True

    @property
    def box(self) -> Box:
        return square(self.x, self.y, self.size / 2)

    def matches(self, find: Find) -> bool:
        return math.hypot(find.x - self.x, find.y - self.y) < max(self.size, find.side)

    def see(self, find: Find, time: float) -> None:
        off = math.hypot(find.x - self.x, find.y - self.y) / self.size
        weight, self.moving = min(SMOOTHING + off / STEP, 1.0), off > MOVED
        self.x, self.y = self.x + weight * (find.x - self.x), self.y + weight * (find.y - self.y)
        self.size += SMOOTHING * (find.side - self.size)
        self.seen = self.looked = time

    def is_behind(self, hand: Box) -> bool:
        margin = COVERED * self.size
        return hand[0] - margin < self.x < hand[2] + margin and hand[1] - margin < self.y < hand[3] + margin


class Faces:
    def __init__(self) -> None:
        self.known: list[Face] = []
        self.searched = -math.inf  # s

    def carry(self, camera: Array) -> None:
        """With the room, not by flow: hands pass before a face and would drag it along."""
        (a, b, c), (d, e, f) = camera.tolist()
        for face in self.known:
            face.x, face.y = a * face.x + b * face.y + c, d * face.x + e * face.y + f
        self.known = [face for face in self.known if face.looked - face.seen < PATIENCE]

    def check(self, sight: Sight, operator: Face | None, hands: Sequence[Box]) -> None:
        """Measure again one face whose turn it is."""
        time = sight.picture.time
        gaps = (MOVING_CHECK_TIME if face is operator and face.moving else CHECK_TIME for face in self.known)
        due = (face for face, gap in zip(self.known, gaps, strict=True) if time - face.looked >= gap)
        if face := next(due, None):
            face.looked = time
            if any(face.is_behind(hand) for hand in hands):
                face.seen = time  # a measurement now would be the hand's doing
            elif find := _look_closely(face, sight):
                face.see(find, time)

    def search(self, window: Window, sight: Sight) -> None:
        self.searched = time = sight.picture.time
        for find in sight.faces(window, WIDE_RESOLUTION):
            if face := next((face for face in self.known if face.matches(find)), None):
                face.see(find, time)
                continue
            face = Face(find.x, find.y, find.side, time, time)
            best = find if find.score >= CERTAIN else _look_closely(face, sight)
            if best and best.score >= LIKELY:
                self.known.append(face)


def _look_closely(face: Face, sight: Sight) -> Find | None:
    finds = sight.faces(Window(face.x, face.y, CLOSE_SPAN * face.size), CLOSE_RESOLUTION)
    return next(filter(face.matches, finds), None)
