"""One hand as the learned detector follows it: measured now and then, carried by flow between."""

import math

import numpy as np

from bimanual_ros.detection.camera_motion import Motion
from bimanual_ros.detection.landmarks.blur import colour_of, moving_patch
from bimanual_ros.detection.landmarks.flow import Patch
from bimanual_ros.detection.landmarks.networks.inference import Find
from bimanual_ros.detection.landmarks.sightings import (
    Sighting,
    bounds,
    palm_centre,
    pointing,
    separation,
    window_around,
)
from bimanual_ros.detection.picture import Picture, Window
from bimanual_ros.geometry import Array, centre
from bimanual_ros.records.detections import NO_SILHOUETTE, HandDetection

SMOOTHING_TIME = 0.7  # s, of the size and the side
SMALLEST_WINDOW = 1.1  # hand sizes; around a hand that points at the camera it would shrink away
USUAL_WINDOW = 1.4  # hand sizes
LONGEST_GUESS = 0.15  # s for which a velocity is trusted
MOVING, FAST = 0.3, 2.8  # hand sizes/s; a fast hand is blurred
RUSHING = 6.0  # hand sizes/s; once the networks have missed so fast a hand, they wait for it to slow down
LONGEST_RUSH = 0.25  # s of such waiting
SURE_SCORE = 0.8
MISSED_SCORE = 0.2  # while the network misses the hand, which only flow or colour then follow
MASKED_CREDIT = 0.6  # of a score that was won with the other hand painted over
SAME_PALM, SAME_ANGLE = 0.28, 0.4  # hand sizes and rad within which a palm is this hand's

# The network is asked again when the staleness of its last answer reaches 1.
SHORTEST_GAP, LONGEST_GAP = 0.075, 0.6  # s
URGENT_STALENESS = 3.0  # does not wait for the shortest gap
TRAVEL_STALENESS = 1.5  # for each hand size travelled
SCATTER_STALENESS = 10.0  # for each hand size by which the landmarks moved apart: fingers at work
SCATTER_NOISE = 0.006  # hand sizes
SURPRISE_STALENESS = 4.0  # for each hand size by which the last answer differed from the flow's
COLOUR_PULL = 0.8  # of the way from where flow puts a blurred hand to where its colour is
BLURRING = 1.0  # hand sizes/s; a hand that was read at more is read again once it slows
SETTLED = 0.4  # to this share of that speed
IDLE_PACE = 0.4  # at which an idle hand grows stale
LOST_MISMATCH = 0.5  # flow that matches worse than this has lost the hand


