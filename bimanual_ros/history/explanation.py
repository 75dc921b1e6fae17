"""Why an entry was decided as it was, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bimanual_ros.builtin.explaining import conditions
from bimanual_ros.builtin.performances import example_of
from bimanual_ros.builtin.stage import in_force, labels_of
from bimanual_ros.errors import InputError
from bimanual_ros.features.observations import PAIR
from bimanual_ros.features.packed import PackedTracks
from bimanual_ros.fusion.movements import SMALLEST_HAND
from bimanual_ros.history.comparison import Comparison, nearest, stretch_of
from bimanual_ros.history.entries import Entry, Weights, as_text, cut
from bimanual_ros.history.replay import Replay, decided_as, known_label
from bimanual_ros.history.store import History
from bimanual_ros.history.verdicts import beliefs_of, weights_of
from bimanual_ros.recognition.examples import IGNORED_LABEL
from bimanual_ros.recognition.hypotheses import SURELY_MOVED
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.segments import PARTS
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import InUse

CHANNELS = ("left hand", "right hand", "pair")
FAINT = 0.25  # a log ratio; less changes the odds by under a third, which is no verdict
REASONS = {
    "": "It was announced as {label}, with a belief of {confidence:.0%}.",
    "hand lost": "It was ignored, since a hand was out of sight for too much of it.",
    "too small": f"It was ignored, and the hands were under {SMALLEST_HAND} pixels long. Come nearer to the camera.",
    "ambiguous": "It was ignored, since it fitted more than one gesture.",
    "unlike anything taught": "It was ignored, since it fitted no gesture well enough.",
    "not armed": "It was recognised as {label}, but this person had not made the wake gesture just before.",
    "interrupted": "It was ignored, since missing frames, a pause, another model or a new operator cut it short.",
    "start missed": "It was ignored, since it was already under way when recognition began or resumed.",
    "incomplete": "It was ignored: some of {label} was seen, but not its {missing}.",
}


@dataclass(frozen=True)
class Check:
    """One thing that the gesture needs."""

    what: str
    fitted: bool
    evidence: float | None = None  # a log ratio
    remark: str = ""
    part: str = ""  # of PARTS, if it is about one

    @property
    def verdict(self) -> str:
        if self.evidence is not None and abs(self.evidence) < FAINT:
            return "neutral"
        return "fitted" if self.fitted else "failed"

    def __str__(self) -> str:
        evidence = "" if self.evidence is None else f" ({self.evidence:+.1f})"
        return f"{self.verdict.replace('failed', 'FAILED'):8}{self.what}{evidence}{self.remark and ': '}{self.remark}"


@dataclass(frozen=True)
class Explanation:
    title: str
    entry: Entry  # its label is the gesture that the rest is about
    tracks: PackedTracks
    comparison: Comparison | None  # None if the gesture's examples are no longer to be had
    summary: list[str]
    checks: list[Check]
    advice: list[str]

    def lines(self) -> list[str]:
        return [*map(as_text, (self.title, *self.summary, *(f"  {check}" for check in self.checks), *self.advice))]


def explain(history: History, entry: Entry, model_path: str = "", meant: str | None = None) -> Explanation:
    """The verdicts are those of the time, unless another gesture was `meant`. The examples are the model's now."""
    tracks, model, lack = history.tracks(entry), None, "the model now has none with such hands."
    try:
        model = load_model(model_path or entry.model)
    except InputError as error:
        if model_path or (meant is not None and not entry.builtin):
            raise
        lack = str(error)
    title = f"{entry.kind.title()} {entry.id}, {entry.when}: {entry.decision}"
    summary, advice = list(_verdict(entry)), list(_advice(entry, tracks, model))
    if meant is not None and (meant := known_label(meant, labels_of(model, entry.builtin))) != entry.label:
        entry = _weighed_as(meant, entry, tracks, model)
        summary.append(f"Weighed again as {meant}, by the model as it is now, the belief reaches {_peak(entry):.0%}.")
    by_chain = entry.weights and not np.isnan(np.array(entry.weights.parts, float)).all()
    comparison = None
    if entry.label in in_force(model, entry.builtin) and not (by_chain and entry.kind == "event"):
        checks = [Check(each.text, each.met) for each in conditions(entry.label, cut(tracks, entry.movement))]
        summary.append(f"The built-in {entry.label} has these conditions, and a generated example.")
        if entry.reason in ("unlike anything taught", "incomplete") and all(check.fitted for check in checks):
            summary.append("All were met, but the strictness, or a like pose in a taught example, asked for more.")
        generated = nearest(entry, tracks, [example_of(entry.label)], TeachingSettings(either_hand=True))
        comparison = replace(generated, movement=stretch_of(tracks, *entry.span))
    else:
        if model and model.kind == tracks.kind:
            own = [each for each in model.examples if each.label == entry.label and each.name != entry.example_name]
            comparison = nearest(entry, tracks, own, model.options) if own else None
        summary.append(_beside(comparison) if comparison else f"No example can be shown: {lack}")
        checks = list(_checks(entry, comparison))
    return Explanation(title, entry, tracks, comparison, summary, checks, advice)


