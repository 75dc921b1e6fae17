"""One hand's way through the scene, and its swings from side to side."""

import math

from bimanual_ros.builtin.hands import MIDDLE, Hand, Point
from bimanual_ros.geometry import centre
from bimanual_ros.postures.features import TIPS
from bimanual_ros.records.detections import View

SWING = 0.22  # hand sizes, about 4 cm; the landmarks of a still hand jitter by half of that
SLOWEST_SWING = 0.8  # s
STEEPEST_SWING = 1.5  # its rise over its width


class Course:
    """Follows the middle fingertip, which moves whether a person waves from the elbow or from the wrist."""

    def __init__(self, hand: Hand, time: float) -> None:
        self.hand = hand
        self._travel: Point = (0.0, 0.0)
        self._locate()
        self.swings: list[float] = []  # s; the start of each, in the run that goes on
        self.swung = -math.inf  # s; when the last was noticed
        self.forget_swings(time)

    def forget_swings(self, time: float) -> None:
        self.swings, self._way, self._turn, self._turned = [], 0, self.in_scene, time

    def follow(self, hand: Hand, view: View, time: float) -> None:
        (a, b, c), (d, e, f) = view.camera_motion.tolist()
        x, y = centre(self.hand.track.box)
        unmoved = hand.upright((a * x + b * y + c, d * x + e * y + f))
        self._travel = (
            self._travel[0] + (hand.centre[0] - unmoved[0]) / hand.size,
            self._travel[1] + (hand.centre[1] - unmoved[1]) / hand.size,
        )
        self.hand = hand
        self._locate()
        if time - max(self.swung, self._turned) > SLOWEST_SWING or (self.swings and time - self.swung > SLOWEST_SWING):
            self.forget_swings(time)
        if hand.sure:
            self._note_swing(time)

    def _locate(self) -> None:
        x, y, _ = self.hand.fingers.points[TIPS[MIDDLE]]
        self.in_scene = self._travel[0] + x, self._travel[1] + y
        self.on_body = self.hand.from_face(self.hand.pixel(TIPS[MIDDLE]), self.hand.size)

    def _note_swing(self, time: float) -> None:
        across, down = self.in_scene[0] - self._turn[0], self.in_scene[1] - self._turn[1]
        if across * self._way > 0:
            self._turn, self._turned = self.in_scene, time
        elif abs(across) >= SWING:
            if abs(down) > STEEPEST_SWING * abs(across):
                self.swings = []
            else:
                self.swings.append(self._turned)
                self.swung = time
                self._way = 1 if across > 0 else -1
            self._turn, self._turned = self.in_scene, time
