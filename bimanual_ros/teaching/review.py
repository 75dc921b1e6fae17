"""What a teacher should know about the examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.features.observations import PAIR, Layout, layout_for
from bimanual_ros.features.ticks import TICK
from bimanual_ros.geometry import Array
from bimanual_ros.postures.classifier import PostureClassifier, held_hands
from bimanual_ros.recognition.chains.estimation import TAKES_PART, best_fits
from bimanual_ros.recognition.chains.study import Study, studies_of
from bimanual_ros.recognition.chains.takes import Take
from bimanual_ros.recognition.chains.thresholds import held_out_fits
from bimanual_ros.recognition.examples import IGNORED_LABEL, POSTURE_PREFIX, Example, names_a_gesture
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.strokes import stroke, ticks_of

SHORTEST_EXAMPLE = 0.25  # s
LONGEST_GESTURE, LONGEST_OTHER = 120, 600  # s of an example
LOST_SHARE = 0.25  # of the gesture's time
ODD = 0.35  # how much worse than its siblings an example must fit them
CONFUSED = 0.15  # how near to its own takes' fit another gesture must come
COMPARED_TAKES, COMPARED_GESTURES = 3, 14  # of each gesture, and with each


@dataclass(frozen=True)
class Finding:
    label: str
    example: str | None
    text: str

    def __str__(self) -> str:
        return f"{self.label}/{self.example}: {self.text}" if self.example else f"{self.label}: {self.text}"


def length_problem(label: str, seconds: float) -> str | None:
    longest = LONGEST_GESTURE if names_a_gesture(label) else LONGEST_OTHER
    return f"it is longer than {longest} s; cut out one performance" if seconds > longest else None


def example_problem(example: Example) -> str | None:
    """Why nothing can be taught from it, if so."""
    times = example.packed.rows["time"]
    if (np.diff(times) <= 0).any():
        return "its time jumps; an example must be unbroken"
    if len(times) < 2 or times[-1] - times[0] < SHORTEST_EXAMPLE:
        return f"it is shorter than {SHORTEST_EXAMPLE} s"
    if problem := length_problem(example.label, times[-1] - times[0]):
        return problem
    if example.label == IGNORED_LABEL:
        return None
    if not example.shows_a_hand or (example.is_gesture and not ticks_of(example)[0].present.any()):
        return "no hand was found"
    if not example.is_gesture and not held_hands(example):
        return "no hand is seen apart from the other"
    return None


def review(model: Model, lessons: Lessons | None = None) -> list[Finding]:
    """`lessons` are the model's own, if they are at hand."""
    lessons = lessons or Lessons.of(model.examples, model.kind, model.options)
    studies = studies_of(lessons)
    findings = [finding for example in model.examples if example.is_gesture for finding in _lost_hands(example)]
    for study in studies:
        findings += _odd_examples(held_out_fits(study.fits, study.takes), model.examples)
    findings += _look_alikes(model.labels, studies, layout_for(model.kind))
    findings += _crowded_out(lessons, layout_for(model.kind))
    for first, second in PostureClassifier(model.examples).look_alikes():
        findings.append(Finding(POSTURE_PREFIX + first, None, f"looks like the posture {second}"))
    return findings


def _lost_hands(example: Example) -> Iterator[Finding]:
    ticks, rows = ticks_of(example)
    seen = ticks[stroke(ticks, rows)]
    for side, present, engaged in zip(("left", "right"), seen.present.T[:PAIR], seen.engaged.T[:PAIR], strict=True):
        if engaged.mean() > TAKES_PART / 2 and (lost := 1 - present.mean()) > LOST_SHARE:
            text = f"the {side} hand was lost for {lost * len(seen) * TICK:.1f} s of {len(seen) * TICK:.1f} s"
            yield Finding(example.label, example.name, text)


def _odd_examples(held_out: dict[int, float], examples: Sequence[Example]) -> Iterator[Finding]:
    for number, fit in held_out.items():
        example = examples[number]
        if fit < np.median(list(held_out.values())) - ODD:
            yield Finding(example.label, example.name, "is unlike the other examples of this gesture")
        elif len(held_out) == 2 and fit < 0 and number == min(held_out):
            yield Finding(example.label, example.name, f"is unlike {examples[max(held_out)].name}, the other example")


def _look_alikes(labels: Sequence[str], studies: Sequence[Study], layout: Layout) -> Iterator[Finding]:
    if len(labels) < 2:
        return
    typical = [_typical(study) for study in studies]
    takes = [[study.takes[index] for index in indices] for study, indices in zip(studies, typical, strict=True)]
    pairs: set[tuple[int, int]] = set()
    for gesture, others in enumerate(_neighbours(takes, layout)):
        rivals = [(other, studies[other].chains[index]) for other in others for index in typical[other]]
        fits = best_fits([chain for _, chain in rivals], [take.ticks for take in takes[gesture]], layout).max(axis=0)
        for (other, _), fit in zip(rivals, fits, strict=True):
            if fit > max(studies[other].expected - CONFUSED, 0):
                pairs.add((min(gesture, other), max(gesture, other)))
    for first, second in sorted(pairs):
        yield Finding(labels[first], None, f"looks like {labels[second]}; the two may be confused")


def _crowded_out(lessons: Lessons, layout: Layout) -> Iterator[Finding]:
    """A gesture must be made more exactly than a movement to ignore resembles it, which may leave it no room."""
    if not (lessons.ignored and lessons.labels):
        return
    studies = studies_of(lessons)
    typical = [(gesture, study.chains[index]) for gesture, study in enumerate(studies) for index in _typical(study)]
    fits = best_fits([chain for _, chain in typical], [ticks_of(example)[0] for example in lessons.ignored], layout)
    alike = {
        (example.name, gesture)
        for example, row in zip(lessons.ignored, fits, strict=True)
        for (gesture, _), fit in zip(typical, row, strict=True)
        if fit > studies[gesture].expected - CONFUSED
    }
    for name, gesture in sorted(alike):
        label = lessons.labels[gesture]
        yield Finding(
            IGNORED_LABEL, name, f"looks like {label}, which may now be missed; remove it or cut that part out"
        )


def _typical(study: Study) -> Array:
    """The takes whose chains fit the others best."""
    return np.argsort(-study.fits.sum(axis=0))[:COMPARED_TAKES]


def _neighbours(gestures: Sequence[Sequence[Take]], layout: Layout) -> list[list[int]]:
    """For each gesture, the others whose mean features are nearest. Comparing all pairs would take too long."""
    cores = (take.ticks[take.core] for takes in gestures for take in takes)
    means = np.array([(seen.values * seen.weights[:, layout.group_of_value]).mean(axis=0) for seen in cores])
    means /= layout.widths[layout.group_of_value]
    lengths, firsts = (means**2).sum(axis=1), np.cumsum([0, *map(len, gestures[:-1])])
    distances = lengths[:, None] + lengths - 2 * means @ means.T
    distances = np.minimum.reduceat(np.minimum.reduceat(distances, firsts, axis=0), firsts, axis=1)
    np.fill_diagonal(distances, -np.inf)
    return distances.argsort(axis=1)[:, 1 : 1 + COMPARED_GESTURES].tolist()
