"""What a user may set about finding hands."""

from dataclasses import dataclass

from bimanual_ros.detection.detectors import DETECTORS
from bimanual_ros.errors import InputError
from bimanual_ros.settings import Settings, setting

FASTER, EIGHT_BIT, FLOAT = "auto", "8-bit", "float"


@dataclass(frozen=True)
class SegmentationSettings(Settings):
    detector: str = setting(
        "learned",
        "How hands are found: by networks, by their colour, or as bright shapes in a dark room.",
        choices=tuple(DETECTORS),
    )
    model_dir: str = setting(
        "", "Folder with the networks' files, for a robot that cannot download them. Empty: the user's cache."
    )
    arithmetic: str = setting(
        FASTER,
        "How the hand networks compute. `auto`: whichever is faster on this processor, timed on first use.",
        choices=(FASTER, EIGHT_BIT, FLOAT),
    )
    mirrored: bool = setting(False, "The video shows left and right exchanged, as a mirror does.")
    rotation: int = setting(
        0, "The clockwise turn that makes the picture upright.", unit="degrees", choices=(0, 90, 180, 270)
    )
    region: tuple[float, ...] = setting(
        (0.0, 0.0, 1.0, 1.0),
        "Left, top, right and bottom of the part of the upright picture in which the operator stands.",
        unit="shares of the picture",
        limits=(0, 1),
        live=True,
    )
    skin_patch: str = setting(
        "", "For `skin`: a picture that shows nothing but the glove. Empty: the colour is learnt from bare hands."
    )
    threshold_level: int = setting(
        0, "For `threshold`: the grey level above which a pixel is a hand. 0: automatic.", limits=(0, 254)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.region) != 4 or self.region[0] >= self.region[2] or self.region[1] >= self.region[3]:
            raise InputError(f"setting region: {self.region!r} is not left, top, right, bottom of a rectangle")
