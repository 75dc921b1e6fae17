"""What a teacher should know about the examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.features.observations import PAIR, Layout, layout_for
from bimanual_ros.features.ticks import TICK
from bimanual_ros.postures.classifier import PostureClassifier, held_hands
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.cross_fits import CrossFits, cross_fits
from bimanual_ros.recognition.chains.ignoring import crowded_out
from bimanual_ros.recognition.chains.matching import best_evidence
from bimanual_ros.recognition.chains.takes import TAKES_PART, Take
from bimanual_ros.recognition.examples import IGNORED_LABEL, POSTURE_PREFIX, Example, names_a_gesture
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.strokes import stroke, ticks_of

SHORTEST_EXAMPLE = 0.25  # s
LONGEST_GESTURE, LONGEST_OTHER = 120, 600  # s of an example
LOST_SHARE = 0.25  # of the gesture's time
ODD = 0.35  # how much worse than its siblings an example must fit them
UNLIKE = 0.2  # the fit below which two examples are unlike, with no others to judge by
CONFUSED = 3.0  # evidence for another gesture, from which the right one no longer has a safe lead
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
    gestures = cross_fits(lessons)
    findings = [finding for example in model.examples if example.is_gesture for finding in _lost_hands(example)]
    for each in gestures:
        findings += _odd_examples(each.held_out(), model.examples)
    findings += _look_alikes(model.labels, gestures, layout_for(model.kind))
    findings += _crowded_out(lessons)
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
        elif len(held_out) == 2 and fit < UNLIKE and number == min(held_out):
            yield Finding(example.label, example.name, f"is unlike {examples[max(held_out)].name}, the other example")


def _look_alikes(labels: Sequence[str], gestures: Sequence[CrossFits], layout: Layout) -> Iterator[Finding]:
    if len(labels) < 2:
        return
    typical = [each.typical(COMPARED_TAKES) for each in gestures]
    takes = [[each.takes[index] for index in indices] for each, indices in zip(gestures, typical, strict=True)]
    pairs: set[tuple[int, int]] = set()
    for gesture, others in enumerate(_neighbours(takes, layout)):
        rivals, chains = zip(
            *((other, gestures[other].chains[i]) for other in others for i in typical[other]), strict=True
        )
        evidence = best_evidence(Chains.of(chains), [take.ticks for take in takes[gesture]], layout).max(axis=0)
        pairs |= {
            (min(gesture, other), max(gesture, other)) for other in np.array(rivals)[evidence > CONFUSED].tolist()
        }
    for first, second in sorted(pairs):
        yield Finding(labels[first], None, f"looks like {labels[second]}; the two may be confused")


def _crowded_out(lessons: Lessons) -> Iterator[Finding]:
    for name, gesture in crowded_out(lessons):
        text = f"looks like {lessons.labels[gesture]}, which may now be missed; remove it or cut that part out"
        yield Finding(IGNORED_LABEL, name, text)


def _neighbours(gestures: Sequence[Sequence[Take]], layout: Layout) -> list[list[int]]:
    """For each gesture, the others whose mean features are nearest. Comparing all pairs would take too long."""
    cores = (take.ticks[take.core] for takes in gestures for take in takes)
    means = np.array([(seen.values * seen.weights[:, layout.group_of_value]).mean(axis=0) for seen in cores])
    means *= np.sqrt(layout.gains)[layout.group_of_value] / layout.value_widths
    lengths, firsts = (means**2).sum(axis=1), np.cumsum([0, *map(len, gestures[:-1])])
    distances = lengths[:, None] + lengths - 2 * means @ means.T
    distances = np.minimum.reduceat(np.minimum.reduceat(distances, firsts, axis=0), firsts, axis=1)
    np.fill_diagonal(distances, -np.inf)
    return distances.argsort(axis=1)[:, 1 : 1 + COMPARED_GESTURES].tolist()
