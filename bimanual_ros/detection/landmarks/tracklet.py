"""A tracklet: one hand, followed without a break. The network measures it now and then, and flow moves it between."""

import cmath
import math

import numpy as np

from bimanual_ros.detection.camera_motion import Motion
from bimanual_ros.detection.landmarks.activity import Activity
from bimanual_ros.detection.landmarks.blur import colour_of, moving_patch
from bimanual_ros.detection.landmarks.flow import LOST_MISMATCH, Patch
from bimanual_ros.detection.landmarks.measurement import (
    Measurement,
    bounds,
    palm_centre,
    pointing,
    separation,
    window_around,
)
from bimanual_ros.detection.landmarks.networks.inference import BoxDetection
from bimanual_ros.detection.picture import Picture, Window, turning
from bimanual_ros.geometry import Array, centre
from bimanual_ros.records.detections import NO_SILHOUETTE, HandDetection

SMOOTHING_TIME = 0.7  # s, of the size and the side
SMALLEST_WINDOW = 1.1  # hand sizes; around a hand that points at the camera it would shrink away
MISSED_WINDOW = 1.6  # hand sizes; a missed hand is seldom just where flow has put it
LONGEST_GUESS = 0.15  # s for which a velocity is trusted
MOVING, FAST = 0.3, 2.8  # hand sizes/s; a fast hand is blurred
TRAVELLING = 1.0  # hand sizes/s; flow on the picture of a hand, under a shaking camera, stays below
LIVELY_TIME = 30.0  # s for which what has travelled is taken to be no picture
STIRRED_TIME = 2.0  # the same after a change alone, which may be a passing arm's or a screen's
FROZEN_TIME = 0.5  # s; a hand that is held up trembles more often, and one on a paused screen does not
SURE_SCORE = 0.8
DOUBT_TIME = 0.3  # s for which blur may leave a hand in doubt before another is sought in its stead
MISSED_SCORE = 0.2  # reported while the network misses the hand and only flow or colour follow it
MASKED_CREDIT = 0.6  # a score counts by this share if the other hand was painted over
SAME_PALM, SAME_ANGLE = 0.28, 0.4  # hand sizes and rad within which a palm is this hand's

# The network is asked again when the staleness of its last answer reaches 1.
SHORTEST_GAP, LONGEST_GAP = 0.075, 0.6  # s
URGENT_STALENESS = 3.0  # at this staleness the network is asked before the shortest gap is over
TRAVEL_STALENESS = 1.5  # for each hand size travelled
SCATTER_STALENESS = 10.0  # for each hand size by which the landmarks moved apart: fingers at work
SCATTER_NOISE = 0.006  # hand sizes
SURPRISE_STALENESS = 4.0  # for each hand size by which the last answer differed from the flow's
COLOUR_PULL = 0.8  # of the way from where flow puts a blurred hand to where its colour is
BLURRING = 1.0  # hand sizes/s; landmarks measured at a higher speed are blurred
SETTLED = 0.4  # they are measured again when the hand has slowed to this share of that speed
IDLE_GAP = 0.6  # s; the shortest gap for an idle hand that goes nowhere
IDLE_PACE = 0.4  # an idle hand's staleness grows at this share of the usual rate


