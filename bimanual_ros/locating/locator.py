"""Keeps the recent tracks, and measures only when it is asked to."""

import math
from collections import deque
from dataclasses import replace
from itertools import takewhile

from bimanual_ros.geometry import centre
from bimanual_ros.locating.optics import Optics, UnmeasurableError, as_vector, unit
from bimanual_ros.locating.pointing import ray
from bimanual_ros.locating.position import WINDOW, position
from bimanual_ros.locating.ranging import RecentRanges, is_seen
from bimanual_ros.locating.span import span
from bimanual_ros.postures.features import SURE
from bimanual_ros.records.detections import View
from bimanual_ros.records.outcomes import Gesture
from bimanual_ros.records.spatial import Operator, Position
from bimanual_ros.records.tracks import HandTracks

REMEMBERED = 20.0  # s; of a longer gesture, only the end is measured
SMALLEST_HAND = 20.0  # px; the fingers of a smaller hand are guessed more than seen


class Locator:
    def __init__(self) -> None:
        self._recent: deque[HandTracks] = deque()
        self._ranges = RecentRanges()

    def add(self, tracks: HandTracks) -> None:
        recent = self._recent
        if recent and not tracks.moment.follows(recent[-1].moment):
            recent.clear()
        recent.append(tracks)
        while recent[0].moment.time < tracks.moment.time - REMEMBERED:
            recent.popleft()

    def locate(self, gesture: Gesture, view: View) -> Gesture:
        """`view` is that of the frame at which it was decided. Tracks of later frames change nothing."""
        moment = gesture.moment
        frames = [
            each
            for each in self._recent
            if each.moment.stream == moment.stream
            and gesture.start <= each.moment.time <= moment.time
            and _is_alike(each.view, view)
        ]
        during = [each for each in frames if each.moment.time <= gesture.end]
        optics, found, cause = _position(frames, view, self._ranges)
        gesture = replace(gesture, person=view.person, position=found, position_cause=cause)
        if during:
            # A gesture may be decided as the hand arrives, so the frames since its end show the pointing too.
            gesture = replace(gesture, span=span(during, optics), ray=ray(frames, optics) if optics else None)
        if not optics:
            return gesture
        sight = optics.sight(centre(gesture.hands))
        bearing = -math.atan(sight @ optics.right)
        return replace(gesture, has_bearing=True, bearing=bearing, direction=as_vector(unit(sight)))

    def operator(self) -> Operator | None:
        """As of the last tracks, if there have been any."""
        if not self._recent:
            return None
        latest = self._recent[-1]
        moment, view = latest.moment, latest.view
        window = takewhile(lambda each: each.moment.time >= moment.time - WINDOW, reversed(self._recent))
        frames = [each for each in window if _is_alike(each.view, view)][::-1]
        _, found, cause = _position(frames, view, self._ranges)
        present = any(each.view.face or any(map(is_seen, each.hands)) for each in frames)
        well = [is_seen(hand) and hand.score >= SURE and hand.size >= SMALLEST_HAND for hand in latest.hands]
        return Operator(moment, present, view.person, found, cause, bool(well) and all(well))


def _is_alike(earlier: View, view: View) -> bool:
    """Whether it shows the same person, in the same pixels."""
    same_person = earlier.person == view.person or not (earlier.person and view.person)
    return same_person and (earlier.width, earlier.height) == (view.width, view.height)


def _position(frames: list[HandTracks], view: View, ranges: RecentRanges) -> tuple[Optics | None, Position | None, str]:
    optics = None
    try:
        optics = Optics(view)
        return optics, *position(frames, optics, ranges)
    except UnmeasurableError as error:
        return optics, None, str(error)
