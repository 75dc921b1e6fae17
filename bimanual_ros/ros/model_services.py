"""The teaching action, and the services that list, forget, correct, reload, pause and resume."""

import queue
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bimanual_ros.action import Teach
from bimanual_ros.builtin.stage import in_force, labels_of
from bimanual_ros.errors import InputError, naming
from bimanual_ros.history.correction import correct, undo_correction
from bimanual_ros.history.effects import effects
from bimanual_ros.history.store import History
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.pause_mark import PauseMark
from bimanual_ros.ros.stage import StageNode
from bimanual_ros.srv import Correct, ForgetGesture, ListGestures
from bimanual_ros.teaching.drift import ModelWatch
from bimanual_ros.teaching.live import CAMERA_PATIENCE, Lesson
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import (
    InUse,
    NoRoomForTakesError,
    Revision,
    add_lesson,
    check_lesson,
    forget,
    how_to_retry,
    retry_lesson,
)
from bimanual_ros.teaching.trainer_process import in_own_process
from bimanual_ros.teaching.waiting_takes import set_aside

_LOOK_PERIOD = 0.1  # s between looks at whether a lesson is cancelled
CLIENT_PATIENCE = 3.0  # s of a client's silence; it speaks 20 times a second, and Wi-Fi drops out for a second or two


class ModelNode(StageNode, ABC):
    """What the services need of the node that holds the model."""

    model: Model | None
    model_watch: ModelWatch
    pause_mark: PauseMark

    def taught_labels(self) -> tuple[str, ...]:
        return labels_of(self.model, self.config.builtin.names)

    @abstractmethod
    def in_use(self) -> InUse: ...

    @abstractmethod
    def swap(self, model: Model | None) -> None: ...

    @abstractmethod
    def hold(self, reason: str, on: bool) -> None: ...

    @abstractmethod
    def pause(self, on: bool) -> None: ...

    @abstractmethod
    def drift(self) -> str: ...

    @abstractmethod
    def unmet_setting(self) -> str: ...


