"""One followed hand. Which id and side it carries is for `identity` to say."""

import math

from bimanual_ros.geometry import Box, centre
from bimanual_ros.records.detections import HandDetection
from bimanual_ros.records.tracks import HandState
from bimanual_ros.tracking.kalman import MEASUREMENT_VARIANCE
from bimanual_ros.tracking.rectangle import Affine, Rectangle, clearance, offset, zoom
from bimanual_ros.tracking.silhouettes import is_blob

LANDMARK_VARIANCE = 0.08**2  # hand sizes²; a box around landmarks jitters more than one around a blob
SIZE_TIME = 0.3  # s over which the size is smoothed
COASTING_TIME = 0.08  # s in which an unseen hand's velocity falls to 1/e
VELOCITY_LIFE = 0.25  # s unseen, after which the old velocity says nothing
FASTEST = 25.0  # hand sizes/s; a detection that would need more is another hand, or a cut in the video
LEAP = 0.5  # hand sizes by which a fresh detection may differ from the last, however short the step
SIDE_TIME = 1.5  # s in which the detector's opinion of a hand's side fades to 1/e
CLEAR_SIDE = 1.5  # log odds from which that opinion is believed
OTHER_SIDE = 5.0  # summed log odds; more than a few blurred readings give
TETHER = 0.2  # hand sizes: a hand much further from the one in front of it would be seen


class FollowedHand:
    def __init__(self, detection: HandDetection, time: float) -> None:
        self.rectangle = Rectangle(detection.box)
        self.detection = detection  # the last one
        self.size = detection.size
        self.state: HandState = "visible"
        self.seen = time  # when there was last a sign of it
        self._parted_from: FollowedHand | None = None  # a hand that was in view elsewhere when this one was measured
        self.right_evidence = detection.right_evidence  # the detector's recent opinions, summed

    @property
    def box(self) -> Box:
        return self.rectangle.box

    def follow_camera(self, motion: Affine) -> None:
        self.rectangle.follow_camera(motion)
        self.size *= zoom(motion)

    def predict(self, step: float) -> None:
        if self.state != "hidden" or any(self.rectangle.velocity):
            self.rectangle.predict(step)

    def continues_as(self, detection: HandDetection) -> bool:
        return detection.trail != 0 and detection.trail == self.detection.trail

    def reaches(self, detection: HandDetection, time: float) -> bool:
        """Whether the movement so far leads to this detection, so that the filter can go on."""
        unseen = time - self.seen
        if self.state == "hidden" and unseen > VELOCITY_LIFE:
            return False
        leap = math.hypot(*offset(self.box, detection.box)) / self.size
        return self.continues_as(detection) or leap < LEAP + FASTEST * unseen

    def see(self, detection: HandDetection, time: float) -> None:
        unseen = time - self.seen
        if unseen > VELOCITY_LIFE:
            self.rectangle = Rectangle(detection.box, self.rectangle.centre_velocity * 2)
        else:
            self.rectangle.correct(detection.box, MEASUREMENT_VARIANCE if is_blob(detection) else LANDMARK_VARIANCE)
        self.size += (detection.size - self.size) * -math.expm1(-unseen / SIZE_TIME)
        self.right_evidence *= math.exp(-unseen / SIDE_TIME)
        self.right_evidence += detection.right_evidence * detection.measured
        self.detection, self.state, self.seen = detection, "visible", time

    def note_beside(self, other: "FollowedHand") -> None:
        """Both were detected in this frame."""
        really_seen = self.detection.measured and not (self.detection.missed or other.detection.missed)
        if really_seen and clearance(self.detection.box, other.detection.box) > 0:
            self._parted_from = other

    def is_other_than(self, front: "FollowedHand") -> bool:
        """If the two were never seen apart, this may be the same hand read twice, or its forearm."""
        if self._parted_from is front or abs(front.right_evidence) < CLEAR_SIDE:
            return True
        return self.right_evidence * math.copysign(1, -front.right_evidence) > OTHER_SIDE

    def hide(self, step: float, time: float) -> None:
        self.state = "hidden"
        self._coast(step if time - self.seen <= VELOCITY_LIFE else math.inf, (0.0, 0.0))

    def stay_behind(self, front: "FollowedHand", step: float) -> None:
        """Go on as before, but no further than the hand in front can cover."""
        self.state = "occluded"
        self._coast(step, front.rectangle.centre_velocity)
        x, y = offset(front.box, self.box)
        distance, reach = math.hypot(x, y), TETHER * front.size
        if distance > reach:
            share = (reach + (distance - reach) * math.exp(-step / COASTING_TIME)) / distance
            front_x, front_y = centre(front.box)
            self.rectangle.move_to((front_x + share * x, front_y + share * y))

    def _coast(self, step: float, toward: tuple[float, float]) -> None:
        kept = math.exp(-step / COASTING_TIME)
        x, y = self.rectangle.centre_velocity
        self.rectangle.glide((toward[0] + kept * (x - toward[0]), toward[1] + kept * (y - toward[1])))