class Tracklet:
    def __init__(self, number: int, measurement: Measurement, time: float, masked: bool) -> None:
        self.number = number
        self.points = measurement.points
        self.size = measurement.size  # px
        self.right_evidence = measurement.right_evidence  # smoothed
        self.idle = False  # the hand hangs or rests
        # All times are in seconds.
        self.time = time  # of the present frame
        self._seen = time  # when the network last saw the hand
        self._queried = time  # when the network was last asked about it
        self.moved = time  # when the hand last moved
        self._trembled = time  # when its pixels last changed at all
        self.was_sure = time  # when its score was last high
        self.rushed = -math.inf  # when flow or colour last followed the hand at speed
        self.missed_since: float | None = None
        self.travelled = False
        self.lively_until = -math.inf  # so long its last movement shows that it is no picture
        self._measurements = 0
        self._disturbed = False  # since it was last seen it has travelled, or flow has lost it
        self._velocity = (0.0, 0.0)  # px/s, less the camera's
        self._patch: Patch | None = None
        self._colour: Array | None = None
        self.update(measurement, masked)

    @property
    def missed(self) -> bool:
        return self.missed_since is not None

    @property
    def credibility(self) -> float:
        return 0.0 if self.missed else self.measurement.score * (MASKED_CREDIT if self.masked else 1.0)

    @property
    def sure(self) -> bool:
        return self.credibility >= SURE_SCORE

    @property
    def lately_sure(self) -> bool:
        return self.time - self.was_sure < DOUBT_TIME

    @property
    def steady(self) -> bool:
        """It is no longer new, and not missed."""
        return (self._measurements > 1 or self.idle) and not self.missed

    @property
    def lively(self) -> bool:
        return self.time < self.lively_until

    @property
    def resting(self) -> bool:
        """It is idle, and not on its way up."""
        return self.idle and self._velocity[1] > -TRAVELLING * self.size

    @property
    def sinking(self) -> bool:
        return self._velocity[1] > TRAVELLING * self.size

    @property
    def frozen(self) -> bool:
        return self.time - self._trembled > FROZEN_TIME

    @property
    def speed(self) -> float:
        """Hand sizes/s."""
        return math.hypot(*self._velocity) / self.size

    def window(self) -> Window:
        return window_around(self.points, (MISSED_WINDOW if self.missed else SMALLEST_WINDOW) * self.size)

    def propagate(self, picture: Picture, motion: Motion, alone: bool) -> None:
        """Move the landmarks into this picture. Colour is used only if the hand is `alone`: both have one colour."""
        elapsed, self.time = picture.time - self.time, picture.time
        if self._patch is None or elapsed <= 0:
            return
        (x, y), (across, down) = self.centre, self._velocity
        (a, b, c), (d, e, f) = motion.camera.tolist()
        swept = a * x + b * y + c - x, d * x + e * y + f - y
        ahead = min(elapsed, LONGEST_GUESS)
        flow = self._patch.follow(picture, self.points, (swept[0] + ahead * across, swept[1] + ahead * down))
        shift, patch = flow.shift, None
        if alone and self._colour is not None and (self.missed or flow.mismatch > LOST_MISMATCH):
            patch = moving_patch(self._colour, (x + shift[0], y + shift[1]), self.size, picture, motion.changed)
        if patch:
            shift = (
                shift[0] + COLOUR_PULL * (patch[0] - x - shift[0]),
                shift[1] + COLOUR_PULL * (patch[1] - y - shift[1]),
            )
            self.rushed = self.time
        own = shift[0] - swept[0], shift[1] - swept[1]
        # Where flow only repeats the guess, a slow hand would creep on for ever.
        tracked = 0 < flow.mismatch < math.inf or self.speed > FAST
        self._velocity = (own[0] / elapsed, own[1] / elapsed) if tracked else (0.0, 0.0)
        staleness = elapsed / LONGEST_GAP + TRAVEL_STALENESS * math.hypot(*own) / self.size
        staleness += SCATTER_STALENESS * max(flow.scatter - SCATTER_NOISE, 0)
        self._staleness += staleness * (IDLE_PACE if self.idle else 1)
        if flow.mismatch > LOST_MISMATCH:
            self._staleness += 1
        elif self.speed > FAST:
            self.rushed = self.time
        if self._read_speed > BLURRING and self.speed < SETTLED * self._read_speed:
            self._staleness += 1
        if flow.mismatch > LOST_MISMATCH or max(self.speed, self._read_speed) > TRAVELLING:
            self._disturbed = True
        if flow.mismatch:
            self._trembled = self.time
        if self.speed > MOVING:
            self.moved = self.time
        if self.sure:
            self.was_sure = self.time
        self._move(complex(*shift), 1 if self.missed or self.speed > FAST else flow.turn)

    def note_movement(self, activity: Activity) -> None:
        if self.travelled:
            self.lively_until = self.moved + LIVELY_TIME
            return
        travels = self.speed > TRAVELLING and not self.missed
        rests = self.idle and self.moved < self.time
        if (travels or not (self.lively or rests)) and activity.fills(self.box):
            self.travelled, self.lively_until = travels, self.time + STIRRED_TIME

    def is_due(self) -> bool:
        """Whether the landmark network has something to add."""
        rested = self.time - self._queried >= SHORTEST_GAP
        if self.missed:  # a fast hand has probably turned too, and the palm network will do better
            return rested if self.speed <= FAST else self.time - self._queried >= 2 * SHORTEST_GAP
        if self._measurements == 1 and not self.idle:  # a palm gives only a rough window
            return rested
        if self.idle and not self._disturbed and self.time - self._queried < IDLE_GAP:
            return False
        return self._staleness >= (1 if rested else URGENT_STALENESS)

    def update(self, measurement: Measurement, masked: bool = False) -> None:
        self._measurements += 1
        weight = max(1 - math.exp((self._seen - self.time) / SMOOTHING_TIME), 1 / self._measurements)
        self.size += weight * (measurement.size - self.size)
        self.right_evidence += weight * (measurement.right_evidence - self.right_evidence)
        surprise = separation(measurement.points, self.points) / self.size
        self._staleness: float = (SURPRISE_STALENESS * surprise + 1 - measurement.score) * (
            IDLE_PACE if self.idle else 1
        )
        self.measurement, self.masked, self.angle = measurement, masked, pointing(measurement.points)
        self._seen, self.missed_since = self.time, None
        self._disturbed = False
        self._read_speed: float = self.speed
        self._queried = self.time
        self._place(measurement.points)

    def miss(self) -> None:
        if self.missed_since is None:
            self.missed_since = self.time
        self.masked, self._queried = False, self.time

    def explains(self, palm: BoxDetection) -> bool:
        """Whether the palm is this hand's, as it is already known."""
        apart = math.dist(palm_centre(self.points), (palm.x, palm.y)) / self.size
        if self.missed or apart > SAME_PALM:
            return False
        return (self.sure and apart < SAME_PALM / 2) or math.cos(palm.angle - self.angle) > math.cos(SAME_ANGLE)

    def move_to(self, palm: BoxDetection) -> None:
        cos, sin = math.cos(palm.angle - self.angle), math.sin(palm.angle - self.angle)
        turned = (self.points - palm_centre(self.points)) @ np.array([[cos, sin], [-sin, cos]])
        self._place((turned + np.array([palm.x, palm.y])).astype(np.float32))
        self.angle, self._queried = palm.angle, self.time

    def remember(self, picture: Picture) -> None:
        if self._seen == self.time and (self._colour is None or (self.sure and self.speed < FAST)):
            self._colour = colour_of(self.points, picture)
        if not (self._patch and self._patch.holds(self.centre, self.size)):
            self._patch = Patch(picture, self.centre, self.size)

    def detection(self, roll: float = 0.0) -> HandDetection:
        shape = np.empty((len(self.points), 3), np.float32)
        shape[:, :2], shape[:, 2] = self.points - self.centre, self.measurement.depths
        if roll:
            shape[:, :2] = shape[:, :2] @ turning(-roll).T
        score, right = (MISSED_SCORE, 0.0) if self.missed else (self.measurement.score, self.measurement.right_evidence)
        measured = self._seen == self.time and not self.missed
        looks = shape.ravel() / self.size, NO_SILHOUETTE, self.measurement.appearance
        return HandDetection(self.box, self.size, score, right, measured, self.number, *looks, missed=self.missed)

    def _move(self, shift: complex, turn: complex) -> None:
        """The fingers are read only now and then, but the whole hand turns with every frame."""
        places = self.points.view(np.complex64)
        middle = complex(*self.centre)
        self._place((places * np.complex64(turn) + np.complex64(middle * (1 - turn) + shift)).view(np.float32))
        self.angle += cmath.phase(turn)

    def _place(self, points: Array) -> None:
        self.points, self.box = points, bounds(points)
        self.centre = centre(self.box)
