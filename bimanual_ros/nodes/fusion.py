"""The fusion stage: likelihoods in; belief, gestures and rejections out. It also locates, and keeps the history."""

import time
from collections import deque
from collections.abc import Callable

from bimanual_ros.config import Config
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.history.keeper import Keeper
from bimanual_ros.history.store import History
from bimanual_ros.locating.locator import Locator
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.outcomes import Outcome
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.graph import Graph
from bimanual_ros.ros.health import STALE_AFTER
from bimanual_ros.ros.links import BELIEF, GESTURE, HANDS, REJECTED, SEGMENTS
from bimanual_ros.ros.operator_topics import OperatorTopics
from bimanual_ros.ros.stage import StageNode

HANDS_PATIENCE = 0.1  # s that a live gesture waits for its frame's hands, which were sent before its segment


class FusionNode(StageNode):
    """A gesture is measured on the tracks. From another process they may come after their segment."""

    input = SEGMENTS

    def __init__(self, graph: Graph) -> None:
        super().__init__("fusion", graph)
        self._stage, self._locator = Fusion(self.config.fusion), Locator()
        self._belief, self._gesture, self._rejected = map(self.outlet, (BELIEF, GESTURE, REJECTED))
        self._operator = OperatorTopics(self)
        self.observer: Callable[[SegmentEvent, Outcome], None] | None = None
        self._tracks: deque[HandTracks] = deque(maxlen=HANDS.depth * 10)  # that are ahead of the segments
        self._waiting: deque[tuple[SegmentEvent, Outcome, float]] = deque()
        self._tracked: Moment | None = None
        self._keeper: Keeper | None = None
        self._keep_history(self.config.graph.history)
        graph.resources.callback(self._close_history)

    def connect(self) -> None:
        self.listen(HANDS, self._take_hands)
        super().connect()

    def apply(self, config: Config) -> None:
        if config.fusion != self._stage.settings:
            self._stage.settings = config.fusion
        self._keep_history(config.graph.history)
        if self._keeper:
            self._keeper.size = config.graph.history_size

    def warning(self) -> str:
        return self._keeper.trouble if self._keeper else ""

    def step(self, segment: SegmentEvent) -> None:
        self._waiting.append((segment, self._stage.step(segment), time.monotonic()))
        self._send_what_is_ready()

    def watch(self) -> None:
        super().watch()
        if self.replay or not (self._waiting or self.health.silence >= STALE_AFTER):
            return
        with self.lock:
            self._send_what_is_ready()
            if self.health.silence >= STALE_AFTER:
                self._operator.lost()
                if self._keeper:
                    self._keeper.flush()

    def _keep_history(self, wanted: bool) -> None:
        if wanted and not self._keeper:
            size, builtin = self.config.graph.history_size, self.config.builtin.names
            self._keeper = Keeper(History(self.own_folder), size, self.model_path, builtin, self.replay)
        elif self._keeper and not wanted:
            self._keeper.close(patience=0)
            self._keeper = None

    def _close_history(self) -> None:
        with self.lock:
            if self._keeper:
                self._keeper.close()

    def _take_hands(self, tracks: HandTracks) -> None:
        with self.lock:
            if tracks.moment != self._tracked:  # when its input goes stale, the tracker repeats a frame without hands
                self._tracked = tracks.moment
                self._tracks.append(tracks)
                self._send_what_is_ready()

    def _send_what_is_ready(self) -> None:
        while self._waiting:
            segment, outcome, since = self._waiting[0]
            # A replay waits at every frame, so that its first proves this link too.
            patient = self.replay or (outcome.gesture and time.monotonic() - since < HANDS_PATIENCE)
            if not self._catch_up(segment.moment) and patient:
                return
            self._waiting.popleft()
            self._send(segment, outcome)

    def _catch_up(self, moment: Moment) -> bool:
        """Gives the locator the tracks up to that frame and no further. False if that frame's have not come."""
        reached = [
            each.moment.stream == moment.stream and each.moment.sequence <= moment.sequence for each in self._tracks
        ]
        tracks = None
        for _ in range(len(reached) - reached[::-1].index(True) if any(reached) else 0):
            self._locator.add(tracks := self._tracks.popleft())
            if self._keeper:
                self._keeper.add_tracks(tracks)
            self._operator.send(self._locator, tracks)
        return tracks is not None and tracks.moment.sequence == moment.sequence

    def _send(self, segment: SegmentEvent, outcome: Outcome) -> None:
        if gesture := outcome.gesture:
            self._gesture.send(self._locator.locate(gesture, segment.view))
            self.get_logger().info(f"{gesture.label} ({gesture.confidence:.0%})")
        if outcome.rejection:
            self._rejected.send(outcome.rejection)
        self._belief.send(outcome.belief)
        if self._keeper:
            self._keeper.step(segment, outcome)
        if self.observer:
            self.observer(segment, outcome)
