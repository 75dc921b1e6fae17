"""From examples to a model."""

import hashlib
from collections.abc import Iterable

from bimanual_ros.errors import InputError
from bimanual_ros.recognition.examples import IGNORED_LABEL, Example
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.scorers import fitting_of
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.teaching.review import Finding, example_problem, review


def teach(examples: Iterable[Example], options: TeachingSettings | None = None) -> Model:
    return _taught(tuple(examples), options or TeachingSettings())[0]


def teach_and_review(examples: Iterable[Example], options: TeachingSettings) -> tuple[Model, list[Finding]]:
    """Quicker than one after the other."""
    model, lessons = _taught(tuple(examples), options)
    return model, review(model, lessons)


def _taught(examples: tuple[Example, ...], options: TeachingSettings) -> tuple[Model, Lessons]:
    options.check()
    # A correction may stand alone: it is for a built-in gesture.
    if all(example.label == IGNORED_LABEL and not example.is_correction for example in examples):
        raise InputError("there is no example of a gesture to teach from")
    digest = hashlib.sha256(repr(options).encode())
    detector, kind = examples[0].packed.detector, examples[0].packed.kind
    for example in examples:
        if problem := example_problem(example):
            raise InputError(f"{example.label}/{example.name}: {problem}")
        if (other := example.packed.detector) != detector:
            raise InputError(f"{example.label}/{example.name}: was tracked with the {other} detector, not {detector}")
        if example.packed.kind != kind:
            raise InputError(f"{example.label}/{example.name}: its hands are described otherwise than the others'")
        digest.update(example.label.encode() + example.packed.rows.tobytes())
    lessons = Lessons.of(examples, kind, options)
    fitted = fitting_of(options.scorer).fit(lessons) if lessons.labels else {}
    return Model(digest.hexdigest()[:16], lessons.labels, detector, kind, options, examples, fitted), lessons
