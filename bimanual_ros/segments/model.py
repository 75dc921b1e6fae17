"""Everything that was taught."""

from dataclasses import dataclass

from bimanual_ros.geometry import Array
from bimanual_ros.segments.chains import Chains
from bimanual_ros.segments.examples import Example
from bimanual_ros.segments.settings import TeachingSettings


@dataclass(frozen=True)
class Calibration:
    """Turns a path's mean log ratios into evidence against "none of these"."""

    thresholds: Array  # channels x chains: the mean log ratios at which the odds are even
    temperature: float
    link_noise: float


@dataclass(frozen=True)
class Model:
    id: str
    labels: tuple[str, ...]
    detector: str
    options: TeachingSettings
    examples: tuple[Example, ...]
    chains: Chains | None  # None, like the calibration, in a model of postures alone
    calibration: Calibration | None
