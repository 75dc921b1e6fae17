"""The tracker stage: detections in, two hands with ids, sides and occlusion out."""

from collections.abc import Callable
from dataclasses import replace

from bimanual_ros.geometry import Box, enclosing
from bimanual_ros.records.detections import HandDetection, HandDetections, View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import HandTrack, HandTracks, Side
from bimanual_ros.tracking.association import associate, without_stray, without_twin
from bimanual_ros.tracking.blob_occlusion.occlusion import Occlusion
from bimanual_ros.tracking.blob_occlusion.parting import weigh_parting, weigh_pauses
from bimanual_ros.tracking.hand import FollowedHand
from bimanual_ros.tracking.identity import Identity, probability
from bimanual_ros.tracking.rectangle import as_box, clearance
from bimanual_ros.tracking.settings import TrackerSettings
from bimanual_ros.tracking.sides import first_is_right
from bimanual_ros.tracking.silhouettes import is_blob

ALARM_MARGIN = 0.2  # hand sizes by which predicted rectangles may miss each other and the hands still meet
COVERING_MARGIN = 0.5  # hand sizes; a hand found further from a missing one is not what hides it
SLIP_RATE = 1.0  # 1/s at which a detector slips from one hand to the other while they are close, or missed
UNSEEN_EXCHANGE = 0.03  # the chance that the hands were mixed up, whenever one comes or goes
LONGEST_STEP = 0.25  # s; no movement is extrapolated further
FEWEST_VELOCITIES = 4  # an overlap of fewer frames cannot show a pause
STILL_CAMERA = [[1, 0, 0], [0, 1, 0]]

Judge = Callable[[Occlusion, HandDetection, HandDetection], float]


