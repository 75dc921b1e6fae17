"""What the history keeps of one event or rejection, beside its tracks."""

from dataclasses import dataclass
from datetime import datetime, timezone

from bimanual_ros.features.packed import PackedTracks
from bimanual_ros.recognition.examples import CORRECTION_PREFIX

Interval = tuple[float, float]  # s, on the clock of the entry's tracks


@dataclass(frozen=True)
class Weights:
    """How the network weighed the movement as the entry's gesture, at the time, in log ratios."""

    channels: list[float]  # left, right, pair
    parts: list[list[float | None]]  # channels x PARTS; None for a part that the gesture lacks, or that was not weighed
    motion: float  # against the same hand shapes without their motion, or a movement that was filed to be ignored
    completion: float  # not a ratio: from 0 to 1, how far through the gesture a promising hypothesis came


@dataclass(frozen=True)
class Entry:
    id: int  # counts up within a namespace
    time: float  # s since 1970 at the decision, by the computer's clock
    stamp: int  # ns; the capture time of the frame at which it was decided
    replayed: bool
    label: str  # that was announced, or the nearest
    confidence: float
    event_id: str  # empty for a rejection
    reason: str  # empty for an event
    missing: str
    person: int
    span: Interval  # of the gesture, or of the rejected movement
    movement: Interval  # the span with the way from and to rest, as far as no other gesture claims it
    weights: Weights | None
    beliefs: list[tuple[float, float]]  # times, and the belief in the label from each on
    rival: str  # the other gesture with the most belief, if any had some
    rival_belief: float
    model: str  # the file's path
    model_id: str
    builtin: list[str]  # the setting
    detector: str
    hand_kind: str

    @property
    def kind(self) -> str:
        return "rejection" if self.reason else "event"

    @property
    def shelf(self) -> str:
        """Entries push out only those on the same one."""
        return f"replayed-{self.kind}" if self.replayed else self.kind

    @property
    def when(self) -> str:
        return f"{datetime.fromtimestamp(self.time):%Y-%m-%d %H:%M:%S}"

    @property
    def decision(self) -> str:
        if not self.reason:
            return f"{self.label} ({self.confidence:.0%})"
        missing = f", without its {self.missing}" if self.missing else ""
        return f"ignored: {self.reason} (nearest: {self.label}{missing})"

    @property
    def example_name(self) -> str:
        """Of the example that a correction makes of it. The time tells it from another namespace's entry."""
        return f"{example_prefix(self.id)}{datetime.fromtimestamp(self.time, timezone.utc):%Y-%m-%d %H.%M.%S} UTC"


def cut(tracks: PackedTracks, interval: Interval) -> PackedTracks:
    times = tracks.rows["time"]
    return tracks[int(times.searchsorted(interval[0])) : int(times.searchsorted(interval[1], "right"))]


def example_prefix(number: int | str) -> str:
    return f"{CORRECTION_PREFIX}{number} at "


def as_text(line: str) -> str:
    """A label comes from a folder's name or a shared model, and a terminal would obey the escape codes in it."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)
