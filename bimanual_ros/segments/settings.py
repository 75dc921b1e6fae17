"""How a model is taught, and how the segmenter follows a stream with it."""

from dataclasses import dataclass

from bimanual_ros.settings import Settings, setting


@dataclass(frozen=True)
class TeachingSettings(Settings):
    either_hand: bool = setting(False, "Accept each gesture in its mirror image too, with the hands' roles exchanged")
    scorer: str = setting("chains", "How movements are scored", choices=("chains", "discrete", "graph"))
    prefilter: bool = setting(False, "Have discrete or graph score only the gestures that start with a like shape")


@dataclass(frozen=True)
class SegmenterSettings(Settings):
    longest_gap: float = setting(
        0.5, "No movement is followed across a longer gap between frames", unit="s", limits=(0.05, 5)
    )
