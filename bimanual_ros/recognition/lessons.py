"""The examples as a scorer is taught from them: by gesture, and mirrored too if either hand may lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bimanual_ros.features.observations import layout_for
from bimanual_ros.features.outline import SILHOUETTE_SIDE, ShapeFeatures
from bimanual_ros.features.packed import PackedTracks
from bimanual_ros.recognition.chains.study import Study
from bimanual_ros.recognition.chains.takes import cut_takes
from bimanual_ros.recognition.examples import IGNORED_LABEL, Example
from bimanual_ros.recognition.settings import TeachingSettings

_HANDED_FEATURES = [ShapeFeatures._fields.index(name) for name in ("axis_sin", "protrusion_x")]


@dataclass(frozen=True)
class Lessons:
    labels: tuple[str, ...]
    detector: str
    options: TeachingSettings
    gestures: Sequence[Sequence[tuple[int, Example]]]  # by label; an example and its mirror image share the number
    ignored: Sequence[Example]

    @classmethod
    def of(cls, examples: Sequence[Example], detector: str, options: TeachingSettings) -> "Lessons":
        """The numbers are the indices in `examples`."""
        by_label: dict[str, list[tuple[int, Example]]] = {}
        for number, example in enumerate(examples):
            if example.is_gesture or (example.label == IGNORED_LABEL and example.shows_a_hand):
                ways = [example, mirrored(example)] if options.either_hand else [example]
                by_label.setdefault(example.label, []).extend((number, way) for way in ways)
        ignored = [example for _, example in by_label.pop(IGNORED_LABEL, [])]
        labels = tuple(sorted(by_label))
        return cls(labels, detector, options, [by_label[label] for label in labels], ignored)

    @cached_property
    def studies(self) -> list[Study]:
        return [Study(cut_takes(examples), layout_for(self.detector)) for examples in self.gestures]


def mirrored(example: Example) -> Example:
    """The same performance with the hands' roles exchanged."""
    rows, detector = example.packed.rows.copy(), example.packed.detector
    rows["upright"][:, 0] *= -1
    rows["hands"] = example.packed.rows["hands"][:, ::-1]
    hands = rows["hands"]
    hands["velocity"][..., 0] *= -1
    if detector == "learned":
        hands["shape"][..., ::3] *= -1
        hands["appearance"] = 0  # that of the mirror image is unknown
    else:
        hands["shape"][..., _HANDED_FEATURES] *= -1
        squares = hands["silhouette"].reshape(len(rows), 2, SILHOUETTE_SIDE, SILHOUETTE_SIDE)
        hands["silhouette"] = np.flip(squares, axis=-1).reshape(len(rows), 2, -1)
    return Example(example.label, example.name, PackedTracks(rows, detector))
