"""Everything that was taught."""

from collections.abc import Mapping
from dataclasses import dataclass

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.settings import TeachingSettings


@dataclass(frozen=True)
class Model:
    id: str  # changes with the examples and the options
    labels: tuple[str, ...]  # of the gestures, sorted; none in a model of postures alone
    detector: str
    options: TeachingSettings
    examples: tuple[Example, ...]
    fitted: Mapping[str, Array]  # the scorer's own