class Tracker:
    """`judge` gives the log odds that the hands which leave a blob are its first and second, in that order."""

    def __init__(self, settings: TrackerSettings | None = None, judge: Judge = weigh_parting) -> None:
        self.settings = settings or TrackerSettings()
        self._judge = judge
        self._moment: Moment | None = None
        self._start()

    def _start(self) -> None:
        self._last: HandTracks | None = None  # of the last frame that was looked at
        self._hands: list[FollowedHand | None] = [None, None]
        self._identity = Identity()
        self._merged: Occlusion | None = None
        self._overlap: Occlusion | None = None  # of hands that are still detected apart
        self._ids_before = self._identity.ids  # as that overlap began
        self._alarm = False

    def step(self, detections: HandDetections) -> HandTracks:
        moment, view = detections.moment, detections.view
        if not moment.follows(self._moment) or (self._last and view.is_handed_over_from(self._last.view)):
            self._start()
        last, self._moment = self._last, moment
        elapsed = moment.time - last.moment.time if last else 0.0
        step = min(elapsed, LONGEST_STEP)
        if last and detections.repeated:
            hands = tuple(_moved_on(hand, view, step) for hand in last.hands)
            return HandTracks(moment, view, hands, last.occlusion_alarm, last.occlusion)
        self._identity.wait(elapsed)
        self._predict(step, view)
        if not self._share_blob(detections.hands, step, moment.time):
            self._note_overlap(step)
            self._follow(detections.hands, view, step, moment.time)
            self._weigh_overlap()
        occlusion = self._occlusion()
        self._alarm = occlusion is not None or self._about_to_meet(step)
        self._identity.decide()
        labelled = zip(self._hands, self._identity.ids, self._identity.sides, strict=True)
        tracks = [
            _track(hand, number, side, view, self._merged is not None)
            for hand, number, side in labelled
            if hand and (hand.state != "hidden" or moment.time - hand.seen <= self.settings.hidden_time)
        ]
        self._last = HandTracks(moment, view, tuple(sorted(tracks, key=lambda track: track.id)), self._alarm, occlusion)
        return self._last

    def _predict(self, step: float, view: View) -> None:
        camera_motion = view.camera_motion.tolist()
        for followed in (*self._hands, self._merged, self._overlap):
            if followed:
                if camera_motion != STILL_CAMERA:
                    followed.follow_camera(camera_motion)
                followed.predict(step)

    def _share_blob(self, found: tuple[HandDetection, ...], step: float, time: float) -> bool:
        """One blob after the alarm is both hands; with no alarm, a hand is hidden or gone (thesis 7.2)."""
        first, second = self._hands
        if not (first and second and len(found) == 1 and is_blob(found[0])):
            return False
        if self._merged is None:
            # Fast hands can outrun the alarm at a low frame rate, but then the blob reaches to both.
            reach = max(clearance(hand.box, found[0].box) for hand in (first, second))
            if not self._pair_in_view() or reach > (COVERING_MARGIN if self._alarm else ALARM_MARGIN) * first.size:
                return False
            self._merged = Occlusion(first, second, step)
        elif time - first.seen > self.settings.occluded_time:
            self._merged, self._alarm = None, False
            return False
        self._merged.share(found[0], time)
        return True

    def _follow(self, found: tuple[HandDetection, ...], view: View, step: float, time: float) -> None:
        pairing, exchanged = associate(self._hands, found if self._alarm else without_twin(found), time)
        if self._merged and pairing[0] and pairing[1]:
            self._merged.measure(enclosing(pairing[0].box, pairing[1].box))
            exchanged = probability(-self._judge(self._merged, pairing[0], pairing[1]))
        self._merged = None
        if self._alarm:
            pairing = without_stray(pairing)
        out_of_sight = self._out_of_sight()
        jumped = False
        for index, (hand, detection) in enumerate(zip(self._hands, pairing, strict=True)):
            if detection and hand and hand.reaches(detection, time):
                hand.see(detection, time)
            elif detection:
                self._hands[index], jumped = FollowedHand(detection, time), True
        for index, hand in enumerate(self._hands):
            if hand and not pairing[index]:
                self._miss(hand, self._hands[1 - index] if pairing[1 - index] else None, step, time)
        if all(pairing) and (pair := self._pair_in_view()):
            for hand, other in (pair, pair[::-1]):
                hand.note_beside(other)
        self._identity.exchange(exchanged)
        if self._may_slip():
            self._identity.exchange(SLIP_RATE * step)
        afresh = jumped or out_of_sight != self._out_of_sight()
        if afresh and all(self._hands):
            self._identity.exchange(UNSEEN_EXCHANGE)
        self._identity.weigh_sides(first_is_right(self._hands, view, step, afresh), step)

    def _note_overlap(self, step: float) -> None:
        """Only where the detector tells sides, which correct the thesis's rules when hands pause and then pass."""
        pair = self._pair_in_view()
        if pair and not self._overlap and any(hand.detection.right_evidence for hand in pair) and _overlapping(*pair):
            self._overlap, self._ids_before = Occlusion(*pair, step), self._identity.ids

    def _weigh_overlap(self) -> None:
        overlap, pair = self._overlap, self._pair_in_view()
        if not (overlap and pair):
            self._overlap = None
            return
        first, second = pair
        overlap.measure(enclosing(first.box, second.box))
        if first.state == second.state == "visible" and not _overlapping(first, second):
            self._overlap = None
            if len(overlap.velocities) >= FEWEST_VELOCITIES:
                self._identity.weigh_ids(self._ids_before, weigh_pauses(overlap, first.detection, second.detection))

    def _miss(self, hand: FollowedHand, front: FollowedHand | None, step: float, time: float) -> None:
        may_be_covered = self._alarm and time - hand.seen <= self.settings.occluded_time
        near = front and clearance(hand.box, front.box) < COVERING_MARGIN * front.size
        if front and near and may_be_covered and (hand.state == "occluded" or hand.is_other_than(front)):
            hand.stay_behind(front, step)
        else:
            hand.hide(step, time)

    def _may_slip(self) -> bool:
        pair = self._pair_in_view()
        if not pair or is_blob(pair[0].detection):
            return False
        return self._alarm or any(hand.detection.missed for hand in pair)

    def _out_of_sight(self) -> list[bool]:
        return [hand is None or hand.state == "hidden" for hand in self._hands]

    def _pair_in_view(self) -> tuple[FollowedHand, FollowedHand] | None:
        first, second = self._hands
        return (first, second) if first and second and "hidden" not in (first.state, second.state) else None

    def _about_to_meet(self, step: float) -> bool:
        if not (pair := self._pair_in_view()):
            return False
        first, second = (as_box(hand.rectangle.ahead(step)) for hand in pair)
        return clearance(first, second) < ALARM_MARGIN * pair[0].size

    def _occlusion(self) -> Box | None:
        if not (pair := self._pair_in_view()):
            return None
        first, second = pair
        if first.state == second.state == "visible" and (
            is_blob(first.detection)  # two blobs do not touch, whatever their rectangles do (figure 7.4)
            or not _overlapping(first, second)
        ):
            return None
        return enclosing(first.box, second.box)


def _overlapping(first: FollowedHand, second: FollowedHand) -> bool:
    return clearance(first.box, second.box) <= 0


def _moved_on(hand: HandTrack, view: View, step: float) -> HandTrack:
    (xx, xy), (yx, yy) = view.upright.tolist()
    across, down = hand.velocity
    x, y = (xx * across + yx * down) * step * hand.size, (xy * across + yy * down) * step * hand.size
    left, top, right, bottom = hand.box
    return replace(hand, box=(left + x, top + y, right + x, bottom + y))


def _track(hand: FollowedHand, number: int, side: Side, view: View, merged: bool) -> HandTrack:
    (xx, xy), (yx, yy) = view.upright.tolist()
    x, y = hand.rectangle.centre_velocity
    velocity = (xx * x + xy * y) / hand.size, (yx * x + yy * y) / hand.size
    last = hand.detection
    missed = not merged and hand.state != "visible"
    box = last.box if hand.state == "visible" else hand.box
    looks = last.shape, last.silhouette, last.appearance
    return HandTrack(
        number, side, hand.state, box, velocity, hand.size, 0.0 if missed else last.score, *looks, missed=missed
    )
