"""Join the cycles of a movement that repeats, so that the evidence for it grows as it goes on."""

import math
from dataclasses import dataclass

FIRST_COST = 3.0  # of a cycle's evidence, this much is the prior against the gesture, which a run pays only once
CARRIED = 0.35  # of the evidence so far, after a whole new cycle. The same hands make each, so they are not independent
LONGEST_BREAK = 0.3  # s between one cycle's end and the next one's start


@dataclass
class Run:
    end: float = -math.inf  # s
    evidence: float = 0.0  # with the first cost given back
    carried: float = 0.0  # into its last cycle

    def extend(self, start: float, end: float, evidence: float) -> float:
        """By a cycle, which may overlap the last one. Returns the evidence that the earlier cycles add to it."""
        evidence += FIRST_COST
        if start > self.end + LONGEST_BREAK or self.evidence <= 0:
            self.end, self.evidence, self.carried = end, evidence, 0.0
            return 0.0
        new = min(max(end - self.end, 0) / (end - start), 1)
        self.carried += new * (CARRIED * self.evidence - self.carried)
        # Chains of other phases end in between, and fit less well. That says nothing against the run.
        if self.carried + evidence > self.evidence or new > 0.5:
            self.end, self.evidence = max(end, self.end), self.carried + evidence
        return self.carried
