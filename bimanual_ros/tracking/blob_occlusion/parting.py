"""Which hand is which when a blob falls apart: the thesis's two rules, weighed with further cues."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.records.detections import HandDetection
from bimanual_ros.tracking.blob_occlusion.cues import motion_cues, shape_cues
from bimanual_ros.tracking.blob_occlusion.occlusion import Occlusion
from bimanual_ros.tracking.blob_occlusion.pause_rule import PauseRule
from bimanual_ros.tracking.blob_occlusion.velocity_models import HyperClass, VelocityModels
from bimanual_ros.tracking.rectangle import offset

# Written by `python -m bimanual_ros.scenes.train_occlusion_models`.
MODELS_FILE = Path(__file__).with_name("occlusion_models.json")

SUREST = 7.0  # log odds
RULE_ODDS = 1.2  # log odds that one of the thesis's rules is right: each errs in 23% of generated occlusions


@dataclass(frozen=True)
class PartingModels:
    """Each method gives log odds that `first` and `second` are the occlusion's hands, in that order."""

    rule: PauseRule
    velocity_models: VelocityModels
    weights: dict[str, float]  # of the cues

    def by_pause_rule(self, occlusion: Occlusion, first: HandDetection, second: HandDetection) -> float:
        axis, returned = self.rule.verdict(np.array(occlusion.velocities))
        return same_order(occlusion, first, second, axis) * (1 if returned else -1)

    def by_velocity_models(self, occlusion: Occlusion, first: HandDetection, second: HandDetection) -> float:
        axis, returned = self.velocity_models.verdict(np.array(occlusion.velocities))
        return same_order(occlusion, first, second, axis) * math.tanh(returned)

    def by_all_cues(self, occlusion: Occlusion, first: HandDetection, second: HandDetection) -> float:
        total = sum(self.weights[name] * cue for name, cue in self.cues(occlusion, first, second).items())
        return max(-SUREST, min(total, SUREST))

    def cues(self, occlusion: Occlusion, first: HandDetection, second: HandDetection) -> dict[str, float]:
        """Each changes its sign when `first` and `second` change places."""
        return {
            "pause rule": self.by_pause_rule(occlusion, first, second),
            "velocity models": self.by_velocity_models(occlusion, first, second),
            **motion_cues(occlusion, first, second),
            **shape_cues(occlusion, first, second),
        }


def same_order(occlusion: Occlusion, first: HandDetection, second: HandDetection, axis: int) -> int:
    """1 if along this axis the hands leave in the order in which they came, else -1."""
    return 1 if occlusion.entry[axis] * offset(first.box, second.box)[axis] >= 0 else -1


def save_models(models: PartingModels, path: Path) -> None:
    def listed(values: Array) -> list[float]:
        return values.round(5).tolist()

    chains = {
        name: [{"means": listed(chain.means), "covariances": listed(chain.covariances)} for chain in by_axis]
        for name, by_axis in vars(models.velocity_models).items()
    }
    stored = {"rule": vars(models.rule), "weights": models.weights, **chains}
    path.write_text("{\n" + ",\n".join(f'"{name}": {json.dumps(part)}' for name, part in stored.items()) + "\n}\n")


@cache
def load_models(path: Path = MODELS_FILE) -> PartingModels:
    stored = json.loads(path.read_text())
    pauses, passes = (tuple(HyperClass(**chain) for chain in stored[name]) for name in ("pauses", "passes"))
    return PartingModels(PauseRule(**stored["rule"]), VelocityModels(pauses, passes), stored["weights"])


def weigh_pauses(occlusion: Occlusion, first: HandDetection, second: HandDetection) -> float:
    """The thesis's two rules alone, which need no silhouettes."""
    models = load_models()
    verdicts = (rule(occlusion, first, second) for rule in (models.by_pause_rule, models.by_velocity_models))
    return RULE_ODDS * sum(verdicts) / 2  # they err on the same occlusions, and so count as one


def weigh_parting(occlusion: Occlusion, first: HandDetection, second: HandDetection) -> float:
    return load_models().by_all_cues(occlusion, first, second)
