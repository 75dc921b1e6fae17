"""Why a movement was a built-in gesture, or was not."""

from collections.abc import Iterable
from dataclasses import dataclass

from bimanual_ros.builtin.holds import SWINGS, Holds, shortfall
from bimanual_ros.builtin.rules import RULES
from bimanual_ros.records.tracks import HandTracks


@dataclass(frozen=True)
class Condition:
    text: str
    met: bool


def conditions(label: str, frames: Iterable[HandTracks]) -> list[Condition]:
    """The rule's conditions in the frame that came nearest to it, and last the time for which it must be shown."""
    rule, holds = RULES[label], Holds()
    readings, completion = [], 0.0
    for tracks in frames:
        completion = max([completion, *(hold.completion for hold in holds.step(tracks) if hold.label == label)])
        readings += holds.readings(label)
    if not readings:
        return [Condition("both hands are seen" if rule.hands == 2 else "a hand is seen", False)]
    nearest = min(readings, key=shortfall)
    lasting = f"it swings from side to side {SWINGS} times" if label == "wave" else f"it is held for {rule.hold:g} s"
    return [*(Condition(text, margin >= 0) for text, margin in nearest), Condition(lasting, completion >= 1)]