class Trail:
    def __init__(self, number: int, sighting: Sighting, time: float, masked: bool) -> None:
        self.number = number
        self.points = sighting.points
        self.size = sighting.size  # px
        self.right_evidence = sighting.right_evidence  # smoothed
        self.idle = self.close = False  # close: large, in a view that shows no face
        self.time = time  # s, as are the next, each of the last frame in which
        self._seen = self._looked = time  # the network saw the hand, or was asked
        self.moved = self.was_sure = time  # it moved, or was beyond doubt
        self.doubted = -math.inf  # the network had trouble that blur does not explain
        self.rushed = -math.inf  # flow or colour followed the hand at speed
        self.missed_since: float | None = None
        self._sightings = 0
        self._velocity = (0.0, 0.0)  # px/s, less the camera's
        self._patch: Patch | None = None
        self._colour: Array | None = None
        self._misses, self._covered = 0, False
        self.see(sighting, masked)

    @property
    def missed(self) -> bool:
        return self.missed_since is not None

    @property
    def credibility(self) -> float:
        return 0.0 if self.missed else self.sighting.score * (MASKED_CREDIT if self.masked else 1.0)

    @property
    def sure(self) -> bool:
        return self.credibility >= SURE_SCORE

    @property
    def steady(self) -> bool:
        """It is no longer new, and not missed."""
        return (self._sightings > 1 or self.idle) and not self.missed

    @property
    def speed(self) -> float:
        """Hand sizes/s."""
        return math.hypot(*self._velocity) / self.size

    @property
    def beyond_networks(self) -> bool:
        """Too blurred for them, as they have just shown. Flow and colour follow it meanwhile."""
        return self.missed and not self._covered and self.speed > RUSHING and self.time - self._looked < LONGEST_RUSH

    def window(self) -> Window:
        """A hand that is missed again and again has turned: most often upwards, as it was raised."""
        if self._misses >= 2 and self._misses % 2 == 0 and math.cos(self.angle) < 0 and not self.idle:
            return Window(*self.centre, USUAL_WINDOW * self.size)
        return window_around(self.points, (USUAL_WINDOW if self.missed else SMALLEST_WINDOW) * self.size)

    def carry(self, picture: Picture, motion: Motion, alone: bool) -> None:
        """`alone`: no other hand is near, that this one could be taken for by its colour."""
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
        if self._read_speed > BLURRING and self.speed < SETTLED * self._read_speed and not self.idle:
            self._staleness += 1
        if self.speed > MOVING:
            self.moved = self.time
        if self.sure:
            self.was_sure = self.time
        self._place(self.points + np.array(shift, np.float32))

    def is_due(self) -> bool:
        """Whether the landmark network has something to add."""
        rested = self.time - self._looked >= SHORTEST_GAP
        if self.beyond_networks:
            return False
        if self.missed:  # a fast hand has probably turned too, and the palm network will do better
            return rested if self.speed <= FAST else self.time - self._looked >= 2 * SHORTEST_GAP
        if self._sightings == 1 and not self.idle:  # a palm gives only a rough window
            return rested
        return self._staleness >= (1 if rested else URGENT_STALENESS)

    def see(self, sighting: Sighting, masked: bool = False) -> None:
        self._sightings += 1
        weight = max(1 - math.exp((self._seen - self.time) / SMOOTHING_TIME), 1 / self._sightings)
        self.size += weight * (sighting.size - self.size)
        self.right_evidence += weight * (sighting.right_evidence - self.right_evidence)
        surprise = separation(sighting.points, self.points) / self.size
        self._staleness: float = (SURPRISE_STALENESS * surprise + 1 - sighting.score) * (IDLE_PACE if self.idle else 1)
        self.sighting, self.masked, self.angle = sighting, masked, pointing(sighting.points)
        self._seen, self.missed_since, self._misses = self.time, None, 0
        self._read_speed: float = self.speed
        self._note_look()
        self._place(sighting.points)

    def miss(self, covered: bool) -> None:
        """`covered`: the other hand is so near that it may be the cause."""
        if self.missed_since is None:
            self.missed_since, self._covered = self.time, covered
        self.masked = False
        self._misses += 1
        self._note_look()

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
        self.angle, self._looked = palm.angle, self.time

    def remember(self, picture: Picture) -> None:
        if self._seen == self.time and (self._colour is None or (self.sure and self.speed < FAST)):
            self._colour = colour_of(self.points, picture)
        if not (self._patch and self._patch.holds(self.centre, self.size)):
            self._patch = Patch(picture, self.centre, self.size)

    def detection(self) -> HandDetection:
        shape = np.empty((len(self.points), 3), np.float32)
        shape[:, :2], shape[:, 2] = self.points - self.centre, self.sighting.depths
        score, right = (MISSED_SCORE, 0.0) if self.missed else (self.sighting.score, self.sighting.right_evidence)
        measured = self._seen == self.time and not self.missed
        looks = shape.ravel() / self.size, NO_SILHOUETTE, self.sighting.appearance
        return HandDetection(self.box, self.size, score, right, measured, self.number, *looks, missed=self.missed)

    def _note_look(self) -> None:
        self._looked = self.time
        if not (self.sure or self.speed > FAST or self.idle):
            self.doubted = self.time

    def _place(self, points: Array) -> None:
        self.points, self.box = points, bounds(points)
        self.centre = centre(self.box)
