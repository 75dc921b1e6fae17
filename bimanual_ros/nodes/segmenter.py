"""The segmenter stage, which alone holds the model: hands in; segments, postures and the pointer out."""

from bimanual_ros.builtin.stage import segmenter_for
from bimanual_ros.config import Config
from bimanual_ros.errors import InputError, naming
from bimanual_ros.pipeline import check_builtin
from bimanual_ros.postures.stage import PostureStage
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.records.postures import Postures
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.graph import Graph
from bimanual_ros.ros.links import HANDS, POINTER, POSTURE, SEGMENTS
from bimanual_ros.ros.model_services import ModelNode, ModelServices
from bimanual_ros.ros.pause_mark import PauseMark
from bimanual_ros.teaching.drift import ModelWatch
from bimanual_ros.teaching.revision import InUse

RELEASE_AFTER = 0.2  # s without a frame; two periods of a busy board's 10 Hz


class SegmenterNode(ModelNode):
    input = HANDS

    def __init__(self, graph: Graph) -> None:
        super().__init__("segmenter", graph)
        self.model: Model | None = None
        self.holds: set[str] = set()  # why recognition is off: "paused", "teaching"
        self._detector = ""
        self._idle = Segmenter(None)
        self._released = True
        if self.config.graph.model or self.model_path.exists():
            self.model = graph.starting_model(self.model_path)
        check_builtin(self.config)
        self._stage = segmenter_for(self.model, self.config.builtin.names)
        if self.model or self._stage.labels:
            self.config.fusion.check_labels(self._stage.labels)  # fusion's node never sees the model
        else:
            self.get_logger().info(
                "No gestures are taught yet, so hands are only tracked. Teach one with `bimanual teach LABEL`, "
                "or run `bimanual train EXAMPLES --output FILE` and launch with model:=FILE. "
                "builtin:=all needs no teaching."
            )
        self._postures = PostureStage(self.model, self.config.postures)
        self._segments, self._posture = self.outlet(SEGMENTS), self.outlet(POSTURE)
        self._pointer = self.outlet(POINTER) if self.config.postures.pointer else None
        self._teaching = ModelServices(self)
        graph.resources.callback(self._release)
        self.model_watch, self._warned = ModelWatch(self.model_path), ""
        self.pause_mark = PauseMark(self.own_folder)
        if self.pause_mark.is_set():
            self.hold("paused", True)
            self.get_logger().warning("Still paused, as before the restart. The `resume` service ends that.")

    def start(self) -> None:
        self.graph.resources.callback(self._unmark_unless_failed)  # only now: a start that fails ends no pause

    def apply(self, config: Config) -> None:
        if config.postures != self.config.postures:
            postures = PostureStage(self.model, config.postures)  # refuses a posture that the model lacks
            self._release()
            self._postures = postures
            if config.postures.pointer and not self._pointer:
                self._pointer = self.outlet(POINTER)

    def step(self, tracks: HandTracks) -> None:
        if tracks.view.detector != self._detector:
            self._detector = tracks.view.detector
            self.swap(self.model)  # which checks the detector
        self._teaching.offer(tracks)
        self._segments.send((self._idle if self.holds else self._stage).step(tracks))
        if not self.holds:
            self._released = False
            self._send(self._postures.step(tracks))

    def in_use(self) -> InUse:
        return InUse(self.model, self.config.fusion, self._detector, self.config.builtin.names)

    def swap(self, model: Model | None) -> None:
        with naming(self.model_path):
            self.in_use().check(model.labels if model else (), model.detector if model else self._detector)
            stage = segmenter_for(model, self.config.builtin.names)
        with self.lock:
            self.model = self._postures.model = model
            self._stage = stage

    def hold(self, reason: str, on: bool) -> None:
        """With no model the segmenter tells fusion nothing, on whichever host that runs."""
        with self.lock:
            held = bool(self.holds)
            self.holds = self.holds | {reason} if on else self.holds - {reason}
            if bool(self.holds) != held:
                self._stage.restart()
                self._release()

    def pause(self, on: bool) -> None:
        self.hold("paused", on)
        self.pause_mark.set(on)

    def drift(self) -> str:
        """The file is ahead of the model in use during our own changes, and that is no news."""
        return "" if self._teaching.changing.locked() else self.model_watch.drift(self.model)

    def unmet_setting(self) -> str:
        """A graph that began with no model may still lack the gestures that its settings name."""
        try:
            if self.model:
                self.config.fusion.check_labels(self._stage.labels)
        except InputError as error:
            return str(error)
        return ""

    def warning(self) -> str:
        warning = "; ".join(filter(None, (self.drift(), self.unmet_setting(), self.pause_mark.trouble)))
        if warning and warning != self._warned:
            self.get_logger().warning(warning)
        self._warned = warning
        return warning

    def activity(self) -> str:
        return " and ".join(sorted(self.holds)) or (
            "running" if self.model or self._stage.labels else "no gestures are taught yet"
        )

    def watch(self) -> None:
        super().watch()
        if not self.replay and not self._released and self.health.silence > RELEASE_AFTER:
            self._release()

    def _unmark_unless_failed(self) -> None:
        if not self.graph.failure:
            self.pause(False)

    def _release(self) -> None:
        with self.lock:
            if not self._released:
                self._released = True
                self._send(self._postures.lost())

    def _send(self, postures: Postures) -> None:
        if self._pointer and postures.pointer:
            self._pointer.send(postures.pointer)
        for change in postures.changes:
            self._posture.send(change)
