"""Change a model file: add examples or remove some, retrain, and replace the file."""

import shlex
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from bimanual_ros.errors import InputError, naming
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.teaching import safe_writing
from bimanual_ros.teaching.live import Lesson
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach_and_review
from bimanual_ros.teaching.waiting_takes import set_aside, waiting


@dataclass(frozen=True)
class Revision:
    message: str
    findings: tuple[str, ...] = ()
    refused_takes: tuple[str, ...] = ()  # their names


@dataclass(frozen=True)
class InUse:
    """What a running graph brings to a change of its file. The default stands for no graph."""

    model: Model | None = None
    settings: FusionSettings | None = None
    detector: str = ""
    builtin: tuple[str, ...] = ()  # these stand in for a taught gesture of their name that is lost

    def starting_point(self, path: Path) -> Model | None:
        """The file, which others may have changed. If it has gone, the model in use is all that is left of it."""
        with naming(path):
            exists = path.exists()
        return load_model(path) if exists else self.model

    def check(self, labels: Iterable[str], detector: str) -> None:
        """Refuses a model that the graph could not run, or that loses a gesture which its settings name."""
        if self.detector not in ("", detector):
            raise InputError(f"was taught with the {detector} detector, but the {self.detector} one runs")
        if self.model and (settings := self.settings):
            for name, named in (
                ("wake_gesture", [settings.wake_gesture]),
                ("always_armed", settings.always_armed),
                ("gesture_strictness", settings.strictness_by_label()),
            ):
                if lost := set(self.model.labels).intersection(named).difference(labels, self.builtin):
                    raise InputError(f"would be without {min(lost)!r}, which the setting {name} names")


class NoRoomForTakesError(InputError):
    """Whoever catches this holds the only copy of the takes, and can give them to `retry_lesson`."""

    def __init__(self, cause: str, takes: Sequence[Example]) -> None:
        super().__init__(f"{cause}; no disk has room for the takes")
        self.takes = takes


NO_GRAPH = InUse()
Runner = Callable[[Callable[[], Revision]], Revision]


