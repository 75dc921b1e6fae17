"""The far end of a replay: it lets the camera go on, records the outputs, and scores the gestures."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from bimanual_ros.nodes.fusion import FusionNode
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.outcomes import Outcome
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.ros import links
from bimanual_ros.ros.conversion import for_rosbags, type_name
from bimanual_ros.ros.stage import GraphNode

RECORDED = (links.DETECTIONS, links.HANDS, links.SEGMENTS, links.BELIEF, links.OPERATOR)
RECORDED_EVENTS = (links.GESTURE, links.REJECTED, links.POSTURE, links.POINTER)
_LOOK_PERIOD = 0.02  # s


class RecorderNode(GraphNode):
    """Runs in fusion's process, so that no gesture can slip past it."""

    def __init__(self, fusion: FusionNode) -> None:
        super().__init__("recorder", fusion.graph)
        settings = self.config.graph
        self._replayed = self.outlet(links.REPLAYED)
        self._gestures = self.graph.outlets[links.GESTURE.name].publisher
        self._parts: Counter[tuple[int, int]] = Counter()  # of each frame under way, how many have come
        self._moments: dict[tuple[int, int], Moment] = {}
        self._recorded = [topic for topic in RECORDED if topic is not links.DETECTIONS or not self.plays_tracks]
        self._score = self._bag = None
        if settings.labels:
            from bimanual_ros.ros.replay_score import ReplayScore

            self._score = ReplayScore(Path(settings.labels).expanduser(), settings.source)
        if settings.record:
            from bimanual_ros.sources.output_bag import OutputBag  # rosbags takes a while to load

            self._bag = OutputBag(Path(settings.record).expanduser())
            self.graph.resources.callback(self._bag.close)
        fusion.observer = self._observe

    def connect(self) -> None:
        super().connect()
        if self._bag:
            for topic in (*self._recorded, *RECORDED_EVENTS):
                self.listen(topic, partial(self._write, topic, self.resolve_topic_name(topic.name)), as_message=True)

    def _write(self, topic: links.Topic, name: str, message: Any) -> None:
        with self.lock:
            if self._bag:
                self._bag.write(name, type_name(message), for_rosbags(message))
            if topic in RECORDED:
                self._count((message.moment.stream, message.moment.sequence))

    def _observe(self, segment: SegmentEvent, outcome: Outcome) -> None:
        moment = segment.moment
        if moment.sequence == 0:
            self._await_subscribers()
        if self._score:
            self._score.add(segment, outcome)
            if moment.last:
                print(self._score.text(), flush=True)
        with self.lock:
            self._moments[moment.stream, moment.sequence] = moment
            self._count((moment.stream, moment.sequence))

    def _await_subscribers(self) -> None:
        while self._gestures.get_subscription_count() < self.config.graph.wait_for_subscribers:
            if self.graph.stopping.wait(_LOOK_PERIOD):
                return

    def _count(self, frame: tuple[int, int]) -> None:
        self._parts[frame] += 1
        if self._parts[frame] == 1 + len(self._recorded) * bool(self._bag):
            del self._parts[frame]
            self._replayed.send(links.Replayed(self._moments.pop(frame)))
