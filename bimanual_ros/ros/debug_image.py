"""The overlay on `debug_image`. It listens, keeps frames and draws only while someone subscribes."""

from collections import deque
from collections.abc import Callable

from sensor_msgs.msg import Image

from bimanual_ros.overlay import Overlay
from bimanual_ros.records.frames import Frame
from bimanual_ros.records.outcomes import Belief, Gesture, Outcome, Rejection
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.conversion import to_image
from bimanual_ros.ros.links import BELIEF, GESTURE, HANDS, OVERRIDABLE, REJECTED, SEGMENTS, WAITING_FRAMES
from bimanual_ros.ros.stage import GraphNode


class DebugImage:
    """Draws when a frame's hands arrive, with the latest segment and belief, so it needs no recognition to be up."""

    def __init__(self, node: GraphNode) -> None:
        self._node = node
        self._publisher = node.create_publisher(Image, "debug_image", 2, qos_overriding_options=OVERRIDABLE)
        self._overlay = Overlay()
        self._frames: deque[Frame] = deque(maxlen=2 * WAITING_FRAMES)
        self._segment: SegmentEvent | None = None
        self._belief: Belief | None = None
        self._stops: list[Callable[[], object]] = []

    def watch(self) -> None:
        wanted = self._publisher.get_subscription_count() > 0
        if wanted and not self._stops:
            self._segment = self._belief = None
            self._stops = [
                self._node.listen(HANDS, self._draw),
                self._node.listen(SEGMENTS, lambda segment: setattr(self, "_segment", segment)),
                self._node.listen(BELIEF, lambda belief: setattr(self, "_belief", belief)),
                self._node.listen(GESTURE, lambda gesture: self._note(gesture, None)),
                self._node.listen(REJECTED, lambda rejection: self._note(None, rejection)),
            ]
        while self._stops and not wanted:
            self._stops.pop()()
            self._frames.clear()

    def keep(self, frame: Frame) -> None:
        if self._stops:
            self._frames.append(frame)

    def _note(self, gesture: Gesture | None, rejection: Rejection | None) -> None:
        if self._belief:
            self._overlay.note(Outcome(self._belief, gesture, rejection))

    def _draw(self, tracks: HandTracks) -> None:
        for frame in self._frames.copy():
            if frame.moment == tracks.moment:
                outcome = Outcome(self._belief, None, None) if self._belief else None
                picture = self._overlay.draw(frame.image, tracks, self._segment, outcome)
                self._publisher.publish(to_image(picture, frame.moment))
