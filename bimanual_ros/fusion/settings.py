"""When belief is enough to announce a gesture."""

from dataclasses import dataclass

from bimanual_ros.errors import InputError
from bimanual_ros.settings import Settings, setting

STRICTNESS_LIMITS = (0.01, 1000)


@dataclass(frozen=True)
class FusionSettings(Settings):
    network: str = setting("memory", "The belief network", choices=("tree", "memory", "loopy"))
    strictness: float = setting(
        1.0,
        "How many missed gestures one false command is as bad as, relative to the default",
        limits=STRICTNESS_LIMITS,
        live=True,
    )
    gesture_strictness: tuple[str, ...] = setting((), "Strictness of single gestures, each as label=number", live=True)
    wake_gesture: str = setting("", "The gesture that arms the others; with none, all are always armed", live=True)
    armed_time: float = setting(
        5.0, "How long the wake gesture arms the others", unit="s", limits=(0.5, 3600), live=True
    )
    always_armed: tuple[str, ...] = setting((), "Gestures that need no wake gesture, such as a stop", live=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.strictness_by_label()

    def strictness_by_label(self) -> dict[str, float]:
        low, high = STRICTNESS_LIMITS
        found = {}
        for entry in self.gesture_strictness:
            label, _, number = str(entry).rpartition("=")
            try:
                found[label] = float(number)
            except ValueError:
                found[label] = 0
            if not label or not low <= found[label] <= high:
                raise InputError(f"setting gesture_strictness: {entry!r} is not label=number, from {low} to {high}")
        return found

    def check_labels(self, labels: tuple[str, ...]) -> None:
        """A mistyped label would silently leave a gesture unguarded, or all of them unarmed."""
        named = {
            "gesture_strictness": tuple(self.strictness_by_label()),
            "wake_gesture": (self.wake_gesture,) if self.wake_gesture else (),
            "always_armed": self.always_armed,
        }
        for name, wanted in named.items():
            if unknown := [label for label in wanted if label not in labels]:
                others = f"only {', '.join(labels)}" if labels else "nor any other"
                raise InputError(f"setting {name}: the model has no gesture {unknown[0]!r}, {others}")
