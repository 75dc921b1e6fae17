"""The teaching action, and the services that list, forget, reload, pause and resume."""

import queue
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from bimanual_ros.action import Teach
from bimanual_ros.errors import InputError
from bimanual_ros.srv import ForgetGesture, ListGestures
from bimanual_ros.teaching.live import CAMERA_PATIENCE, Lesson
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import Revision, add_lesson, forget, in_own_process
from bimanual_ros.tracking.tracks import HandTracks

if TYPE_CHECKING:
    from bimanual_ros.nodes.segmenter import SegmenterNode

_LOOK_PERIOD = 0.1  # s between looks at whether a lesson is cancelled


class ModelServices:
    """Whatever takes time runs on a thread while its callback awaits it, so the executor keeps serving frames."""

    def __init__(self, node: "SegmenterNode") -> None:
        self._node = node
        self._busy = False  # one change of the model at a time
        self._tracks: queue.SimpleQueue[HandTracks] | None = None
        self._running: tuple[Lesson, Any] | None = None
        self._lesson_lock = threading.Lock()
        group = ReentrantCallbackGroup()
        server = ActionServer(node, Teach, "teach", self._teach, cancel_callback=self._may_cancel, callback_group=group)
        node.graph.resources.callback(server.destroy)
        for kind, name, callback in (
            (ListGestures, "list_gestures", self._list),
            (ForgetGesture, "forget_gesture", self._forget),
            (Trigger, "reload_model", self._reload),
            (Trigger, "undo_example", self._undo),
            (Trigger, "pause", partial(self._pause, True)),
            (Trigger, "resume", partial(self._pause, False)),
        ):
            node.create_service(kind, name, callback, callback_group=group)

    def offer(self, tracks: HandTracks) -> None:
        if waiting := self._tracks:
            waiting.put(tracks)

    async def _teach(self, goal: Any) -> Any:
        success, revision = await self._change(partial(self._give_lesson, goal))
        (goal.succeed if success else goal.canceled if goal.is_cancel_requested else goal.abort)()
        return Teach.Result(success=success, message=revision.message, findings=list(revision.findings))

    def _give_lesson(self, goal: Any) -> Revision:
        request, node = goal.request, self._node
        lesson = Lesson(request.label, request.examples, request.countdown, request.duration)
        node.hold("teaching", True)
        try:
            self._record(lesson, goal)
            return self._revise(partial(add_lesson, node.model_path, lesson, node.config.given))
        finally:
            self._tracks = self._running = None
            node.hold("teaching", False)

    def _record(self, lesson: Lesson, goal: Any) -> None:
        self._tracks, self._running = queue.SimpleQueue(), (lesson, goal)
        last_frame = time.monotonic()
        while not lesson.over:
            try:
                tracks, last_frame = self._tracks.get(timeout=_LOOK_PERIOD), time.monotonic()
            except queue.Empty:
                tracks = None
            with self._lesson_lock:
                if goal.is_cancel_requested or self._node.graph.stopping.is_set():
                    raise InputError("cancelled; the model is as it was")
                if tracks and (progress := lesson.step(tracks)):
                    goal.publish_feedback(Teach.Feedback(**asdict(progress)))
                if time.monotonic() - last_frame > CAMERA_PATIENCE:
                    lesson.give_up(f"no frame came for {CAMERA_PATIENCE:g} s")
        self._tracks = None

    def _may_cancel(self, _goal: Any) -> CancelResponse:
        training = self._running and self._running[0].over
        return CancelResponse.REJECT if training else CancelResponse.ACCEPT

    def _undo(self, _request: Any, _response: Any) -> Any:
        with self._lesson_lock:
            if (running := self._running) and (progress := running[0].undo()):
                running[1].publish_feedback(Teach.Feedback(**asdict(progress)))
                return Trigger.Response(success=True, message=progress.message)
        return Trigger.Response(success=False, message="no lesson has an example to undo")

    async def _forget(self, request: Any, _response: Any) -> Any:
        node, label, last_only = self._node, request.label, request.last_example_only

        def forget_unless_a_setting_names_it() -> Revision:
            if node.model and (not last_only or self._counts()[label] == 1):
                node.config.fusion.check_labels(tuple(each for each in node.model.labels if each != label))
            own_file = not node.config.graph.model
            return self._revise(
                partial(forget, node.model_path, label, last_example_only=last_only, may_delete=own_file)
            )

        success, revision = await self._change(forget_unless_a_setting_names_it)
        return ForgetGesture.Response(success=success, message=revision.message)

    async def _reload(self, _request: Any, _response: Any) -> Any:
        def reload() -> Revision:
            model = load_model(self._node.model_path)
            self._node.config.fusion.check_labels(model.labels)
            self._node.swap(model)
            return Revision(f"Loaded {self._node.model_path}.")

        success, revision = await self._change(reload)
        return Trigger.Response(success=success, message=revision.message)

    def _counts(self) -> Counter[str]:
        model = self._node.model
        return Counter(example.label for example in model.examples) if model else Counter()

    def _list(self, _request: Any, _response: Any) -> Any:
        counts = self._counts()
        return ListGestures.Response(model=str(self._node.model_path), labels=[*counts], examples=[*counts.values()])

    def _pause(self, paused: bool, _request: Any, _response: Any) -> Any:
        self._node.pause(paused)
        return Trigger.Response(success=True, message=self._node.activity())

    def _revise(self, revise: Callable[[], Revision]) -> Revision:
        revision, path = in_own_process(revise), self._node.model_path
        self._node.swap(load_model(path) if path.exists() else None)
        return revision

    async def _change(self, work: Callable[[], Revision]) -> tuple[bool, Revision]:
        if self._busy:
            return False, Revision("the model is being taught or changed already")
        self._busy, done = True, Future(executor=self._node.graph.executor)

        def attempt() -> None:
            try:
                done.set_result((True, work()))
            except InputError as error:
                done.set_result((False, Revision(str(error))))
            self._node.graph.executor.wake()

        self._node.graph.start_thread(attempt)
        success, revision = await done
        self._busy = False
        self._node.get_logger().info(revision.message)
        return success, revision
