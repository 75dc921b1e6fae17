"""What a teacher should know about the examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.segments.examples import IGNORED_LABEL, Example
from bimanual_ros.segments.features import PAIR, Layout, layout_for
from bimanual_ros.segments.model import Model
from bimanual_ros.segments.ticks import TICK
from bimanual_ros.teaching.estimation import TAKES_PART, best_fits, chain_of
from bimanual_ros.teaching.lessons import Lessons
from bimanual_ros.teaching.strokes import stroke, ticks_of
from bimanual_ros.teaching.takes import Take, cut_takes
from bimanual_ros.teaching.thresholds import expected_fit, held_out_fits

SHORTEST_EXAMPLE = 0.25  # s
LONGEST_EXAMPLE = 120  # s; of a gesture
LOST_SHARE = 0.25  # of the gesture's time
ODD = 0.35  # how much worse than its siblings an example must fit them
CONFUSED = 0.15  # how near to its own takes' fit another gesture must come
COMPARED_TAKES = 3  # of each gesture


@dataclass(frozen=True)
class Finding:
    label: str
    example: str | None
    text: str

    def __str__(self) -> str:
        return f"{self.label}/{self.example}: {self.text}" if self.example else f"{self.label}: {self.text}"


def example_problem(example: Example) -> str | None:
    """Why nothing can be taught from it, if so."""
    times = example.packed.rows["time"]
    if len(times) < 2 or times[-1] - times[0] < SHORTEST_EXAMPLE:
        return f"it is shorter than {SHORTEST_EXAMPLE} s"
    if example.is_gesture and times[-1] - times[0] > LONGEST_EXAMPLE:
        return f"it is longer than {LONGEST_EXAMPLE} s; an example shows one gesture, once"
    if example.label == IGNORED_LABEL:
        return None
    if not example.shows_a_hand or (example.is_gesture and not ticks_of(example)[0].present.any()):
        return "no hand was found"
    return None


def review(model: Model) -> list[Finding]:
    lessons, layout = Lessons.of(model.examples, model.detector, model.options), layout_for(model.detector)
    findings = [finding for example in model.examples if example.is_gesture for finding in _lost_hands(example)]
    typical, expected = [], []
    for examples in lessons.gestures:
        takes = cut_takes(examples)
        fits = best_fits([chain_of(take, layout) for take in takes], [take.ticks for take in takes], layout)
        findings += _odd_examples(held_out_fits(fits, takes), model.examples)
        typical.append([takes[index] for index in np.argsort(-fits.sum(axis=0))[:COMPARED_TAKES]])
        expected.append(expected_fit(fits, takes))
    return [*findings, *_look_alikes(model.labels, typical, expected, layout)]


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


def _look_alikes(
    labels: Sequence[str], typical: Sequence[Sequence[Take]], expected: Sequence[float], layout: Layout
) -> Iterator[Finding]:
    if len(labels) < 2:
        return
    takes = [take for gesture in typical for take in gesture]
    firsts = np.cumsum([0, *map(len, typical)])[:-1]
    fits = best_fits([chain_of(take, layout) for take in takes], [take.ticks for take in takes], layout)
    shown_to_chains = np.maximum.reduceat(np.maximum.reduceat(fits, firsts, axis=0), firsts, axis=1)
    close = shown_to_chains > np.maximum(np.array(expected) - CONFUSED, 0)
    for first, second in np.argwhere(np.triu(close | close.T, k=1)):
        yield Finding(labels[first], None, f"looks like {labels[second]}; the two may be confused")
