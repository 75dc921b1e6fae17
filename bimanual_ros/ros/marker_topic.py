"""`markers`, for RViz: when each marker is sent, and when it is taken back."""

import threading
from importlib.util import find_spec
from typing import Any

from bimanual_ros.locating.locator import Locator
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.outcomes import Gesture, Rejection
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.links import GESTURE, HANDS, REJECTED
from bimanual_ros.ros.on_demand import Listeners, OnDemand
from bimanual_ros.ros.stage import GraphNode

PERIOD = 0.09  # s; about ten a second are enough to watch
POINTING_WINDOW = 0.4  # s of tracks in which a direction has to be held


class MarkerTopic:
    """Gestures do not depend on it, so without visualization_msgs the topic is left out; `doctor` says so."""

    def __init__(self, node: GraphNode) -> None:
        self._topic: OnDemand | None = None
        self._lock = threading.Lock()  # hands and events may come on different threads
        if find_spec("visualization_msgs"):
            from visualization_msgs.msg import MarkerArray

            self._topic = OnDemand(node, MarkerArray, "markers", 10, self._begin)

    def watch(self) -> None:
        if self._topic:
            self._topic.watch()

    def _begin(self) -> Listeners:
        self._locator = Locator()
        self._recent: list[HandTracks] = []
        self._sent: Moment | None = None
        self._shown: dict[str, set[tuple[str, int]]] = {"view": set(), "event": set()}
        return {HANDS: self._show_view, GESTURE: self._show_event, REJECTED: self._show_event}

    def _show_view(self, tracks: HandTracks) -> None:
        from bimanual_ros.ros.markers import view_markers

        with self._lock:
            now = tracks.moment
            # When its input goes stale, a tracker in another process repeats a frame without hands.
            if self._recent and self._recent[-1].moment == now:
                self._replace("view", [], now)
                return
            self._locator.add(tracks)
            earlier = [each for each in self._recent if each.moment.time >= now.time - POINTING_WINDOW]
            self._recent = [*(each for each in earlier if now.follows(each.moment)), tracks]
            if self._sent and now.follows(self._sent) and now.time - self._sent.time < PERIOD:
                return
            self._sent = now
            if operator := self._locator.operator():
                self._replace("view", view_markers(self._recent, operator), now)

    def _show_event(self, event: Gesture | Rejection) -> None:
        from bimanual_ros.ros.markers import event_markers

        with self._lock:
            if self._recent and (operator := self._locator.operator()):
                self._replace("event", event_markers(event, self._recent[-1].view, operator), event.moment)

    def _replace(self, group: str, markers: list[Any], moment: Moment) -> None:
        from bimanual_ros.ros.markers import marker_array

        before, self._shown[group] = self._shown[group], {(marker.ns, marker.id) for marker in markers}
        assert self._topic
        self._topic.publisher.publish(marker_array(markers, before - self._shown[group], moment.frame_id))
