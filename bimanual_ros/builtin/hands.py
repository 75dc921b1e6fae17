"""What the rules ask about one hand. Lengths are hand sizes, in the upright picture, where y points down."""

import math

from bimanual_ros.features.landmarks import POINTS, WRIST
from bimanual_ros.features.observations import SURE_SCORE
from bimanual_ros.geometry import centre
from bimanual_ros.postures.features import KNUCKLES, TIPS
from bimanual_ros.postures.rules import finger_extensions
from bimanual_ros.records.detections import View
from bimanual_ros.records.tracks import HandTrack

Point = tuple[float, float]
THUMB, INDEX, MIDDLE, RING, LITTLE = range(5)


class Fingers:
    """The measures that change only when the landmarks are read again."""

    def __init__(self, hand: HandTrack) -> None:
        self.side, self.reading = hand.side, hand.shape.tobytes()
        joints = hand.shape.reshape(POINTS, 3)
        self.points = points = joints.tolist()
        self.extensions = finger_extensions(joints)
        self.axis = self._direction(WRIST, KNUCKLES[MIDDLE])
        self.length = self._direction(WRIST, TIPS[MIDDLE])
        self.index = self._direction(KNUCKLES[INDEX], TIPS[INDEX])
        self.thumb = self._direction(KNUCKLES[THUMB], TIPS[THUMB])
        heights, thumb_height = [y for _, y, _ in points[KNUCKLES[INDEX] :]], points[TIPS[THUMB]][1]
        self.thumb_above, self.thumb_below = min(heights) - thumb_height, thumb_height - max(heights)
        # Below 1, the thumb is folded across the palm.
        tip, base = (math.dist(points[each[THUMB]], points[KNUCKLES[LITTLE]]) for each in (TIPS, KNUCKLES))
        self.thumb_spread = tip / max(base, 1e-6)
        self.facing = self._facing()

    def _direction(self, start: int, end: int) -> tuple[float, float, float]:
        (x, y, z), (to_x, to_y, to_z) = self.points[start], self.points[end]
        length = max(math.hypot(to_x - x, to_y - y, to_z - z), 1e-6)
        return (to_x - x) / length, (to_y - y) / length, (to_z - z) / length

    def _facing(self) -> float:
        """The cosine between the palm's normal and the way to the camera."""
        (a, b, c), (d, e, f) = self._direction(WRIST, KNUCKLES[INDEX]), self._direction(WRIST, KNUCKLES[LITTLE])
        normal = b * f - c * e, c * d - a * f, a * e - b * d
        return (-1 if self.side == "right" else 1) * normal[2] / max(math.hypot(*normal), 1e-6)


class Hand:
    """One frame's hand, and where it is on the body."""

    def __init__(self, track: HandTrack, view: View, last: "Hand | None" = None) -> None:
        self.track, self.side, self.size = track, track.side, track.size
        self.sure = track.state != "hidden" and not track.missed and track.score >= SURE_SCORE
        known = last and last.fingers.reading == track.shape.tobytes()
        self.fingers: Fingers = last.fingers if last and known else Fingers(track)
        self._upright = view.upright.tolist()
        self.centre = self.upright(centre(track.box))  # px
        self._face: tuple[float, float, float] | None = None
        if face := view.face:
            self._face = *self.upright(centre(face)), (face[2] - face[0] + face[3] - face[1]) / 2
        self.place = self.from_face(self.centre)
        self.speed = math.hypot(*track.velocity)

    @property
    def size_in_faces(self) -> float:
        return self.size / self._face[2] if self._face else math.nan

    def upright(self, pixel: Point) -> Point:
        (a, b), (c, d) = self._upright
        return a * pixel[0] + b * pixel[1], c * pixel[0] + d * pixel[1]

    def pixel(self, landmark: int) -> Point:
        x, y, _ = self.fingers.points[landmark]
        return self.centre[0] + x * self.size, self.centre[1] + y * self.size

    def from_face(self, pixel: Point, unit: float = 0.0) -> Point | None:
        """In face sizes, unless another `unit` is given in pixels. None with no face in view."""
        if not self._face:
            return None
        x, y, size = self._face
        return (pixel[0] - x) / (unit or size), (pixel[1] - y) / (unit or size)
