"""Everything that was taught."""

from collections.abc import Mapping
from dataclasses import dataclass

from bimanual_ros.errors import InputError
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.hand_kind import HandKind


@dataclass(frozen=True)
class Model:
    id: str  # changes with the examples and the options
    labels: tuple[str, ...]  # of the gestures, sorted; none in a model of postures alone
    detector: str
    kind: HandKind
    options: TeachingSettings
    examples: tuple[Example, ...]
    fitted: Mapping[str, Array]  # the scorer's own

    def check_detector(self, name: str, kind: HandKind) -> None:
        if name != self.detector:
            raise InputError(f"the model was taught with the {self.detector} detector, not {name}")
        if kind is not self.kind and kind != self.kind:
            raise InputError(f"the {name} detector described its hands otherwise when the model was taught")
