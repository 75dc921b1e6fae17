"""Teach from an entry of the history, and take that back. A correction is one more example in the model's file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bimanual_ros.builtin.stage import in_force, labels_of
from bimanual_ros.errors import InputError, naming
from bimanual_ros.features.packed import PackedTracks
from bimanual_ros.history.entries import Entry, Interval, as_text, cut, example_prefix
from bimanual_ros.history.replay import Replay, decided_as, known_label
from bimanual_ros.history.store import History
from bimanual_ros.recognition.examples import IGNORED_LABEL, Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.teaching import safe_writing
from bimanual_ros.teaching.model_file import load_examples, save_model
from bimanual_ros.teaching.review import example_problem
from bimanual_ros.teaching.revision import InUse, Revision, check_lesson, forget
from bimanual_ros.teaching.training import teach_and_review

MARGIN = 0.2  # s around a span, in which the tracks show how the hands came there


@dataclass(frozen=True)
class Attempt:
    model: Model
    decided: list[str]  # what that model makes of the entry
    findings: tuple[str, ...]  # about the new example


def correct(
    path: Path,
    history: History,
    wanted: str,
    label: str,
    between: Sequence[float],
    options: TeachingSettings,
    in_use: InUse,
) -> Revision:
    """An earlier correction of the entry is replaced. `options` are for a model that does not exist yet."""
    entry = history.find(wanted)
    tracks = history.tracks(entry)
    chosen = _chosen_stretch(between, tracks) if between else None
    check_lesson(path, label, in_use)
    with safe_writing.locked(path):
        old = in_use.starting_point(path)
        label = known_label(label, [*labels_of(old, in_use.builtin), IGNORED_LABEL])
        options = old.options if old else options
        with naming(f"entry {entry.id}"):
            _check_teachable(tracks, old, in_use)
            others = [example for example in (old.examples if old else ()) if example.name != entry.example_name]
            attempt = best_attempt(others, options, entry, tracks, label, in_use, chosen)
        save_model(attempt.model, path)
    outcome = f"It is now {decided_as(attempt.decided)}."
    if attempt.decided != _expected(label):
        remedy = "Try another stretch with --between, or take it back with --undo"
        outcome = f"That does not mend it: it is {decided_as(attempt.decided)}. {remedy}."
    findings = list(attempt.findings)
    if entry.kind == "event" and entry.label != label and entry.label in in_force(old, in_use.builtin):
        findings.append(f"In such a pose and place, the built-in {entry.label} must be held longer, or is ignored.")
    message = f"Taught {entry.kind} {entry.id} as {label}, in {path}. {outcome}"
    return Revision(as_text(message), tuple(map(as_text, findings)))


def best_attempt(
    others: Sequence[Example],
    options: TeachingSettings,
    entry: Entry,
    tracks: PackedTracks,
    label: str,
    in_use: InUse,
    chosen: Interval | None = None,
) -> Attempt:
    """The first stretch of the tracks that, as an example, gets the entry decided as `label`. Else the first."""
    attempts, problem = [], None
    for stretch in [chosen] if chosen else _stretches(entry):
        example = Example(label, entry.example_name, cut(tracks, stretch))
        if problem := example_problem(example):
            continue
        model, findings = teach_and_review([*others, example], options)
        decided = Replay(model, in_use).labels(tracks, chosen or entry.movement)
        attempts.append(Attempt(model, decided, tuple(str(each) for each in findings if each.example == example.name)))
        if decided == _expected(label):
            return attempts[-1]
    if not attempts:
        raise InputError(f"cannot be taught from: {problem}")
    return attempts[0]


def undo_correction(path: Path, history: History, wanted: str, *, may_delete: bool, in_use: InUse) -> Revision:
    """Of that entry, even if the history has lost it since; with none named, the latest correction."""
    if wanted and not wanted.isdigit():
        wanted = str(history.find(wanted).id)
    if not (in_use.model or path.exists()):
        raise InputError(f"{path}: holds no correction")
    with safe_writing.locked(path):
        model = in_use.starting_point(path)
        corrections = [example for example in (model.examples if model else ()) if example.is_correction]
        if not (own := [each for each in corrections if not wanted or each.name.startswith(example_prefix(wanted))]):
            numbers = ", ".join(_number(each) for each in corrections)
            cause = f"no correction of entry {wanted}, only of {numbers}" if corrections else "no correction"
            raise InputError(as_text(f"{path}: holds {cause}"))
        name = f"{own[-1].label}/{own[-1].name}"
        revision = forget(path, name, last_example_only=False, may_delete=may_delete, in_use=in_use)
    message = f"Took back that entry {_number(own[-1])} is {own[-1].label}, in {path}."
    return replace(revision, message=as_text(message), findings=())


def corrected_labels(entries: Iterable[Entry]) -> dict[int, str]:
    """By id, what each entry was corrected to, as far as its model's file still says."""

    @cache
    def labels_in(model: str) -> dict[str, str]:
        with suppress(InputError):
            return {example.name: example.label for example in load_examples(model)}
        return {}

    return {entry.id: label for entry in entries if (label := labels_in(entry.model).get(entry.example_name))}


def _number(correction: Example) -> str:
    return correction.name.split(" ")[1]


def _expected(label: str) -> list[str]:
    return [] if label == IGNORED_LABEL else [label]


def _stretches(entry: Entry) -> Iterator[Interval]:
    """The whole movement, as a lesson would record it. Then less, in case something else led into it."""
    (start, end), (earliest, latest) = entry.span, entry.movement
    yield entry.movement
    yield max(start - MARGIN, earliest), min(end + MARGIN, latest)
    yield start, end


def _chosen_stretch(between: Sequence[float], tracks: PackedTracks) -> Interval:
    first, last = tracks.rows["time"][[0, -1]].tolist()
    if len(between) != 2 or not 0 <= between[0] < min(between[1], last - first):
        raise InputError(f"between: needs a start and a later end, within the entry's 0 to {last - first:.1f} s")
    return first + between[0], first + between[1]


def _check_teachable(tracks: PackedTracks, model: Model | None, in_use: InUse) -> None:
    if (detector := model.detector if model else in_use.detector) not in ("", tracks.detector):
        raise InputError(f"was tracked with the {tracks.detector} detector, not {detector}")
    if model and not Replay(model, in_use).can_decide(tracks):
        raise InputError(
            f"the {model.options.scorer} scorer needs the hands' silhouettes, which the history does not keep; "
            "use `bimanual teach`"
        )
