"""How a model is taught."""

from dataclasses import dataclass

from bimanual_ros.errors import InputError
from bimanual_ros.recognition.scorers import SCORERS
from bimanual_ros.settings import Settings, setting


@dataclass(frozen=True)
class TeachingSettings(Settings):
    either_hand: bool = setting(False, "Accept each gesture in its mirror image too, with the hands' roles exchanged")
    scorer: str = setting("chains", "How movements are scored", choices=tuple(SCORERS))
    prefilter: bool = setting(False, "Have discrete or graph score only the gestures that start with a like shape")

    def check(self) -> None:
        """Not on construction, since `scorer` may yet come from a model that is added to."""
        if self.prefilter and self.scorer not in ("discrete", "graph"):
            raise InputError(
                f"setting prefilter: needs the discrete or graph scorer; {self.scorer} cuts out no movement"
            )
