"""The tracker stage: hand rectangles in, hands with ids and sides out."""

from bimanual_ros.records.detections import HandDetections
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.graph import Graph
from bimanual_ros.ros.health import STALE_AFTER
from bimanual_ros.ros.links import DETECTIONS, HANDS
from bimanual_ros.ros.stage import StageNode
from bimanual_ros.tracking.tracker import Tracker


class TrackerNode(StageNode):
    input = DETECTIONS

    def __init__(self, graph: Graph) -> None:
        super().__init__("tracker", graph)
        self._stage = Tracker(self.config.tracker)
        self._shown: HandTracks | None = None
        self.bypassed = self.plays_tracks
        if not self.bypassed:
            self._hands = self.outlet(HANDS)

    def step(self, detections: HandDetections) -> None:
        self._shown = self._stage.step(detections)
        self._hands.send(self._shown)

    def watch(self) -> None:
        super().watch()
        if self.replay or self.health.silence < STALE_AFTER:
            return
        with self.lock:
            # A subscriber that keeps the last message would otherwise see hands for as long as the camera is out.
            if self._shown and self._shown.hands and self.health.silence >= STALE_AFTER:
                self._shown = HandTracks(self._shown.moment, self._shown.view, (), False, None)
                self._hands.publish(self._shown)