class ModelServices:
    """Whatever takes time runs on a thread while its callback awaits it, so the executor keeps serving frames."""

    def __init__(self, node: ModelNode) -> None:
        self._node = node
        self.changing = threading.Lock()  # from a change of the file until the node has its result
        self._in_lesson = False
        self._unsaved: dict[str, list[Example]] = {}  # by label, the takes that no disk had room for
        self._client, self._client_heard = "", 0.0
        self._tracks: queue.SimpleQueue[HandTracks] | None = None
        self._running: tuple[Lesson, Any] | None = None
        self._lesson_lock = threading.Lock()
        group = ReentrantCallbackGroup()
        server = ActionServer(node, Teach, "teach", self._teach, cancel_callback=self._may_cancel, callback_group=group)
        node.graph.resources.callback(server.destroy)
        node.create_subscription(String, "teach/alive", self._hear_client, 10, callback_group=group)
        for kind, name, callback in (
            (ListGestures, "list_gestures", self._list),
            (ForgetGesture, "forget_gesture", self._forget),
            (Correct, "correct", self._correct),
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
        if self._in_lesson:
            success, revision = False, Revision("another lesson is under way")
        else:
            self._in_lesson = True
            success, revision = await self._on_thread(partial(self._give_lesson, goal))
            self._in_lesson = False
        (goal.succeed if success else goal.canceled if goal.is_cancel_requested else goal.abort)()
        return Teach.Result(success=success, message=revision.message, findings=list(revision.findings))

    def _give_lesson(self, goal: Any) -> Revision:
        request, node, path = goal.request, self._node, self._node.model_path
        lesson = Lesson(request.label, request.examples, request.countdown, request.duration)
        unsaved, given = self._unsaved.setdefault(lesson.label, []), node.config.given
        try:
            if request.retry:
                retry = partial(retry_lesson, path, lesson.label, given, run=in_own_process, in_memory=unsaved)
                revision = self._revise(retry)
                unsaved.clear()
                return revision
            check_lesson(path, lesson.label, node.in_use())
            node.hold("teaching", True)
            self._record(lesson, goal)
            return self._revise(partial(add_lesson, path, lesson, given, run=in_own_process))
        except NoRoomForTakesError as error:
            if not request.retry:
                unsaved += error.takes
            raise InputError(f"{error}, so {how_to_retry(lesson.label, ['the running graph'])}") from None
        finally:
            self._tracks = self._running = None
            node.hold("teaching", False)

    def _record(self, lesson: Lesson, goal: Any) -> None:
        """A take counts once the client has been heard after it, so nothing is taught that nobody watched."""
        self._tracks, self._running = queue.SimpleQueue(), (lesson, goal)
        self._client = goal.request.client
        self._client_heard = last_frame = last_news = time.monotonic()
        watched: list[Example] = []
        while True:
            if self._client and time.monotonic() - self._client_heard > CLIENT_PATIENCE:
                raise self._abandoned(watched)
            if not self._client or self._client_heard > last_news:
                watched = list(lesson.examples)
                if lesson.over:
                    break
            try:
                tracks, last_frame = self._tracks.get(timeout=_LOOK_PERIOD), time.monotonic()
            except queue.Empty:
                tracks = None
            with self._lesson_lock:
                if goal.is_cancel_requested or self._node.graph.stopping.is_set():
                    raise InputError("cancelled; the model is as it was")
                if lesson.over:
                    continue
                if tracks and (progress := lesson.step(tracks)):
                    goal.publish_feedback(Teach.Feedback(**asdict(progress)))
                    last_news = time.monotonic()
                if time.monotonic() - last_frame > CAMERA_PATIENCE:
                    lesson.give_up(f"no frame came for {CAMERA_PATIENCE:g} s")
        self._tracks = None

    def _hear_client(self, name: String) -> None:
        if name.data == self._client:
            self._client_heard = time.monotonic()

    def _abandoned(self, takes: list[Example]) -> InputError:
        message = "the lesson's client has gone; the model is as it was"
        if takes and (file := set_aside(self._node.model_path, takes)):
            message += f", and {how_to_retry(takes[0].label, [file])}"
        return InputError(message)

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
        node, last_only = self._node, request.last_example_only
        work = partial(
            forget, node.model_path, request.label, last_example_only=last_only, may_delete=not node.config.graph.model
        )
        success, revision = await self._on_thread(
            partial(self._revise, lambda in_use: in_own_process(partial(work, in_use=in_use)))
        )
        return ForgetGesture.Response(success=success, message=revision.message)

    async def _correct(self, request: Any, _response: Any) -> Any:
        node, history = self._node, History(self._node.own_folder)
        if request.undo:
            work = partial(
                undo_correction, node.model_path, history, request.id, may_delete=not node.config.graph.model
            )
        else:
            between = tuple(request.between)
            work = partial(correct, node.model_path, history, request.id, request.label, between, node.config.teaching)

        def change() -> Revision:
            before = node.in_use()
            revision = self._revise(lambda in_use: in_own_process(partial(work, in_use=in_use)))
            try:  # only now, so that the robot does not wait for it
                found = in_own_process(partial(effects, history, before, node.model))
            except InputError as error:
                found = (f"What else that changes is not known: {error}",)
            return replace(revision, findings=(*revision.findings, *found))

        success, revision = await self._on_thread(change)
        return Correct.Response(success=success, message=revision.message, findings=list(revision.findings))

    async def _reload(self, _request: Any, _response: Any) -> Any:
        def reload() -> Revision:
            with self.changing:
                model = load_model(path := self._node.model_path)
                with naming(path):
                    self._node.config.fusion.check_labels(labels_of(model, self._node.config.builtin.names))
                self._node.swap(model)
            return Revision(f"Loaded {path}.")

        success, revision = await self._on_thread(reload)
        return Trigger.Response(success=success, message=revision.message)

    def _counts(self) -> Counter[str]:
        model = self._node.model
        return Counter(example.label for example in model.examples) if model else Counter()

    def _list(self, _request: Any, _response: Any) -> Any:
        counts, path, drift = self._counts(), str(self._node.model_path), self._node.drift()
        builtin = in_force(self._node.model, self._node.config.builtin.names)
        counts.update(dict.fromkeys(builtin, 0))
        return ListGestures.Response(
            model=path, labels=[*counts], examples=[*counts.values()], builtin=[*builtin], drift=drift
        )

    def _pause(self, paused: bool, _request: Any, _response: Any) -> Any:
        self._node.pause(paused)
        message = "; ".join(filter(None, (self._node.activity(), self._node.pause_mark.trouble)))
        return Trigger.Response(success=True, message=message)

    def _revise(self, revise: Callable[[InUse], Revision]) -> Revision:
        node = self._node
        with self.changing:
            before, drift = node.taught_labels(), node.model_watch.drift(node.model)
            revision, notes = revise(node.in_use()), []
            try:
                node.swap(load_model(node.model_path) if node.model_path.exists() else None)
            except InputError as error:  # another change has followed ours already
                notes.append(f"Saved, but not in use: {error}")
            if drift:
                gone = ", ".join(sorted({*before} - {*node.taught_labels()})) or "none"
                notes.append(f"The file had been changed or removed from outside. Gestures now gone: {gone}.")
            notes += filter(None, [node.unmet_setting()])
        return replace(revision, findings=(*revision.findings, *notes))

    async def _on_thread(self, work: Callable[[], Revision]) -> tuple[bool, Revision]:
        done = Future(executor=self._node.graph.executor)

        def attempt() -> None:
            try:
                done.set_result((True, work()))
            except InputError as error:
                done.set_result((False, Revision(str(error))))
            self._node.graph.executor.wake()

        self._node.graph.start_thread(attempt)
        success, revision = await done
        self._node.get_logger().info(" ".join((revision.message, *revision.findings)))
        return success, revision
