"""The tracker's settings."""

from dataclasses import dataclass

from bimanual_ros.settings import Settings, setting


@dataclass(frozen=True)
class TrackerSettings(Settings):
    hidden_time: float = setting(
        0.5, "How long a hand that is out of sight is still reported, as hidden.", unit="s", limits=(0, 60)
    )
    occluded_time: float = setting(
        2.0, "How long a hand is believed to be behind the other with no sign of it.", unit="s", limits=(0, 60)
    )