def _weighed_as(label: str, entry: Entry, tracks: PackedTracks, model: Model | None) -> Entry:
    if not (replay := Replay(model, InUse(builtin=tuple(entry.builtin)))).can_decide(tracks):
        raise InputError(
            f"entry {entry.id}: the model cannot weigh it again; its detector or scorer needs other tracks"
        )
    steps = [step for step in replay.steps(tracks) if step[0].moment.time >= entry.movement[0]]
    weights = weights_of([segment for segment, _ in steps], label)
    return replace(entry, label=label, confidence=0.0, weights=weights, beliefs=beliefs_of(steps, label))


def _peak(entry: Entry) -> float:
    return max((belief for _, belief in entry.beliefs), default=entry.confidence)


def _verdict(entry: Entry) -> Iterator[str]:
    yield REASONS.get(entry.reason, "It was ignored.").format(**vars(entry))
    if entry.reason:
        yield f"The nearest gesture was {entry.label}. The belief in it reached {_peak(entry):.0%}."
    if entry.rival:
        yield f"The belief in {entry.rival} reached {entry.rival_belief:.0%}."


def _beside(comparison: Comparison) -> str:
    hands = "both hands" if comparison.hands.all() else f"the {CHANNELS[comparison.hands.argmax()]}"
    return (
        f"The nearest example is {comparison.name}, made with {hands} in {comparison.example.duration:.1f} s. "
        f"The stretch most like it took {comparison.movement.duration:.1f} s."
    )


def _checks(entry: Entry, comparison: Comparison | None) -> Iterator[Check]:
    if not (weights := entry.weights):
        return
    parts = np.array(weights.parts, float).T
    for part, channel in np.argwhere(~np.isnan(parts)).tolist():
        evidence = float(parts[part, channel])
        remark = _unlike(comparison, [channel], [PARTS[part]], failed=evidence <= -FAINT)
        yield Check(f"{PARTS[part]}, {CHANNELS[channel]}", evidence > 0, evidence, remark, PARTS[part])
    if np.isnan(parts).all():
        yield from _unweighed(weights, comparison)
    elif weights.motion != SURELY_MOVED:
        remark = f"it moved otherwise, or was more like a {IGNORED_LABEL} example" * (weights.motion <= 0)
        yield Check("motion", weights.motion > 0, weights.motion, remark)


def _unweighed(weights: Weights, comparison: Comparison | None) -> Iterator[Check]:
    """The parts were not weighed apart: the gesture was never followed to its end, or its scorer has no parts."""
    hands = comparison.hands if comparison else np.ones(PAIR, bool)
    channels, total = np.flatnonzero([*hands, hands.all()]).tolist(), sum(weights.channels)
    if np.ptp(weights.channels):
        for channel in channels:
            evidence = weights.channels[channel]
            yield Check(f"{CHANNELS[channel]}, as a whole", evidence > 0, evidence, _unlike(comparison, [channel]))
    elif total <= 0 and weights.completion:
        yield Check("begin", True, None, f"it followed about {weights.completion:.0%} of the gesture", "begin")
        yield Check("end", False, None, _unlike(comparison, channels, ["end"]) or "it never came", "end")
    else:
        yield Check("the movement as a whole", total > 0, total if total > 0 else None, _unlike(comparison, channels))


def _unlike(
    comparison: Comparison | None, channels: Sequence[int], parts: Sequence[str] = PARTS, *, failed: bool = False
) -> str:
    if not comparison:
        return ""
    remarks = []
    for channel in channels:
        aspects = [aspect for part in parts for aspect in comparison.differences(channel, part, failed=failed)]
        if aspects:
            whose = f"{CHANNELS[channel]} " * (len(channels) > 1)
            remarks.append(f"{whose}differs from the example in {', '.join(dict.fromkeys(aspects))}")
    return "; ".join(remarks)


def _advice(entry: Entry, tracks: PackedTracks, model: Model | None) -> Iterator[str]:
    graph = InUse(builtin=tuple(entry.builtin))
    if model and model.id not in entry.model_id and (replay := Replay(model, graph)).can_decide(tracks):
        now = decided_as(replay.labels(tracks, entry.movement))
        yield f"The model has changed since. At the default strictness this would now be {now}."
    command = f"bimanual correct {entry.id}"
    if label := next((each.label for each in (model.examples if model else ()) if each.name == entry.example_name), ""):
        yield f"It has been corrected to {label}. `{command} --undo` takes that back."
    elif entry.reason not in ("", "not armed"):
        yield f"If another gesture was meant, `bimanual explain {entry.id} --as LABEL` says why that failed."
        yield f"`{command} LABEL` teaches it."
    else:
        yield f"If it was no gesture, `{command} {IGNORED_LABEL}` teaches that; if another, `{command} LABEL`."
