"""The segmentation stage: frames in, hand rectangles out."""

from bimanual_ros.config import Config
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.errors import naming
from bimanual_ros.locating.sampling import with_depth
from bimanual_ros.pipeline import config_for
from bimanual_ros.records.frames import Frame
from bimanual_ros.ros.graph import Graph
from bimanual_ros.ros.links import DETECTIONS, FRAMES
from bimanual_ros.ros.stage import StageNode


class SegmentationNode(StageNode):
    input = FRAMES

    def __init__(self, graph: Graph) -> None:
        super().__init__("segmentation", graph, "model")
        self.bypassed = self.plays_tracks
        if self.bypassed:
            return
        if self.model_path.is_file():  # it may be on the segmenter's host alone
            model = graph.starting_model(self.model_path)
            with naming(self.model_path):
                self.config = config_for(model, self.config)
        self._stage = Segmentation(self.config.segmentation)
        self._hinted: set[str] = set()
        self._detections = self.outlet(DETECTIONS)

    def apply(self, config: Config) -> None:
        if not self.bypassed and config.segmentation.region != self._stage.settings.region:
            self._stage.set_region(config.segmentation.region)

    def warning(self) -> str:
        return self._stage.hint

    def step(self, frame: Frame) -> None:
        self._detections.send(with_depth(self._stage.step(frame), frame))
        if (hint := self._stage.hint) and hint not in self._hinted:
            self._hinted.add(hint)
            self.get_logger().warning(hint)
