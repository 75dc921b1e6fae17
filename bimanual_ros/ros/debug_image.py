"""The overlay on `debug_image`. It listens, keeps frames and draws only while someone subscribes."""

from collections import deque

from sensor_msgs.msg import Image

from bimanual_ros.overlay.annotation import Overlay
from bimanual_ros.records.frames import Frame
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.conversion import to_image
from bimanual_ros.ros.links import BELIEF, GESTURE, HANDS, REJECTED, SEGMENTS, WAITING_FRAMES
from bimanual_ros.ros.on_demand import Listeners, OnDemand
from bimanual_ros.ros.stage import GraphNode


class DebugImage:
    """Draws when a frame's hands arrive, with the latest segment and belief, so it needs no recognition to be up."""

    def __init__(self, node: GraphNode) -> None:
        self._topic = OnDemand(node, Image, "debug_image", 2, self._begin)
        self._frames: deque[Frame] = deque(maxlen=2 * WAITING_FRAMES)

    def watch(self) -> None:
        self._topic.watch()
        if not self._topic.is_wanted:
            self._frames.clear()

    def keep(self, frame: Frame) -> None:
        if self._topic.is_wanted:
            self._frames.append(frame)

    def _begin(self) -> Listeners:
        self._overlay = Overlay()
        return {HANDS: self._draw, **dict.fromkeys((SEGMENTS, BELIEF, GESTURE, REJECTED), self._overlay.note)}

    def _draw(self, tracks: HandTracks) -> None:
        for frame in self._frames.copy():
            if frame.moment == tracks.moment:
                self._topic.publisher.publish(to_image(self._overlay.draw(frame.image, tracks), frame.moment))
