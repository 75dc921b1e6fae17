"""A gesture that has been announced and may still be going on."""

from dataclasses import dataclass

REPEAT_GAP = 0.6  # s; the same gesture again within this is a repetition, and no new event
CYCLE_GAP = 0.8  # s; the same for a periodic one, which may falter
OVERLAP = 0.15  # of a cycle, that two repetitions may share


@dataclass
class Ongoing:
    gesture: int
    periodic: bool
    repetitions: int
    counted: float  # s; the end of the last repetition
    end: float  # s; of the last account, which may have lingered
    earlier: int  # repetitions before the present run of cycles
    stalled: float = 0.0  # s; the longest that a frame has been overdue, in which a cycle may have passed unseen

    @property
    def until(self) -> float:
        """An account of the same gesture that starts before this goes on with it."""
        return self.end + (CYCLE_GAP + self.stalled if self.periodic else REPEAT_GAP)

    def go_on(self, start: float, end: float, cycles: int) -> None:
        if start > self.counted - OVERLAP * (end - start) / cycles:
            self.earlier = self.repetitions
        if self.earlier + cycles > self.repetitions:
            self.repetitions, self.counted = self.earlier + cycles, end
        self.end = max(self.end, end)