def check_lesson(path: Path, label: str, in_use: InUse = NO_GRAPH) -> None:
    """Refuses, before anyone performs, a lesson that could not be saved."""
    with naming(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    safe_writing.check_writable(path)
    if old := in_use.starting_point(path):
        with naming(path):
            in_use.check([*old.labels, label], old.detector)


def add_lesson(
    path: Path, lesson: Lesson, given: Mapping[str, Any], in_use: InUse = NO_GRAPH, run: Runner = lambda work: work()
) -> Revision:
    """The file need not exist. Teaching settings among `given` win over those that the model was taught with.

    The takes are set aside first, so they outlast whatever stops the training, which `run` carries out.
    """
    if not lesson.examples:
        raise InputError(f"nothing was taught: {lesson.trouble}")
    file = set_aside(path, lesson.examples)
    revision = _teach_takes(path, lesson.examples, [file] if file else [], given, in_use, run)
    return replace(revision, message=f"{revision.message} Then {lesson.trouble}.") if lesson.trouble else revision


def retry_lesson(
    path: Path,
    label: str,
    given: Mapping[str, Any],
    in_use: InUse = NO_GRAPH,
    run: Runner = lambda work: work(),
    in_memory: Sequence[Example] = (),
) -> Revision:
    files = waiting(path, label)
    if not (by_name := {take.name: take for take in chain(in_memory, *files.values())}):
        raise InputError(f"{path}: no takes of {label} are waiting")
    return _teach_takes(path, [by_name[name] for name in sorted(by_name)], list(files), given, in_use, run)


def how_to_retry(label: str, files: Sequence[Path | str]) -> str:
    return f"the takes wait in {', '.join(map(str, files))} for `bimanual teach {shlex.quote(label)} --retry`"


def _teach_takes(
    path: Path, takes: Sequence[Example], files: Sequence[Path], given: Mapping[str, Any], in_use: InUse, run: Runner
) -> Revision:
    label = takes[0].label
    try:
        revision = run(partial(_add_takes, path, takes, given, in_use))
    except InputError as error:
        if not files:
            raise NoRoomForTakesError(str(error), takes) from None
        raise InputError(f"{error}; {how_to_retry(label, files)}") from None
    if refused := [take for take in takes if take.name in revision.refused_takes]:
        if not (file := set_aside(path, refused)):
            return revision
        revision = replace(revision, findings=(*revision.findings, f"Not taught: {how_to_retry(label, [file])}"))
    for taught in files:
        with suppress(OSError):  # a take that is retried again is not added twice
            taught.unlink()
    return revision


def _add_takes(path: Path, takes: Sequence[Example], given: Mapping[str, Any], in_use: InUse) -> Revision:
    label, refusals = takes[0].label, dict[str, str]()
    check_lesson(path, label, in_use)
    with safe_writing.locked(path):
        old = in_use.starting_point(path)
        options = asdict(old.options if old else TeachingSettings())
        options |= {name: value for name, value in given.items() if name in options}
        known = old.examples if old else ()
        new = {take.name: take for take in takes}
        for example in known:
            if example.label == label:
                new.pop(example.name, None)
        while True:
            try:
                findings = _retrain(path, [*known, *new.values()], TeachingSettings(**options), in_use)
                break
            except InputError as error:
                # A scorer names the example that it cannot learn from. That must not cost the other takes.
                name = next((name for name in new if str(error).startswith(f"{label}/{name}:")), None)
                if name is None or len(new) == 1:
                    raise
                del new[name]
                refusals[name] = str(error)
    total = sum(example.label == label for example in known) + len(new)
    message = f"Taught {label}: {len(new)} new, {total} in all, in {path}."
    return Revision(message, (*findings, *refusals.values()), tuple(refusals))


def without(model: Model, names: Iterable[str], *, may_be_empty: bool = False) -> list[Example]:
    """The examples that are left when each LABEL or LABEL/EXAMPLE is taken out."""
    unwanted = {unicodedata.normalize("NFC", name) for name in names}
    if unknown := unwanted.difference(*map(_names, model.examples)):
        labels = ", ".join(dict.fromkeys(example.label for example in model.examples))
        raise InputError(f"has no {', '.join(sorted(unknown))}; its labels are: {labels}")
    kept = [example for example in model.examples if not _names(example) & unwanted]
    if not (kept or may_be_empty):
        raise InputError("nothing would be left; delete the file instead")
    return kept


def _names(example: Example) -> set[str]:
    return {example.label, unicodedata.normalize("NFC", f"{example.label}/{example.name}")}


def forget(path: Path, label: str, *, last_example_only: bool, may_delete: bool, in_use: InUse = NO_GRAPH) -> Revision:
    """With nothing left there is no model, so if `may_delete` only the file's previous version stays."""
    label = unicodedata.normalize("NFC", label.strip())
    message = f"Forgot {'the last example of ' if last_example_only else ''}{label}."
    with safe_writing.locked(path):
        model = in_use.starting_point(path) or load_model(path)
        examples = [f"{label}/{example.name}" for example in model.examples if example.label == label]
        with naming(path):
            kept = without(model, examples[-1:] if last_example_only and examples else [label], may_be_empty=may_delete)
        if kept:
            return Revision(message, _retrain(path, kept, model.options, in_use))
        with naming(path):
            in_use.check((), model.detector)
        save_model(model, path)  # in case the file has gone
        safe_writing.remove(path)
    return Revision(f"{message} No gesture is left.")


def remove_examples(path: Path, names: Iterable[str]) -> None:
    with safe_writing.locked(path):
        model = load_model(path)
        with naming(path):
            kept = without(model, names)
        _retrain(path, kept, model.options, NO_GRAPH)


def _retrain(path: Path, examples: Sequence[Example], options: TeachingSettings, in_use: InUse) -> tuple[str, ...]:
    safe_writing.check_writable(path)
    with naming(path):
        in_use.check([example.label for example in examples], examples[0].packed.detector)
    model, findings = teach_and_review(examples, options)
    save_model(model, path)
    return tuple(map(str, findings))
