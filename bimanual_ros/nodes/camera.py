"""The camera stage: frames from a device, a driver's topic, a video or a bag; or a bag's recorded tracks."""

from dataclasses import replace

from builtin_interfaces.msg import Duration as DurationMessage
from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock

from bimanual_ros.errors import InputError
from bimanual_ros.records.frames import Frame
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.ros.conversion import to_time
from bimanual_ros.ros.debug_image import DebugImage
from bimanual_ros.ros.depth_topic import DepthTopic
from bimanual_ros.ros.graph import Graph
from bimanual_ros.ros.health import STALE_AFTER
from bimanual_ros.ros.image_topic import ImageTopic
from bimanual_ros.ros.links import FRAMES, HANDS, LATCHED, REPLAYED
from bimanual_ros.ros.marker_topic import MarkerTopic
from bimanual_ros.ros.playback import SendWindow, paced
from bimanual_ros.ros.stage import StageNode
from bimanual_ros.sources.calibration import calibrated, read_calibration
from bimanual_ros.sources.camera import Camera
from bimanual_ros.sources.opening import open_source
from bimanual_ros.sources.source import Source
from bimanual_ros.sources.stamp_offset import STAMP_OFFSET_TOPIC, StampOffset

FRAME_PATIENCE = 0.1  # s; after it, look whether to stop and whether a driver has appeared
COMPLAIN_AFTER = 3.0  # s without a frame; a driver's start and its discovery take less
_OFFSET_LOG_PERIOD = 60.0  # s; the offset of a drifting clock keeps changing


class CameraNode(StageNode):
    def __init__(self, graph: Graph) -> None:
        super().__init__("camera", graph)
        self._settings = self.config.graph
        self._debug_image, self._markers = DebugImage(self), MarkerTopic(self)
        self._time = self.create_publisher(Clock, "/clock", 1) if self._settings.clock else None
        self._offsets = self.create_publisher(DurationMessage, STAMP_OFFSET_TOPIC, LATCHED)
        self._offsets.publish(DurationMessage())  # listeners may hold an earlier run's
        self._offset = StampOffset()
        self._window = SendWindow(graph.stopping)
        self._source_drops = 0
        self._complaint = ""
        self._calibration = read_calibration(self._settings.calibration) if self._settings.calibration else None
        self._source = self._open()
        depth_topic, is_live = self.config.camera.depth_topic, isinstance(self._source, Camera | ImageTopic)
        self._depth = DepthTopic(self, depth_topic) if depth_topic and is_live else None
        gives_tracks = isinstance(self._source, Source) and self._source.recorded_view
        self._frames = self.outlet(HANDS if gives_tracks else FRAMES)

    def _open(self) -> ImageTopic | Source:
        if self._settings.image_topic and not self.replay:
            return ImageTopic(self, self._settings.image_topic, self._watch_offset)
        source = self.graph.resources.enter_context(
            open_source(self._settings.source, self.config.camera, patient=True)
        )
        if self.replay and source.live:
            raise InputError(f"{source.name}: is a camera; a replay needs a bag or a video")
        source.check_detector(self.config.given.get("detector"))
        return source

    def _watch_offset(self, stamp: int, arrival: int) -> None:
        if self._offset.observe(stamp, arrival):
            self._offsets.publish(Duration(nanoseconds=self._offset.nanoseconds).to_msg())
            self.get_logger().warning(f"{self._source.name}: {self._offset}", throttle_duration_sec=_OFFSET_LOG_PERIOD)

    def connect(self) -> None:
        super().connect()
        if self.replay:
            self.listen(REPLAYED, lambda replayed: self._window.arrived(replayed.moment))

    def start(self) -> None:
        self.graph.start_thread(self._play)

    def _play(self) -> None:
        stopping = self.graph.stopping
        if isinstance(self._source, Camera | ImageTopic):
            while not stopping.is_set():
                if frame := self._source.next_frame(FRAME_PATIENCE):
                    frame = self._depth.attach(frame) if self._depth else frame
                    # The world went on before a live stream's first frame. As if frame 0 had been missed,
                    # the later stages then announce no movement that is under way.
                    self.receive(replace(frame, moment=replace(frame.moment, sequence=frame.moment.sequence + 1)))
            return
        for frame in paced(self._source, self._settings.rate, stopping, lossless=self.replay):
            if self.replay:
                self._window.sending(frame.moment)
            else:
                self._watch_offset(frame.moment.stamp, self.get_clock().now().nanoseconds)
            self.receive(frame)
            self._window.wait_for_room(drain=frame.moment.last)
        stopping.set()

    def step(self, frame: Frame | HandTracks) -> None:
        if not frame.moment.frame_id:
            frame = replace(frame, moment=replace(frame.moment, frame_id=self._settings.camera_frame))
        if self._time:
            self._time.publish(Clock(clock=to_time(frame.moment.stamp)))
        if isinstance(frame, Frame):
            self._debug_image.keep(frame)
        self._frames.send(calibrated(frame, self._calibration))

    def problem(self) -> str:
        if isinstance(self._source, Camera | ImageTopic):
            return self._source.problem
        stuck = self._window.waiting and self.health.silence > STALE_AFTER
        return "the replay is waiting for the other stages" if stuck else ""

    def warning(self) -> str:
        return self._depth.warning if self._depth else ""

    def activity(self) -> str:
        return f"reading {self._source.name}" + (f"; {self._offset}" if self._offset.nanoseconds else "")

    def watch(self) -> None:
        dropped = self._source.dropped
        self.health.dropped += dropped - self._source_drops
        self._source_drops = dropped
        complaint = self.problem() if self.health.silence > COMPLAIN_AFTER else ""
        if complaint and complaint != self._complaint:
            self.get_logger().warning(complaint)
        self._complaint = complaint
        self._debug_image.watch()
        self._markers.watch()
        if self._depth:
            self._depth.watch()
        super().watch()
