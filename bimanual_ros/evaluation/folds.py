"""Split examples for cross-validation, by take or by person."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from bimanual_ros.errors import InputError
from bimanual_ros.recognition.examples import POSTURE_PREFIX, Example

MOST_TAKE_FOLDS = 5
_PERSON = re.compile(r"([^\W\d_][^\W_]*)[-_ ]")  # anna_1.mp4, p02-03.mp4


@dataclass(frozen=True)
class Fold:
    taught: Sequence[Example]
    held_out: Sequence[Example]


def person(example: Example) -> str | None:
    found = _PERSON.match(example.name)
    return found[1].casefold() if found else None


def names_say_who(examples: Sequence[Example]) -> bool:
    """Every name starts with a person, and every gesture was shown by two or more."""
    people = defaultdict(set)
    for example in examples:
        if example.is_gesture:
            people[example.label].add(person(example))
    return all(len(names) > 1 and None not in names for names in people.values())


def split(examples: Sequence[Example], by: str) -> list[Fold]:
    """Each example is held out once, unless that would leave its gesture with none to learn from."""
    examples = [example for example in examples if not example.label.startswith(POSTURE_PREFIX)]
    grouped = list(zip(_people(examples) if by == "person" else _takes(examples), examples, strict=True))
    groups_of = Counter(label for _, label in {(group, example.label) for group, example in grouped})
    folds = []
    for fold in dict.fromkeys(group for group, _ in grouped):
        out = [group == fold and (groups_of[each.label] > 1 or not each.is_gesture) for group, each in grouped]
        if held_out := [example for example, is_out in zip(examples, out, strict=True) if is_out]:
            folds.append(Fold([example for example, is_out in zip(examples, out, strict=True) if not is_out], held_out))
    if not any(example.is_gesture for fold in folds for example in fold.held_out):
        raise InputError(f"cross-validation by {by} needs a gesture with a second {by}")
    return folds


def _takes(examples: Sequence[Example]) -> list[Hashable]:
    seen: Counter[str] = Counter()
    takes: list[Hashable] = []
    for example in examples:
        takes.append(seen[example.label] % MOST_TAKE_FOLDS)
        seen[example.label] += 1
    return takes


def _people(examples: Sequence[Example]) -> list[Hashable]:
    for example in examples:
        if example.is_gesture and not person(example):
            raise InputError(f"{example.label}/{example.name} does not say who; start its name like anna_1")
    return [person(example) for example in examples]
