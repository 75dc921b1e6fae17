"""Live cameras: an index, a device path or a GStreamer pipeline."""

import logging
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.geometry import Array
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.clock import SECOND, StreamClock
from bimanual_ros.sources.settings import CameraSettings
from bimanual_ros.sources.source import Source

RETRY_PERIOD = 0.5  # s between attempts to open a camera that is gone
OPENING_TIME = 10.0  # s
STALL = 0.5  # s without a frame before the hands count as gone
SILENCE = 1.0  # s without a frame before that is a problem
_OLDEST_BUFFER = SECOND // 2  # ns; a driver's stamp older than this is on some other clock
_DEVICE = re.compile(r"/dev/(?!shm/).+")  # udev rules give cameras names of their own
_PIPELINE_END = " ! videoconvert ! video/x-raw,format=BGR ! appsink drop=true max-buffers=1"

log = logging.getLogger(__name__)


def is_camera(name: str) -> bool:
    return name.isdecimal() or bool(_DEVICE.fullmatch(name)) or (" ! " in name and not os.path.lexists(name))


class Camera(Source[Frame]):
    """Reads on a thread of its own and keeps only the newest frame. A camera that goes away is opened again.

    One that cannot be opened at the start is an InputError, unless `patient`.
    """

    def __init__(self, name: str, settings: CameraSettings, *, patient: bool = False) -> None:
        super().__init__(name)
        self.live = True
        self.frame_rate = settings.camera_rate or self.frame_rate
        self._settings = settings
        self._clock = StreamClock()
        self._arrived = threading.Condition()
        self._newest: tuple[Array, int] | None = None
        self._last_arrival = time.monotonic()
        self._failure = ""
        self._closed = threading.Event()
        self._answered = threading.Event()  # the first attempt to open it has ended
        self._has_opened = False
        # Opened on the thread too: OpenCV can wait for ever on a mistyped pipeline, deaf to Ctrl-C.
        self._reader = threading.Thread(target=self._keep_reading, name="camera", daemon=True)
        self._reader.start()
        if not patient and not (self._answered.wait(OPENING_TIME) and self._has_opened):
            self.close()
            raise InputError(self.problem)

    @property
    def problem(self) -> str:
        """Why no frames are coming; empty while they are."""
        if not self._failure and time.monotonic() - self._last_arrival > SILENCE:
            cause = "is open but sends no frames" if self._has_opened else "does not open; is it mistyped?"
            return f"camera {self.name}: {cause}"
        return self._failure

    def next_frame(self, timeout: float) -> Frame | None:
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest is not None, timeout)
            if self._newest is None:
                return None
            (image, stamp), self._newest = self._newest, None
            moment = self._clock.moment(stamp, stamp)
        return Frame(moment, image) if moment else None

    def __iter__(self) -> Iterator[Frame]:
        """When frames stop, one black frame follows in a stream of its own, so that no hand or button stays held."""
        reported, latest = "", None
        while not self._closed.is_set():
            if frame := self.next_frame(STALL):
                reported, latest = "", frame
                yield frame
            elif latest:
                with self._arrived:
                    self._clock.restart()
                moment, blank, latest = StreamClock().moment(time.time_ns(), 0), np.zeros_like(latest.image), None
                if moment:
                    yield Frame(moment, blank)
            elif (problem := self.problem) not in ("", reported):
                log.warning("%s; waiting for it", reported := problem)

    def close(self) -> None:
        self._closed.set()
        self._reader.join(SILENCE)  # a silent device can hold a read for ten seconds

    def _keep_reading(self) -> None:
        while True:
            try:
                self._read_from(self._open())
            except InputError as error:
                with self._arrived:
                    self._failure, self._newest = str(error), None
                    self._clock.restart()
            self._answered.set()
            if self._closed.wait(RETRY_PERIOD):
                return

    def _read_from(self, capture: cv2.VideoCapture) -> None:
        try:
            while not self._closed.is_set():
                image = capture.read()[1]
                if image is None:
                    raise InputError(f"camera {self.name}: gives no frames; is it unplugged, or busy?")
                if image.ndim == 2:
                    image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
                stamp = _capture_stamp(capture)
                with self._arrived:
                    self.dropped += self._newest is not None
                    self._newest, self._failure, self._last_arrival = (image, stamp), "", time.monotonic()
                    self._arrived.notify()
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        capture = _open_pipeline(self.name) if " ! " in self.name else _open_device(self.name, self._settings)
        self._has_opened = True
        self._answered.set()
        return capture


def _capture_stamp(capture: cv2.VideoCapture) -> int:
    """Wall-clock ns. Video4Linux stamps each buffer on the monotonic clock; otherwise it is the arrival time."""
    age = time.monotonic_ns() - round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
    return time.time_ns() - (age if 0 <= age < _OLDEST_BUFFER else 0)


def _open_pipeline(pipeline: str) -> cv2.VideoCapture:
    if not cv2.videoio_registry.hasBackend(cv2.CAP_GSTREAMER):
        raise InputError(f"camera {pipeline}: this OpenCV was built without GStreamer; use apt's python3-opencv")
    capture = cv2.VideoCapture(pipeline if "appsink" in pipeline else pipeline + _PIPELINE_END, cv2.CAP_GSTREAMER)
    if not capture.isOpened():
        raise InputError(f"camera {pipeline}: the pipeline does not start; try it with gst-launch-1.0")
    return capture


def _open_device(name: str, settings: CameraSettings) -> cv2.VideoCapture:
    device = Path(f"/dev/video{name}" if name.isdecimal() else name)
    # Left to choose, apt's OpenCV takes GStreamer, which ignores the pixel format and gives no capture time.
    backend = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
    capture = cv2.VideoCapture(int(name), backend) if name.isdecimal() else cv2.VideoCapture(name, backend)
    if not capture.isOpened():
        if not device.exists():
            raise InputError(f"camera {name}: there is no {device}; is it plugged in?")
        if not os.access(device, os.R_OK | os.W_OK):
            raise InputError(f"camera {name}: no permission to use {device}; join the group 'video'")
        raise InputError(f"camera {name}: {device} is busy, or is not a camera")
    wanted = {  # the format comes first: it decides which sizes and rates exist
        cv2.CAP_PROP_FOURCC: settings.pixel_format and cv2.VideoWriter.fourcc(*settings.pixel_format.upper()),
        cv2.CAP_PROP_FRAME_WIDTH: settings.camera_width,
        cv2.CAP_PROP_FRAME_HEIGHT: settings.camera_height,
        cv2.CAP_PROP_FPS: settings.camera_rate,
    }
    asked = {prop: float(value) for prop, value in wanted.items() if value}
    for prop, value in asked.items():
        capture.set(prop, value)
    if any(abs(capture.get(prop) - value) > 0.5 for prop, value in asked.items()):
        code, width, height, rate = (capture.get(prop) for prop in wanted)
        given = (int(code) & 0xFFFFFFFF).to_bytes(4, "little").decode("ascii", "replace")
        log.warning("camera %s: gives %dx%d %s at %g Hz, not what was asked", name, width, height, given, rate)
    return capture
