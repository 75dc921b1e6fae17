"""From raw capture stamps to unbroken streams whose time only moves forward."""

import logging
import secrets
from typing import Any

from bimanual_ros.records.frames import LONGEST_GAP, Moment, is_unbroken

SECOND = 1_000_000_000  # ns
LONGEST_SLIP = SECOND // 2  # ns; a stamp up to this much earlier is a late frame, not a jump

log = logging.getLogger(__name__)


def to_stamp(time: Any) -> int:
    """A message's time in ns."""
    return int(time.sec * SECOND + time.nanosec)


def new_stream() -> int:
    """Random, so that a restarted process never repeats a stream, nor the event ids made from it."""
    return secrets.randbits(63)


class StreamClock:
    """Gives each frame its Moment. A jump in time, either way, starts a new stream."""

    def __init__(self) -> None:
        self.dropped = 0  # frames with a repeated or slightly earlier stamp
        self._latest: Moment | None = None
        self._first_stamp = 0
        self._raw_stamp = 0
        self._raw_stamp_arrival = 0  # when that stamp was first seen
        self._warned = False

    def moment(self, stamp: int, arrival: int, frame_id: str = "") -> Moment | None:
        """Both times are in ns. None means that the frame is to be dropped."""
        stamp = self._usable(stamp, arrival)
        latest = self._latest
        if latest and -LONGEST_SLIP <= stamp - latest.stamp <= 0:
            self.dropped += 1
            return None
        if latest and is_unbroken((stamp - latest.stamp) / SECOND):
            stream, sequence = latest.stream, latest.sequence + 1
        else:
            stream, sequence, self._first_stamp = new_stream(), 0, stamp
        self._latest = Moment(stream, sequence, (stamp - self._first_stamp) / SECOND, stamp, frame_id)
        return self._latest

    def restart(self) -> None:
        """The next frame starts a new stream, whatever its stamp."""
        self._latest = None

    def _usable(self, stamp: int, arrival: int) -> int:
        if stamp != self._raw_stamp:
            self._raw_stamp, self._raw_stamp_arrival = stamp, arrival
        if stamp and arrival - self._raw_stamp_arrival <= LONGEST_GAP * SECOND:
            return stamp
        if not self._warned:
            self._warned = True
            log.warning("the images' stamps %s; using their arrival time", "do not advance" if stamp else "are zero")
        return arrival


class SourceTime:
    """Lays a source's streams end to end, so that times count from its first frame, across jumps."""

    def __init__(self) -> None:
        self._latest: Moment | None = None
        self._origin = 0.0

    def origin(self, moment: Moment) -> float:
        """Seconds from the source's first frame to the start of this moment's stream. Call it in frame order."""
        latest, self._latest = self._latest, moment
        if latest and latest.stream != moment.stream:
            mean_period = latest.time / max(latest.sequence, 1)
            gap = (moment.stamp - latest.stamp) / SECOND
            self._origin += latest.time + (gap if gap > 0 else mean_period) - moment.time
        return self._origin
