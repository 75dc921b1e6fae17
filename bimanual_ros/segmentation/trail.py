"""One hand as the learned detector follows it: measured now and then, carried by flow between."""

import math

import numpy as np

from bimanual_ros.geometry import Array, centre
from bimanual_ros.segmentation.detections import HandDetection
from bimanual_ros.segmentation.flow import Patch
from bimanual_ros.segmentation.landmarks import Sighting, bounds, palm_centre, pointing, separation, window_around
from bimanual_ros.segmentation.networks import Find
from bimanual_ros.segmentation.picture import Picture, Window

SIZE_TIME = 0.7  # s over which the size is smoothed
SIDE_TIME = 0.7  # s, likewise
SMALLEST_WINDOW = 1.1  # hand sizes; around a hand that points at the camera it would shrink away
LONGEST_GUESS = 0.15  # s for which a velocity is trusted

SHORTEST_GAP, LONGEST_GAP = 0.075, 0.6  # s between measurements
TRAVEL_STALENESS = 1.5  # for each hand size travelled
SCATTER_STALENESS = 10.0  # for each hand size of scatter
SCATTER_NOISE = 0.006  # hand sizes
LOST_MISMATCH = 0.5
SURPRISE_STALENESS = 4.0
DOUBT_STALENESS = 1.0
URGENT = 3.0
FAST = 2.8
MOVING = 0.3
MASKED_CREDIT = 0.6
SAME_PALM = 0.28
SAME_ANGLE = 0.4
IDLE_STALENESS = 0.4
MISSED_SCORE = 0.2
SURE_SCORE = 0.8
NO_SILHOUETTE = np.empty(0, np.uint8)


class Trail:
    def __init__(self, number: int, sighting: Sighting, time: float) -> None:
        self.number = number
        self.size = sighting.size
        self.right_evidence = sighting.right_evidence  # smoothed
        self.born = self.time = self.seen = self.looked = time  # s; seen: by the network; looked: or missed by it
        self.sightings = 0
        self.idle = False
        self.doubted = -math.inf  # s: when the network last had trouble that blur does not explain
        self.rushed = -math.inf  # s: when flow last followed it at speed
        self._velocity = (0.0, 0.0)  # px/s, less the camera's
        self._patch: Patch | None = None
        self.points = sighting.points
        self.see(sighting)

    @property
    def missed(self) -> bool:
        return self.looked > self.seen

    @property
    def fast(self) -> bool:
        return math.hypot(*self._velocity) > FAST * self.size

    @property
    def sure(self) -> bool:
        return not self.missed and not self.masked and self.sighting.score >= SURE_SCORE

    @property
    def moving(self) -> bool:
        return math.hypot(*self._velocity) > MOVING * self.size

    @property
    def credibility(self) -> float:
        return 0.0 if self.missed else self.sighting.score * (MASKED_CREDIT if self.masked else 1.0)

    def explains(self, palm: Find) -> bool:
        """Whether the palm is this hand's, as it is already known."""
        apart = math.dist(palm_centre(self.points), (palm.x, palm.y)) / self.size
        if self.missed or apart > SAME_PALM:
            return False
        return (self.sure and apart < SAME_PALM / 2) or math.cos(palm.angle - self.angle) > math.cos(SAME_ANGLE)

    def move_to(self, palm: Find) -> None:
        cos, sin = math.cos(palm.angle - self.angle), math.sin(palm.angle - self.angle)
        turned = (self.points - palm_centre(self.points)) @ np.array([[cos, sin], [-sin, cos]])
        self._place((turned + np.array([palm.x, palm.y])).astype(np.float32))
        self.angle, self.looked = palm.angle, self.time

    def window(self) -> Window:
        return window_around(self.points, SMALLEST_WINDOW * self.size)

    def see(self, sighting: Sighting, masked: bool = False) -> None:
        self.sightings += 1
        elapsed = self.time - self.seen
        self.size += max(1 - math.exp(-elapsed / SIZE_TIME), 1 / self.sightings) * (sighting.size - self.size)
        weight = max(1 - math.exp(-elapsed / SIDE_TIME), 1 / self.sightings)
        self.right_evidence += weight * (sighting.right_evidence - self.right_evidence)
        surprise = separation(sighting.points, self.points) / self.size
        self.staleness = SURPRISE_STALENESS * surprise + DOUBT_STALENESS * (1 - sighting.score)
        self.sighting, self.masked, self.seen, self.looked = sighting, masked, self.time, self.time
        self.angle = pointing(sighting.points)
        self._note_doubt()
        self._place(sighting.points)

    def miss(self) -> None:
        if not self.missed:
            self.missed_since = self.time
        self.looked, self.masked = self.time, False
        self._note_doubt()

    def carry(self, picture: Picture, camera: Array) -> None:
        elapsed, self.time = picture.time - self.time, picture.time
        if self._patch is None or elapsed <= 0:
            return
        x, y = self.centre
        (a, b, c), (d, e, f) = camera.tolist()
        swept = a * x + b * y + c - x, d * x + e * y + f - y
        ahead = min(elapsed, LONGEST_GUESS)
        flow = self._patch.follow(
            picture, self.points, (swept[0] + ahead * self._velocity[0], swept[1] + ahead * self._velocity[1])
        )
        own = flow.shift[0] - swept[0], flow.shift[1] - swept[1]
        self._velocity = (
            (own[0] / elapsed, own[1] / elapsed) if 0 < flow.mismatch < math.inf or self.fast else (0.0, 0.0)
        )
        if self.fast and flow.mismatch < LOST_MISMATCH:
            self.rushed = picture.time
        self.staleness += TRAVEL_STALENESS * math.hypot(*own) / self.size
        self.staleness += SCATTER_STALENESS * max(flow.scatter - SCATTER_NOISE, 0) + (flow.mismatch > LOST_MISMATCH)
        self._place(self.points + np.array(flow.shift, np.float32))

    def due(self) -> bool:
        """Whether the network has something to add."""
        waited = self.time - self.looked
        if self.missed and self.fast:  # blurred, and probably turning: the palm network will do better
            return False
        if self.missed or self.sightings < 2:
            return waited >= SHORTEST_GAP
        return (IDLE_STALENESS if self.idle else 1) * (self.staleness + waited / LONGEST_GAP) >= (
            1 if waited >= SHORTEST_GAP else URGENT
        )

    def remember(self, picture: Picture) -> None:
        if not (self._patch and self._patch.holds(self.centre, self.size)):
            self._patch = Patch(picture, self.centre, self.size)

    def detection(self) -> HandDetection:
        shape = np.empty((len(self.points), 3), np.float32)
        shape[:, :2], shape[:, 2] = self.points - self.centre, self.sighting.depths
        score, right = (MISSED_SCORE, 0.0) if self.missed else (self.sighting.score, self.sighting.right_evidence)
        measured = self.seen == self.time
        return HandDetection(
            self.box, self.size, score, right, measured, self.number, shape.ravel() / self.size, NO_SILHOUETTE
        )

    def _note_doubt(self) -> None:
        if not (self.sure or self.fast or self.idle):
            self.doubted = self.time

    def _place(self, points: Array) -> None:
        self.points, self.box = points, bounds(points)
        self.centre = centre(self.box)
