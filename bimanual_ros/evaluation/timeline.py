"""A recording's segments and belief over time, kept only where they change."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bimanual_ros.geometry import Array

BELIEF_STEP = 0.04  # a smaller change would not show on the page


@dataclass
class Timeline:
    """Each entry lasts until the next. Times are seconds from the recording's first frame."""

    parts: list[tuple[float, str]] = field(default_factory=list)
    beliefs: list[tuple[float, str, float]] = field(default_factory=list)  # in the leading gesture; "" for none

    def add(self, time: float, part: str, root: Array, labels: Sequence[str]) -> None:
        """`root` is fusion's belief: one entry a label, then "none of these"."""
        parts, beliefs = self.parts, self.beliefs
        if not parts or parts[-1][1] != part:
            parts.append((time, part))
        label, belief = "", 0.0
        if labels and root[leader := int(root[: len(labels)].argmax())] >= BELIEF_STEP:
            label, belief = labels[leader], float(root[leader])
        if not beliefs or beliefs[-1][1] != label or abs(beliefs[-1][2] - belief) >= BELIEF_STEP:
            beliefs.append((time, label, belief))
