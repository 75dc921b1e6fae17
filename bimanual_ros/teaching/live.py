"""Record examples from a running stream of tracks: count down, record, judge, and again."""

import math
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bimanual_ros.errors import InputError
from bimanual_ros.recognition.examples import Example
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import HandTracks
from bimanual_ros.sources.clock import SECOND
from bimanual_ros.teaching.review import example_problem

Phase = Literal["countdown", "recording", "kept", "refused", "undone", "training"]

MOST_EXAMPLES = 50
LONGEST_PHASE = 30.0  # s
SHORTEST_TAKE = 0.5  # s
LONGEST_LABEL = 200  # characters
MOST_REFUSALS = 5  # in a row; by then the person has left, or the camera cannot see them
CAMERA_PATIENCE = 5.0  # s without a frame before a lesson is given up


@dataclass(frozen=True, slots=True)
class Progress:
    phase: Phase
    kept: int
    seconds_left: int
    message: str


class Lesson:
    """Some examples of one label. Time comes from the tracks, so a lesson also runs on simulated time."""

    def __init__(self, label: str, examples: int = 3, countdown: float = 3.0, duration: float = 3.0) -> None:
        self.label = unicodedata.normalize("NFC", label.strip())
        if not 0 < len(self.label) <= LONGEST_LABEL or not self.label.isprintable():
            raise InputError(f"the label {label[:LONGEST_LABEL]!r} is not 1 to {LONGEST_LABEL} printable characters")
        for name, value, low, high in (
            ("examples", examples, 1, MOST_EXAMPLES),
            ("countdown", countdown, 0, LONGEST_PHASE),
            ("duration", duration, SHORTEST_TAKE, LONGEST_PHASE),
        ):
            if not low <= value <= high:
                raise InputError(f"{name}: {value:g} is outside {low:g} to {high:g}")
        self.examples: list[Example] = []
        self.over = False
        self.trouble = ""  # why it is over with fewer examples than were wanted
        self._wanted, self._countdown, self._duration = examples, countdown, duration
        self._began: Moment | None = None  # of this take's countdown
        self._take: list[HandTracks] = []
        self._said: Progress | None = None
        self._refusals = 0
        self._latest: Moment | None = None
        self._restarts = 0  # of this take's countdown

    def step(self, tracks: HandTracks) -> Progress | None:
        """What there is to tell the person, if it is new."""
        progress = self._advance(tracks)
        self._said, said = progress, self._said
        return None if progress == said else progress

    def undo(self) -> Progress | None:
        """Drops the last example, and the take under way. None if there is no example to drop."""
        if not self.examples or self.over:
            return None
        self.examples.pop()
        return self._verdict("undone", f"Example {len(self.examples) + 1} undone.")

    def give_up(self, trouble: str) -> None:
        """The examples recorded so far are still worth teaching."""
        self.over, self.trouble = True, trouble if len(self.examples) < self._wanted else ""

    def _advance(self, tracks: HandTracks) -> Progress:
        moment, count = tracks.moment, len(self.examples)
        latest, self._latest = self._latest, moment
        if self._began and latest and not moment.follows(latest):
            cause = _interruption(latest, moment)
            if self._take:
                return self._refuse(cause)
            self._began, self._restarts = None, self._restarts + 1
            if self._restarts == MOST_REFUSALS and count < self._wanted:
                self.give_up(f"the countdown was broken off {MOST_REFUSALS} times: {cause}")
                return self._verdict("refused", f"Given up: {cause}.")
        if not self._began:
            self._began = moment
        until_start = self._began.time + self._countdown - moment.time
        which = f"{self.label}, example {count + 1} of {self._wanted}"
        # After the last example, the countdown is the time in which to undo it.
        if until_start > 0 and self._restarts < MOST_REFUSALS:
            seconds = math.ceil(until_start)
            coming = "Training" if count == self._wanted else which
            return Progress("countdown", count, seconds, f"{coming} in {seconds}")
        if count == self._wanted:
            self.over = True
            return Progress("training", count, 0, "Training.")
        self._take.append(tracks)
        if (until_end := until_start + self._duration) > 0:
            seconds = math.ceil(until_end)
            cue = f"NOW: {which}" if seconds == math.ceil(self._duration) else f"  recording, {seconds} s left"
            return Progress("recording", count, seconds, cue)
        example = Example(self.label, f"live {datetime.now():%Y-%m-%d %H.%M.%S.%f}"[:-3], tuple(self._take))
        if problem := example_problem(example):
            return self._refuse(problem)
        self.examples.append(example)
        self._refusals = 0
        return self._verdict("kept", f"Example {count + 1} kept.")

    def _refuse(self, problem: str) -> Progress:
        self._refusals += 1
        if self._refusals == MOST_REFUSALS:
            self.give_up(f"{MOST_REFUSALS} takes in a row were refused: {problem}")
        return self._verdict("refused", f"Not kept: {problem}.")

    def _verdict(self, phase: Phase, message: str) -> Progress:
        self._began, self._take, self._said, self._restarts = None, [], None, 0
        return Progress(phase, len(self.examples), 0, message)


def _interruption(before: Moment, after: Moment) -> str:
    gap = (after.stamp - before.stamp) / SECOND
    how = f"frames came {gap:.1f} s apart" if gap > 0 else "its time began again"
    return f"the camera was interrupted ({how})"
