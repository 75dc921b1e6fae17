"""Settings of the posture stage and the gesture mouse."""

from dataclasses import dataclass

from bimanual_ros.errors import InputError
from bimanual_ros.settings import Settings, setting


@dataclass(frozen=True)
class PostureSettings(Settings):
    posture_time: float = setting(
        0.2, "How long a hand must show a shape before it counts as held.", unit="s", limits=(0, 5), live=True
    )
    pointer: bool = setting(False, "Run the gesture mouse.", live=True)
    pointer_hand: str = setting("right", "The hand that works the gesture mouse.", choices=("left", "right"), live=True)
    pointer_postures: tuple[str, ...] = setting(
        ("open", "fist", "pointing"),
        "The postures that move the pointer, press its left button and press its right.",
        live=True,
    )
    pointer_range: float = setting(
        1.5, "How far the hand moves for an axis to reach 1.", unit="hand sizes", limits=(0.5, 10), live=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not len(self.pointer_postures) == len(set(self.pointer_postures)) == 3:
            raise InputError(f"setting pointer_postures: {self.pointer_postures!r} is not three different postures")
