"""Where the user's own examples pass through a built-in gesture, that gesture has to be held for longer."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.builtin.hands import Hand
from bimanual_ros.builtin.holds import Hold, Holds
from bimanual_ros.builtin.rules import RULES
from bimanual_ros.geometry import Array
from bimanual_ros.postures.features import shape_vector
from bimanual_ros.recognition.examples import IGNORED_LABEL, Example, thinned
from bimanual_ros.recognition.lessons import mirrored
from bimanual_ros.recognition.model import Model

BEGUN = 0.5  # completion from which a slower take of the example would make the built-in gesture
SLOWER = 2.0  # times the example's time, that another take may stay in the pose
SAME_PLACE = 1.0  # face sizes
SAMPLES = 6  # frames of each hold
MOST_EXAMPLES = 6  # of one gesture, beside its corrections; every movement to ignore is used


@dataclass(frozen=True)
class _Pose:
    sides: tuple[str, ...]
    shapes: Array  # a row a hand; one unit of distance separates two postures
    places: tuple[tuple[float, float] | None, ...]

    @classmethod
    def of(cls, hands: Sequence[Hand]) -> "_Pose":
        shapes = np.array([shape_vector(hand.track) for hand in hands])
        return cls(tuple(hand.side for hand in hands), shapes, tuple(hand.place for hand in hands))

    def is_like(self, other: "_Pose") -> bool:
        places = zip(self.places, other.places, strict=False)
        if self.sides != other.sides or any(math.dist(a, b) > SAME_PLACE for a, b in places if a and b):
            return False
        return bool(np.linalg.norm(self.shapes - other.shapes, axis=1).max() < 1)


class LookAlikes:
    def __init__(self, model: Model | None) -> None:
        self._waits: dict[str, list[tuple[float, _Pose]]] = defaultdict(list)
        for example in _telling_examples(model) if model else ():
            for hold, hands, released in _holds_in(example):
                if hold.label != example.label and hold.completion >= BEGUN:
                    # Nobody knows how long a pose went on that outlasts its example.
                    wait = min(SLOWER * hold.shown if released else math.inf, RULES[hold.label].longest_wait)
                    self._waits[hold.label] += [(wait, _Pose.of(hands[i])) for i in thinned(len(hands), SAMPLES)]
        for waits in self._waits.values():
            waits.sort(key=lambda each: -each[0])

    def wait(self, hold: Hold) -> float:
        """The seconds for which this pose must be shown to be none of the examples."""
        if not (waits := self._waits.get(hold.label)):
            return 0.0
        pose = _Pose.of(hold.hands)
        return next((wait for wait, other in waits if pose.is_like(other)), 0.0)


def _telling_examples(model: Model) -> Iterator[Example]:
    for label in (*model.labels, IGNORED_LABEL):
        examples = [example for example in model.examples if example.label == label]
        chosen = set(thinned(len(examples), MOST_EXAMPLES).tolist())
        for number, example in enumerate(examples):
            if number in chosen or label == IGNORED_LABEL or example.is_correction:
                yield from [example, mirrored(example)] if model.options.either_hand else [example]


def _holds_in(example: Example) -> Iterator[tuple[Hold, list[tuple[Hand, ...]], bool]]:
    """Each with the hands of its frames, and whether it ended before the example did."""
    holds, end = Holds(), 0.0
    found: dict[int, tuple[Hold, list[tuple[Hand, ...]]]] = {}
    for tracks in example.tracks:
        end = tracks.moment.time
        for hold in holds.step(tracks):
            found.setdefault(id(hold), (hold, []))[1].append(hold.hands)
    return ((hold, hands, hold.seen < end) for hold, hands in found.values())
