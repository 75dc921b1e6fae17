"""Two hands that overlap: the occlusion rectangle (thesis 7.3.2), and where each hand is if they are one blob."""

import cmath
import math
from collections import deque

from bimanual_ros.geometry import Box, centre, enclosing
from bimanual_ros.records.detections import HandDetection
from bimanual_ros.tracking.hand import FollowedHand
from bimanual_ros.tracking.kalman import KinematicFilter
from bimanual_ros.tracking.rectangle import Affine, Rectangle, box_around, extent, offset, zoom
from bimanual_ros.tracking.silhouettes import area, variance_along

GAP_VARIANCE = 0.12**2  # hand sizes²: a gap read off the blob is only as good as the remembered widths
ROOM_FOR_TWO = 0.15  # hand sizes by which a blob must outgrow either hand to show that both are in it
LONGEST_RECORD = 600  # frames of side velocities; hands may stay clasped for hours

SideVelocities = tuple[float, float, float, float]  # left, top, right, bottom; hand sizes/s


class Gap:
    """How far the second hand is beyond the first along one axis, in hand sizes.

    The blob shows only the gap's magnitude, so the smoothest history is kept for either sign.
    """

    def __init__(self, gap: float, velocity: float) -> None:
        self._histories = [(0.0, KinematicFilter([gap], [velocity]))]

    @property
    def likeliest(self) -> KinematicFilter:
        return max(self._histories, key=lambda history: history[0])[1]

    def predict(self, step: float) -> None:
        for _, history in self._histories:
            history.predict(step)

    def log_likelihood(self, gap: float) -> float:
        return self._best_way_to(gap)[0]

    def correct(self, magnitude: float) -> None:
        histories = []
        for gap in (magnitude, -magnitude):
            score, history = self._best_way_to(gap)
            history = history.copy()
            history.correct([gap], GAP_VARIANCE)
            histories.append((score, history))
        self._histories = histories

    def _best_way_to(self, gap: float) -> tuple[float, KinematicFilter]:
        ways = ((score + history.log_likelihood(gap, GAP_VARIANCE), history) for score, history in self._histories)
        return max(ways, key=lambda way: way[0])


class Occlusion:
    def __init__(self, first: FollowedHand, second: FollowedHand, step: float) -> None:
        """Begins from the hands as predicted for the first frame in which they overlap."""
        self.hands = first, second
        self.before = first.detection, second.detection
        self.size = (first.size + second.size) / 2
        self.entry = offset(first.detection.box, second.detection.box)  # px
        self.entry_velocities = first.rectangle.centre_velocity, second.rectangle.centre_velocity  # px/s
        closing = complex(*self.entry_velocities[0]) - complex(*self.entry_velocities[1])
        self.approach_speed, self.approach_direction = cmath.polar(closing / self.size)  # hand sizes/s, rad
        self.starts = Rectangle(first.rectangle.ahead(-step)), Rectangle(second.rectangle.ahead(-step))
        self.duration = self.longest_step = step
        self.least_area = self.least_variance = math.inf  # px²; the variance along the approach
        self.velocities: deque[SideVelocities] = deque(maxlen=LONGEST_RECORD)
        self._extents = [extent(hand.box) for hand in self.before]
        speeds = zip(*self.entry_velocities, strict=True)
        self.gaps = [
            Gap(gap / self.size, (other - own) / self.size)
            for gap, (own, other) in zip(self.entry, speeds, strict=True)
        ]
        for gap in self.gaps:
            gap.predict(step)
        around = enclosing(first.detection.box, second.detection.box)
        outermost = [first if first.detection.box[side] == around[side] else second for side in range(4)]
        self.rectangle = Rectangle(around, [hand.rectangle.velocity[side] for side, hand in enumerate(outermost)])
        self._record_velocities()
        self.rectangle.position = [hand.rectangle.position[side] for side, hand in enumerate(outermost)]

    def follow_camera(self, motion: Affine) -> None:
        for rectangle in (self.rectangle, *self.starts):
            rectangle.follow_camera(motion)
        scale = zoom(motion)
        self.size *= scale
        self._extents = [(width * scale, height * scale) for width, height in self._extents]

    def predict(self, step: float) -> None:
        self.duration, self.longest_step = self.duration + step, max(self.longest_step, step)
        self.rectangle.predict(step)
        for gap in self.gaps:
            gap.predict(step)

    def measure(self, around_both: Box) -> None:
        self.rectangle.correct(around_both)
        self._record_velocities()

    def share(self, blob: HandDetection, time: float) -> None:
        """Put the hands at opposite ends of the blob, the way round that continues their movement."""
        self.measure(blob.box)
        whole = extent(blob.box)
        extents = [(min(width, whole[0]), min(height, whole[1])) for width, height in self._extents]
        room = [(whole[axis] - (extents[0][axis] + extents[1][axis]) / 2) / self.size for axis in (0, 1)]
        spare = [(whole[axis] - max(extents[0][axis], extents[1][axis])) / self.size for axis in (0, 1)]
        self.least_area = min(self.least_area, area(blob))
        self.least_variance = min(self.least_variance, variance_along(blob, self.approach_direction))
        for gap, magnitude, beyond in zip(self.gaps, room, spare, strict=True):
            gap.correct(min(magnitude, 2 * beyond))  # a hand within the other's span may be anywhere in it
        gaps = [gap.likeliest for gap in self.gaps]
        middle, drift = centre(blob.box), self.rectangle.centre_velocity
        for hand, own, sign in zip(self.hands, extents, (-1, 1), strict=True):
            x, y = (middle[a] + sign * math.copysign(whole[a] - own[a], gaps[a].position[0]) / 2 for a in (0, 1))
            speed_x, speed_y = (drift[a] + sign * gaps[a].velocity[0] * self.size / 2 for a in (0, 1))
            hand.rectangle = Rectangle(box_around((x, y), *own), (speed_x, speed_y) * 2)
            hand.detection, hand.state = blob, "occluded"
            if max(spare) > ROOM_FOR_TWO:
                hand.seen = time

    def _record_velocities(self) -> None:
        left, top, right, bottom = (velocity / self.size for velocity in self.rectangle.velocity)
        self.velocities.append((left, top, right, bottom))
