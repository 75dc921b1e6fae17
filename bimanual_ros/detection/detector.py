"""What a detector is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from bimanual_ros.detection.camera_motion import Motion
from bimanual_ros.detection.picture import Orientation, Picture
from bimanual_ros.errors import InputError
from bimanual_ros.geometry import Array, Box, centre
from bimanual_ros.records.detections import HandDetection
from bimanual_ros.records.hand_kind import HandKind


class Detector(ABC):
    """Finds hands in the upright picture's pixels. Only `name`, `kind` and `find` have to be given."""

    name: str  # a model keeps it, and refuses the hands of a detector with another
    kind: HandKind
    longest_gap = 0.0  # s that may pass between the last picture and the next; frames within that are not looked at
    region: tuple[float, ...] = (0.0, 0.0, 1.0, 1.0)  # the setting, which the stage keeps up to date
    heeds_region = False  # if not, the stage drops the hands that are outside it
    # `find` may keep these up to date.
    person = 0  # the operator's id; 0 when unknown
    roll = 0.0  # rad by which upright things lean clockwise in the picture; the hands' shapes are given without it
    backlight = 1.0  # how many times darker the operator is than the picture, so that fainter changes count
    hint = ""  # for the user: why hands may be going unseen

    @abstractmethod
    def find(self, picture: Picture, motion: Motion) -> tuple[Sequence[HandDetection], Box | None]:
        """The operator's hands, at most two, and their face if it is known."""

    def restart(self) -> None:  # noqa: B027
        """Forget the pictures so far. Called before the first one, and after every gap."""

    def picture(self, image: Array, orientation: Orientation, time: float) -> Picture:
        return Picture(image, orientation, time)


def within(hands: Sequence[HandDetection], region: tuple[float, ...], size: tuple[int, int]) -> list[HandDetection]:
    """Those whose centre lies in the region of a picture of this size. An edge of the picture bounds nothing."""

    def is_inside(hand: HandDetection) -> bool:
        shares = np.divide(centre(hand.box), size).clip(0, 1)
        return not ((shares < region[:2]).any() or (shares > region[2:]).any())

    return list(filter(is_inside, hands))


def check_face(face: Box | None) -> None:
    """Places and distances are measured in its size."""
    if face is not None and not (0 < face[2] - face[0] < np.inf and 0 < face[3] - face[1] < np.inf):
        raise InputError(f"a face must be left, top, right and bottom of a rectangle, not {face!r}")


def check_hands(hands: Sequence[HandDetection], kind: HandKind) -> None:
    """One bad value would stay in the tracker's filters, and in a model, for good."""
    if len(hands) > 2:
        raise InputError(f"{len(hands)} hands were given; give only the operator's, at most two")
    for hand in hands:
        for name, length in (("shape", kind.shape_length), ("silhouette", kind.silhouette_length)):
            if (given := getattr(getattr(hand, name), "shape", "no array")) != (length,):
                raise InputError(f"a hand's {name} must be a flat array of {length} values, not {given}")
        if len(hand.appearance) not in (0, kind.appearance_length):
            raise InputError(f"a hand's appearance has {len(hand.appearance)} values, not {kind.appearance_length}")
        if not np.isfinite(sum(hand.box) + hand.size + hand.score + hand.right_evidence + hand.shape.sum()):
            raise InputError("a hand has a value that is not finite")
        if hand.size <= 0:
            raise InputError(f"a hand's size must be above 0 px, not {hand.size:g}")
