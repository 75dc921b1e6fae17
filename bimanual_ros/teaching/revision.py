"""Change a model file: add examples or remove some, retrain, and replace the file."""

import os
import pickle
import subprocess
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bimanual_ros.errors import InputError, naming
from bimanual_ros.segments.examples import Example
from bimanual_ros.segments.model import Model
from bimanual_ros.segments.settings import TeachingSettings
from bimanual_ros.teaching.live import Lesson
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach_and_review

_NICENESS = 10  # the stream comes first


@dataclass(frozen=True)
class Revision:
    message: str
    findings: tuple[str, ...] = ()


def add_lesson(path: Path, lesson: Lesson, given: Mapping[str, Any]) -> Revision:
    """The file need not exist. Teaching settings among `given` win over those that the model was taught with."""
    if not lesson.examples:
        raise InputError(f"nothing was taught: {lesson.trouble}")
    old = load_model(path) if path.exists() else None
    options = asdict(old.options if old else TeachingSettings())
    options |= {name: value for name, value in given.items() if name in options}
    examples = [*(old.examples if old else ()), *lesson.examples]
    with naming(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    findings = _retrain(path, examples, TeachingSettings(**options))
    total = sum(example.label == lesson.label for example in examples)
    shortfall = f" Then {lesson.trouble}." if lesson.trouble else ""
    return Revision(
        f"Taught {lesson.label}: {len(lesson.examples)} new, {total} in all, in {path}.{shortfall}", findings
    )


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


def forget(path: Path, label: str, *, last_example_only: bool, may_delete: bool) -> Revision:
    """With nothing left there is no model, so the file is deleted if `may_delete`."""
    model, label = load_model(path), unicodedata.normalize("NFC", label.strip())
    examples = [f"{label}/{example.name}" for example in model.examples if example.label == label]
    with naming(path):
        kept = without(model, examples[-1:] if last_example_only and examples else [label], may_be_empty=may_delete)
    message = f"Forgot {'the last example of ' if last_example_only else ''}{label}."
    if kept:
        return Revision(message, _retrain(path, kept, model.options))
    with naming(path):
        path.unlink()
    return Revision(f"{message} No gesture is left.")


def _retrain(path: Path, examples: Sequence[Example], options: TeachingSettings) -> tuple[str, ...]:
    model, findings = teach_and_review(examples, options)
    save_model(model, path)
    return tuple(map(str, findings))


def in_own_process(revise: Callable[[], Revision]) -> Revision:
    """On a thread, training would take the interpreter's lock from the stream. `revise` must be picklable.

    The process has a session of its own, so that Ctrl-C does not lose examples that are being taught.
    """
    command = [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"]
    same_code = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    job = pickle.dumps(revise)
    done = subprocess.run(command, input=job, env=same_code, capture_output=True, start_new_session=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise InputError(f"training failed: {cause}")
    answer: Revision | InputError = pickle.loads(done.stdout)
    if isinstance(answer, InputError):
        raise answer
    return answer


def _serve() -> None:
    os.nice(_NICENESS)
    parent, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        answer = pickle.load(sys.stdin.buffer)()
    except InputError as error:
        answer = error
    parent.write(pickle.dumps(answer))
