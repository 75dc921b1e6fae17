"""One hand's way through the scene, and its swings from side to side."""

import math
from dataclasses import dataclass

from bimanual_ros.builtin.hands import MIDDLE, Hand, Point
from bimanual_ros.geometry import centre
from bimanual_ros.postures.features import TIPS
from bimanual_ros.records.detections import View

SWING = 0.22  # hand sizes, about 4 cm; the landmarks of a still hand jitter by half of that
SLOWEST_SWING = 0.8  # s
STEEPEST_SWING = 1.5  # its rise over its width


@dataclass(frozen=True, slots=True)
class Spot:
    """Where the middle fingertip is, in hand sizes. It moves whether a person waves from the elbow or the wrist."""

    time: float
    in_scene: Point
    on_body: Point | None

    def shift_from(self, other: "Spot") -> Point:
        """The lesser of the two. A hand is still on a body that walks, or that the robot drives toward."""
        shift = self.in_scene[0] - other.in_scene[0], self.in_scene[1] - other.in_scene[1]
        if not (self.on_body and other.on_body):
            return shift
        own = self.on_body[0] - other.on_body[0], self.on_body[1] - other.on_body[1]
        return own if math.hypot(*own) < math.hypot(*shift) else shift


class Course:
    def __init__(self, hand: Hand, time: float) -> None:
        self.hand = hand
        self._travel: Point = (0.0, 0.0)
        self.spot = self._spot(time)
        self.swung = -math.inf  # s; when the last swing was noticed
        self._forget_swings()

    def follow(self, hand: Hand, view: View, time: float) -> None:
        (a, b, c), (d, e, f) = view.camera_motion.tolist()
        x, y = centre(self.hand.track.box)
        unmoved = hand.upright((a * x + b * y + c, d * x + e * y + f))
        self._travel = (
            self._travel[0] + (hand.centre[0] - unmoved[0]) / hand.size,
            self._travel[1] + (hand.centre[1] - unmoved[1]) / hand.size,
        )
        self.hand = hand
        self.spot = self._spot(time)
        if time - max(self.swung, self._watched_since) > SLOWEST_SWING:
            self._forget_swings()
        elif hand.sure:
            self._note_swing()

    def _spot(self, time: float) -> Spot:
        hand, (x, y, _) = self.hand, self.hand.fingers.points[TIPS[MIDDLE]]
        on_body = hand.from_face(hand.pixel(TIPS[MIDDLE]), hand.size)
        return Spot(time, (self._travel[0] + x, self._travel[1] + y), on_body)

    def _forget_swings(self) -> None:
        self.swings = 0  # in the run that goes on
        self._watched_since = self.spot.time
        self._turns = {-1: self.spot, 1: self.spot}  # for each way that the next swing may go, where it would start

    def _note_swing(self) -> None:
        for way, turn in self._turns.items():
            across, down = self.spot.shift_from(turn)
            if abs(down) > STEEPEST_SWING * max(abs(across), SWING):
                self._forget_swings()
                return
            if across * way >= SWING:
                self.swings, self.swung, self._turns = self.swings + 1, self.spot.time, {-way: self.spot}
                return
            if across * way < 0:
                self._turns[way] = self.spot
