"""What a teacher should know about the examples."""

from dataclasses import dataclass

from bimanual_ros.segments.examples import IGNORED_LABEL, Example
from bimanual_ros.segments.model import Model
from bimanual_ros.segments.packed import OCCLUDED


@dataclass(frozen=True)
class Finding:
    label: str
    example: str | None
    text: str


def example_problem(example: Example) -> str | None:
    rows = example.packed.rows
    if example.label == IGNORED_LABEL:
        return None
    seen = rows["time"][(rows["hands"]["state"] >= OCCLUDED).any(axis=1)]
    if not len(seen):
        return "no hand was found"
    return "a hand was seen for less than 0.2 s" if len(seen) < 3 or seen[-1] - seen[0] < 0.2 else None


def review(model: Model) -> list[Finding]:
    return []
