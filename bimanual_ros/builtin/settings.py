"""Which ready-made gestures are on."""

from dataclasses import dataclass

from bimanual_ros.errors import InputError
from bimanual_ros.settings import Settings, setting

BUILTIN_LABELS = ("stop", "wave", "thumbs_up", "thumbs_down", "point", "time_out", "crossed_arms")


@dataclass(frozen=True)
class BuiltinSettings(Settings):
    builtin: tuple[str, ...] = setting(
        (), f"Ready-made gestures to recognise: all, or any of {', '.join(BUILTIN_LABELS)}."
    )

    def __post_init__(self) -> None:
        if isinstance(self.builtin, str):
            object.__setattr__(self, "builtin", tuple(self.builtin.replace(",", " ").split()))
        super().__post_init__()
        if unknown := [name for name in self.builtin if name not in ("all", *BUILTIN_LABELS)]:
            choices = ", ".join(("all", *BUILTIN_LABELS))
            raise InputError(f"setting builtin: there is no built-in gesture {unknown[0]!r}; the choices are {choices}")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(label for label in BUILTIN_LABELS if label in self.builtin or "all" in self.builtin)
