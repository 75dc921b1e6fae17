"""Pace a video or bag: by the clock as a camera would, and in a replay by the slowest stage too."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from bimanual_ros.records.frames import Moment
from bimanual_ros.ros.links import WAITING_FRAMES
from bimanual_ros.sources.clock import SourceTime
from bimanual_ros.sources.source import Item, Source

_LOOK_PERIOD = 0.1  # s between looks at whether the process is stopping


def paced(source: Source[Item], rate: float, stopping: threading.Event, *, lossless: bool) -> Iterator[Item]:
    """Each frame at its time. Those that a slow graph is too late for are dropped, unless `lossless`."""
    source_time, start = SourceTime(), time.monotonic()
    for index, frame in enumerate(source):
        elapsed = source_time.origin(frame.moment) + frame.moment.time
        early = start + elapsed / rate - time.monotonic() if rate else 0.0
        if stopping.wait(max(early, 0)):
            return
        if lossless or frame.moment.last or -early * rate * source.frame_rate < WAITING_FRAMES:
            yield frame
        if lossless and index == 0:  # that frame waited for the graph to be connected
            start = time.monotonic()


class SendWindow:
    """The frames of a replay that have been sent and have not come out of the graph's far end."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._under_way: deque[tuple[int, int]] = deque()
        self._changed = threading.Condition()
        self._connected = False

    @property
    def waiting(self) -> bool:
        return bool(self._under_way)

    def sending(self, moment: Moment) -> None:
        with self._changed:
            self._under_way.append((moment.stream, moment.sequence))

    def arrived(self, moment: Any) -> None:
        with self._changed:
            while (moment.stream, moment.sequence) in self._under_way:
                self._under_way.popleft()
                self._connected = True
            self._changed.notify()

    def wait_for_room(self, *, drain: bool) -> None:
        """Until the first frame has come through, which proves every link, no other is sent."""
        with self._changed:
            while not self._stopping.is_set():
                if len(self._under_way) < (WAITING_FRAMES if self._connected and not drain else 1):
                    return
                self._changed.wait(_LOOK_PERIOD)
