"""The examples as a scorer is taught from them: by gesture, and mirrored too if either hand may lead."""

from collections.abc import Sequence
from dataclasses import dataclass

from bimanual_ros.features.packed import PackedTracks
from bimanual_ros.recognition.examples import IGNORED_LABEL, Example
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.hand_kind import HandKind


@dataclass(frozen=True, eq=False)
class Lessons:
    labels: tuple[str, ...]
    kind: HandKind
    options: TeachingSettings
    gestures: Sequence[Sequence[tuple[int, Example]]]  # by label; an example and its mirror image share the number
    ignored: Sequence[Example]

    @classmethod
    def of(cls, examples: Sequence[Example], kind: HandKind, options: TeachingSettings) -> "Lessons":
        """The numbers are the indices in `examples`."""
        by_label: dict[str, list[tuple[int, Example]]] = {}
        for number, example in enumerate(examples):
            if example.is_gesture or (example.label == IGNORED_LABEL and example.shows_a_hand):
                ways = [example, mirrored(example)] if options.either_hand else [example]
                by_label.setdefault(example.label, []).extend((number, way) for way in ways)
        ignored = [example for _, example in by_label.pop(IGNORED_LABEL, [])]
        labels = tuple(sorted(by_label))
        return cls(labels, kind, options, [by_label[label] for label in labels], ignored)


def mirrored(example: Example) -> Example:
    """The same performance with the hands' roles exchanged."""
    packed = example.packed
    rows = packed.rows.copy()
    rows["upright"][:, 0] *= -1
    rows["hands"] = packed.rows["hands"][:, ::-1]
    hands = rows["hands"]
    hands["velocity"][..., 0] *= -1
    packed.kind.mirror(hands)
    return Example(example.label, example.name, PackedTracks(rows, packed.detector, packed.kind))
