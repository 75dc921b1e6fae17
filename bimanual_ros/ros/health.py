"""A stage's frame rate, drops, delay and stale input, as REP 107 diagnostics."""

import time

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from bimanual_ros.records.frames import Moment
from bimanual_ros.ros.diagnostics import REPORT_PERIOD
from bimanual_ros.sources.clock import SECOND

STALE_AFTER = 0.5  # s without input


class Health:
    """Measures on the steady clock, so that a paused simulation shows as stale input."""

    def __init__(self) -> None:
        self.latest: Moment | None = None
        self.dropped = 0
        self._frames = 0
        self._longest_delay = 0  # ns, since the last report
        self._arrived = self._reported = time.monotonic()
        self._reported_frames = self._reported_drops = 0

    @property
    def silence(self) -> float:
        return time.monotonic() - self._arrived

    @property
    def due(self) -> bool:
        return time.monotonic() - self._reported >= REPORT_PERIOD

    def admit(self, moment: Moment) -> bool:
        """Counts a frame and those missing before it. False if this frame has been seen already."""
        if self.latest and self.latest.stream == moment.stream:
            if moment.sequence <= self.latest.sequence:
                return False
            self.dropped += moment.sequence - self.latest.sequence - 1
        self.latest, self._arrived = moment, time.monotonic()
        self._frames += 1
        return True

    def finished(self, delay: int) -> None:
        self._longest_delay = max(self._longest_delay, delay)

    def report(self, problem: str, activity: str, warning: str = "") -> DiagnosticStatus:
        """Closes the period. A `problem` is a known cause of missing input; `activity` is said when all is well."""
        now, frames, dropped = time.monotonic(), self._frames, self.dropped
        if problem:
            level, message = DiagnosticStatus.ERROR, problem
        elif warning:
            level, message = DiagnosticStatus.WARN, warning
        elif self.silence > STALE_AFTER or not frames:
            level, message = DiagnosticStatus.STALE, "no input"
        elif dropped > self._reported_drops:
            level, message = DiagnosticStatus.WARN, "dropping frames"
        else:
            level, message = DiagnosticStatus.OK, activity
        values = {
            "frame rate (Hz)": f"{(frames - self._reported_frames) / (now - self._reported):.1f}",
            "frames": str(frames),
            "dropped": str(dropped),
            "delay (s)": f"{self._longest_delay / SECOND:.4f}",
            "since input (s)": f"{self.silence:.2f}",
        }
        self._reported, self._reported_frames, self._reported_drops, self._longest_delay = now, frames, dropped, 0
        pairs = [KeyValue(key=key, value=value) for key, value in values.items()]
        return DiagnosticStatus(level=level, message=message, values=pairs)
