"""The segmenter stage, which alone holds the model: hands in; segments, postures and the pointer out."""

import os
from contextlib import suppress

from bimanual_ros.errors import InputError
from bimanual_ros.nodes.graph import Graph
from bimanual_ros.nodes.links import HANDS, POINTER, POSTURE, SEGMENTS
from bimanual_ros.nodes.model_services import ModelServices
from bimanual_ros.nodes.stage import StageNode, settings_of
from bimanual_ros.postures.records import Postures
from bimanual_ros.postures.stage import PostureStage
from bimanual_ros.segments.model import Model
from bimanual_ros.segments.segmenter import Segmenter
from bimanual_ros.tracking.tracks import HandTracks

RELEASE_AFTER = 0.2  # s without a frame; two periods of a busy board's 10 Hz


class SegmenterNode(StageNode):
    input = HANDS

    def __init__(self, graph: Graph) -> None:
        super().__init__("segmenter", graph, "model", *settings_of("postures"), *settings_of("teaching"))
        self.model: Model | None = None
        self.holds: set[str] = set()  # why recognition is off: "paused", "teaching"
        self._detector = ""
        self._stage = Segmenter(None)
        self._released = True
        if self.config.graph.model or self.model_path.exists():
            self.model = self._stage.model = graph.starting_model(self.model_path)
            self.config.fusion.check_labels(self.model.labels)  # fusion's node never sees the model
        else:
            self.get_logger().info(
                "No gestures are taught yet, so hands are only tracked. Teach one with `bimanual teach LABEL`, "
                "or run `bimanual train EXAMPLES --output FILE` and launch with model:=FILE."
            )
        self._postures = PostureStage(self.model, self.config.postures)
        self._segments, self._posture = self.outlet(SEGMENTS), self.outlet(POSTURE)
        self._pointer = self.outlet(POINTER) if self.config.postures.pointer else None
        self._teaching = ModelServices(self)
        graph.resources.callback(self._release)
        # A process that crashes is started again by the same launch, and must not end a pause by that.
        self._pause_mark = self.own_folder / f"paused-under-{os.getppid()}"
        graph.resources.callback(self._unmark_unless_failed)
        if self._pause_mark.exists():
            self.hold("paused", True)
            self.get_logger().warning("Still paused, as before the restart. The `resume` service ends that.")

    def step(self, tracks: HandTracks) -> None:
        if tracks.view.detector != self._detector:
            self._detector = tracks.view.detector
            self._check(self.model)
        self._teaching.offer(tracks)
        self._segments.send(self._stage.step(tracks))
        if not self.holds:
            self._released = False
            self._send(self._postures.step(tracks))

    def swap(self, model: Model | None) -> None:
        self._check(model)
        with self.lock:
            self.model = self._postures.model = model
            self._stage.model = None if self.holds else model

    def hold(self, reason: str, on: bool) -> None:
        """With no model the segmenter tells fusion nothing, on whichever host that runs."""
        with self.lock:
            held = bool(self.holds)
            self.holds = self.holds | {reason} if on else self.holds - {reason}
            if bool(self.holds) != held:
                self._stage.model = None if self.holds else self.model
                self._release()

    def pause(self, on: bool) -> None:
        self.hold("paused", on)
        with suppress(OSError):  # the pause itself matters more than its mark
            if on:
                self._pause_mark.parent.mkdir(parents=True, exist_ok=True)
                self._pause_mark.touch()
            else:
                self._pause_mark.unlink()

    def activity(self) -> str:
        return " and ".join(sorted(self.holds)) or ("running" if self.model else "no gestures are taught yet")

    def watch(self) -> None:
        super().watch()
        if not self.replay and not self._released and self.health.silence > RELEASE_AFTER:
            self._release()

    def _unmark_unless_failed(self) -> None:
        if not self.graph.failure:
            self.pause(False)

    def _check(self, model: Model | None) -> None:
        if model and self._detector not in ("", model.detector):
            raise InputError(
                f"{self.model_path}: was taught with the {model.detector} detector, but the {self._detector} one runs"
            )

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
