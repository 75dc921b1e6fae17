"""How a model is taught."""

from dataclasses import dataclass

from bimanual_ros.settings import Settings, setting


@dataclass(frozen=True)
class TeachingSettings(Settings):
    either_hand: bool = setting(False, "Accept each gesture in its mirror image too, with the hands' roles exchanged")
    scorer: str = setting("chains", "How movements are scored", choices=("chains", "discrete", "graph"))
    prefilter: bool = setting(False, "Have discrete or graph score only the gestures that start with a like shape")
