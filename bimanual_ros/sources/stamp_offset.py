"""How far a driver's stamps are from our clock."""

from bimanual_ros.sources.clock import SECOND

STAMP_OFFSET_TOPIC = "stamp_offset"  # beside `gesture`
PERIOD = SECOND // 2  # ns; a few frames of even a slow camera, and two periods are shorter than a gesture
STEADY = SECOND // 10  # ns; two periods agree if their quickest frames differ by no more
ORDINARY_DELAY = SECOND // 4  # ns; exposure and transport can take this long, and that is real age


class StampOffset:
    """Tells stamps that are steadily wrong from frames that were held up.

    The quickest frame of a period shows the offset with the least delay on top. A stall or a backlog
    changes that from one period to the next, and a wrong clock does not.
    """

    def __init__(self) -> None:
        self.nanoseconds = 0  # to add to a stamp, to get the time on our clock
        self._period_start: int | None = None
        self._least_lag = 0
        self._previous_least_lag: int | None = None

    def observe(self, stamp: int, arrival: int) -> bool:
        """Both times are in ns. True if the offset has changed."""
        lag = arrival - stamp
        if self._period_start is None:
            self._period_start, self._least_lag = arrival, lag
        if abs(arrival - self._period_start) < PERIOD:
            self._least_lag = min(self._least_lag, lag)
            return False
        least, previous = self._least_lag, self._previous_least_lag
        self._period_start, self._least_lag, self._previous_least_lag = arrival, lag, least
        if previous is None or abs(least - previous) > STEADY or abs(least - self.nanoseconds) <= STEADY:
            return False
        before, self.nanoseconds = self.nanoseconds, least if abs(least) > ORDINARY_DELAY else 0
        return self.nanoseconds != before

    def __str__(self) -> str:
        if not self.nanoseconds:
            return "its stamps agree with this clock"
        return f"its stamps are {abs(self.nanoseconds) / SECOND:.2f} s {'early' if self.nanoseconds > 0 else 'late'}"
