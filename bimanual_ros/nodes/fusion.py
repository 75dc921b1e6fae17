"""The fusion stage: likelihoods in; belief, gestures and rejections out."""

from collections.abc import Callable

from sensor_msgs.msg import CameraInfo

from bimanual_ros.config import Config
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.records.outcomes import Outcome
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.ros.bearing import locate
from bimanual_ros.ros.graph import Graph
from bimanual_ros.ros.links import BELIEF, GESTURE, LATCHED, REJECTED, SEGMENTS
from bimanual_ros.ros.stage import StageNode


class FusionNode(StageNode):
    input = SEGMENTS

    def __init__(self, graph: Graph) -> None:
        super().__init__("fusion", graph)
        self._stage = Fusion(self.config.fusion)
        self._belief, self._gesture, self._rejected = map(self.outlet, (BELIEF, GESTURE, REJECTED))
        self.observer: Callable[[SegmentEvent, Outcome], None] | None = None
        self._info: CameraInfo | None = None
        self.create_subscription(CameraInfo, "calibration", lambda info: setattr(self, "_info", info), LATCHED)

    def apply(self, config: Config) -> None:
        if config.fusion != self._stage.settings:
            self._stage.settings = config.fusion

    def step(self, segment: SegmentEvent) -> None:
        outcome = self._stage.step(segment)
        if gesture := outcome.gesture:
            self._gesture.send(locate(gesture, segment.view, self._info))
            self.get_logger().info(f"{gesture.label} ({gesture.confidence:.0%})")
        if outcome.rejection:
            self._rejected.send(outcome.rejection)
        self._belief.send(outcome.belief)
        if self.observer:
            self.observer(segment, outcome)
