"""The figures of an evaluation, as data and as text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bimanual_ros.evaluation.scoring import Pair, Trial
from bimanual_ros.tables import table

CONFIDENCE_EDGES = (0.0, 0.6, 0.8, 0.9, 0.99, 1.0)
LISTED_MISTAKES = 20  # in the text; the JSON and the page have them all

Rows = list[Sequence[str]]


@dataclass(frozen=True)
class Figures:
    """A ratio or a delay is None where nothing was there to measure it on."""

    shown: int
    announced: int
    right: int
    precision: float | None
    recall: float | None
    false_per_minute: float | None  # every event that is not right: wrong, repeated or false
    median_delay: float | None  # s

    def cells(self) -> list[str]:
        ratios = (_formatted(self.precision, "{:.1%}"), _formatted(self.recall, "{:.1%}"))
        rates = (_formatted(self.false_per_minute, "{:.2f}"), _formatted(self.median_delay, "{:.2f} s"))
        return [str(self.shown), str(self.announced), str(self.right), *ratios, *rates]


@dataclass(frozen=True)
class Report:
    title: str
    trials: Sequence[Trial]
    ends_are_labelled: bool = True  # False where a truth is a whole clip; delay then counts from the event's own end
    untested: Sequence[str] = ()  # labels that no trial could test

    @cached_property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(label for trial in self.trials for label in trial.taught))

    @cached_property
    def pairs(self) -> list[Pair]:
        return [pair for trial in self.trials for pair in trial.pairs]

    @cached_property
    def minutes(self) -> float:
        return sum(trial.duration for trial in self.trials) / 60

    @cached_property
    def _shown(self) -> Counter[str]:
        return Counter(truth.label for trial in self.trials for truth in trial.truths if truth.label in trial.taught)

    def figures(self, label: str | None = None) -> Figures:
        """Of one label, or of all."""
        shown = self._shown.total() if label is None else self._shown[label]
        announced = [pair for pair in self.pairs if pair.event and label in (None, pair.event.label)]
        delays = [
            pair.event.decided - (pair.truth.end if self.ends_are_labelled else pair.event.end)
            for pair in announced
            if pair.verdict == "right" and pair.truth and pair.event
        ]
        right, count = len(delays), len(announced)
        ratios = _ratio(right, count), _ratio(right, shown), _ratio(count - right, self.minutes)
        return Figures(shown, count, right, *ratios, float(np.median(delays)) if delays else None)

    def confusion(self) -> Counter[tuple[str | None, str | None]]:
        """Counts by (shown, announced). None is nothing taught, or no event; a repeat counts as shown nothing."""
        return Counter(
            (
                pair.truth.label if pair.truth and pair.verdict in ("right", "wrong", "missed") else None,
                pair.event.label if pair.event else None,
            )
            for pair in self.pairs
        )

    def calibration(self) -> list[dict[str, Any]]:
        """How often the events within each range of confidence were right."""
        judged = np.array([(p.event.confidence, p.verdict == "right") for p in self.pairs if p.event]).reshape(-1, 2)
        bins = np.digitize(judged[:, 0], CONFIDENCE_EDGES[1:-1])
        rows = []
        for index in np.unique(bins):
            within = judged[bins == index]
            confidence, accuracy = within.mean(axis=0).tolist()
            low, high = CONFIDENCE_EDGES[index : index + 2]
            rows.append(
                {"from": low, "to": high, "events": len(within), "confidence": confidence, "accuracy": accuracy}
            )
        return rows

    def summary(self) -> dict[str, Any]:
        confusion = self.confusion().items()
        return {
            "title": self.title,
            "minutes": self.minutes,
            **asdict(self.figures()),
            "labels": {label: asdict(self.figures(label)) for label in self.labels},
            "untested": list(self.untested),
            "confusion": [{"shown": shown, "announced": said, "count": count} for (shown, said), count in confusion],
            "calibration": self.calibration(),
            "recordings": [
                {"source": trial.name, "duration": trial.duration, "verdicts": [asdict(pair) for pair in trial.pairs]}
                for trial in self.trials
            ],
        }

    def figure_rows(self) -> Rows:
        heading = ("gesture", "shown", "announced", "right", "precision", "recall", "false/min", "delay")
        rows = ((label, *self.figures(label).cells()) for label in self.labels)
        return [heading, *rows, ("all gestures", *self.figures().cells())]

    def calibration_rows(self) -> Rows:
        formats = ("{from:.0%} to {to:.0%}", "{events}", "{confidence:.1%}", "{accuracy:.1%}")
        rows = ([each.format_map(row) for each in formats] for row in self.calibration())
        return [("confidence", "events", "mean", "right"), *rows]

    def notes(self) -> list[str]:
        end = "labelled end" if self.ends_are_labelled else "end that the event itself reports"
        notes = [f"The rates rest on {self.minutes:.1f} minutes. Delay is the median time from the {end}."]
        untaught = {truth.label for trial in self.trials for truth in trial.truths if truth.label not in trial.taught}
        if untaught:
            notes.append(f"Not taught, so expected to give no event: {', '.join(sorted(untaught))}.")
        if self.untested:
            notes.append(f"Not tested, for want of a second take or person: {', '.join(self.untested)}.")
        return notes

    def text(self) -> str:
        sections = [self.title, table(self.figure_rows()), "\n".join(self.notes())]
        if self.calibration():
            sections.append(table(self.calibration_rows()))
        mistakes = [
            f"{trial.name}: {pair_text(pair)}" for trial in self.trials for pair in trial.pairs if pair.is_mistake
        ]
        if len(mistakes) > LISTED_MISTAKES:
            mistakes[LISTED_MISTAKES:] = [f"and {len(mistakes) - LISTED_MISTAKES} more"]
        return "\n\n".join([*sections, "\n".join(mistakes) or "No mistakes."])


def pair_text(pair: Pair) -> str:
    truth, event = pair.truth, pair.event
    shown = f"{truth.label} from {truth.start:.1f} to {truth.end:.1f} s" if truth else "no gesture"
    said = f"{event.label} ({event.confidence:.0%}) at {event.decided:.1f} s" if event else "no event"
    return f"{pair.verdict}: {shown} gave {said}"


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _formatted(value: float | None, pattern: str) -> str:
    return "-" if value is None else pattern.format(value)
