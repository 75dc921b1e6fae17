"""A gesture that has been announced and may still be going on."""

from dataclasses import dataclass

# s after its end, within which the same gesture must start again to be the same event.
STROKE_GAP = 0.1  # none can be back at its start so soon, unless it ends there, as a double tap does
LASTING_GAP = 0.8  # for a periodic gesture or a pose, which may falter


@dataclass
class Ongoing:
    gesture: int
    lasting: bool  # it is periodic or held, and goes on for as long as the person likes
    start: float  # s
    end: float  # s; of the last hypothesis
    repetitions: int = 1
    stalled: float = 0.0  # s; the longest that a frame has been overdue, in which a cycle may have passed unseen
    _cycles: float = 0.0  # of all its hypotheses, and the time that they span: together, the mean period
    _seconds: float = 0.0

    @property
    def until(self) -> float:
        """A hypothesis of the same gesture that starts before this goes on with it."""
        return self.end + (LASTING_GAP + self.stalled if self.lasting else STROKE_GAP)

    def go_on(self, start: float, end: float, cycles: float) -> None:
        # A stroke that only drags on must not swallow the next one.
        if self.lasting or start > (self.start + self.end) / 2:
            self.end = max(self.end, end)
        if cycles and end > start:
            self._cycles, self._seconds = self._cycles + cycles, self._seconds + end - start
            self.repetitions = max(self.repetitions, round((self.end - self.start) * self._cycles / self._seconds))
