"""From examples to a model."""

import hashlib
from collections.abc import Iterable
from importlib import import_module

from bimanual_ros.errors import InputError
from bimanual_ros.recognition.examples import IGNORED_LABEL, Example
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.teaching.review import Finding, example_problem, review

# Each module has fit(Lessons) -> arrays. They import hmmlearn and scikit-learn, which a running graph does without.
FITTING = {
    "chains": "bimanual_ros.recognition.chains.fitting",
    "discrete": "bimanual_ros.recognition.discrete.fitting",
    "graph": "bimanual_ros.recognition.graph.fitting",
}


def teach(examples: Iterable[Example], options: TeachingSettings | None = None) -> Model:
    return _taught(tuple(examples), options or TeachingSettings())[0]


def teach_and_review(examples: Iterable[Example], options: TeachingSettings) -> tuple[Model, list[Finding]]:
    """Quicker than one after the other."""
    model, lessons = _taught(tuple(examples), options)
    return model, review(model, lessons)


def _taught(examples: tuple[Example, ...], options: TeachingSettings) -> tuple[Model, Lessons]:
    options.check()
    if all(example.label == IGNORED_LABEL for example in examples):
        raise InputError("there is no example of a gesture to teach from")
    digest = hashlib.sha256(repr(options).encode())
    detector = examples[0].packed.detector
    for example in examples:
        if problem := example_problem(example):
            raise InputError(f"{example.label}/{example.name}: {problem}")
        if (other := example.packed.detector) != detector:
            raise InputError(f"{example.label}/{example.name}: was tracked with the {other} detector, not {detector}")
        digest.update(example.label.encode() + example.packed.rows.tobytes())
    lessons = Lessons.of(examples, detector, options)
    fitted = import_module(FITTING[options.scorer]).fit(lessons) if lessons.labels else {}
    return Model(digest.hexdigest()[:16], lessons.labels, detector, options, examples, fitted), lessons
