"""The gesture mouse (thesis 3.3): postures work two buttons, and the hand's place works two axes."""

import math
from enum import Enum

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.postures.features import palm_place
from bimanual_ros.postures.settings import PostureSettings
from bimanual_ros.records.postures import Pointer
from bimanual_ros.records.tracks import HandTrack, HandTracks

DEAD_ZONE = 0.2  # hand sizes from the centre within which tremor moves no axis
SMOOTHING = 0.08  # s; the time constant of the axes' low-pass filter
CHANGE_TIME = 0.7  # s for which a hand between two shapes keeps its centre; it commands nothing meanwhile


class Buttons(Enum):
    """The thesis's states 1 to 4, valued as Joy's buttons."""

    NONE = (0, 0)
    LEFT = (1, 0)
    RIGHT = (0, 1)
    BOTH = (1, 1)


# The next state for the shapes A, B and C (figure 3.15).
TRANSITIONS = {
    Buttons.NONE: (Buttons.NONE, Buttons.LEFT, Buttons.RIGHT),
    Buttons.LEFT: (Buttons.NONE, Buttons.LEFT, Buttons.BOTH),
    Buttons.RIGHT: (Buttons.NONE, Buttons.LEFT, Buttons.RIGHT),
    Buttons.BOTH: (Buttons.NONE, Buttons.NONE, Buttons.BOTH),
}


class GestureMouse:
    """A joystick whose centre is where the hand first shows shape A. Nothing moves or is pressed before that."""

    def __init__(self, settings: PostureSettings) -> None:
        self._settings = settings
        self.release()

    def release(self) -> None:
        self._buttons = Buttons.NONE
        self._centre: Array | None = None  # px
        self._offset = np.zeros(2)  # hand sizes, upright
        self._time = 0.0

    def step(self, tracks: HandTracks, hand: HandTrack | None, posture: str | None) -> Pointer:
        """`hand` is None unless the pointer's hand is seen in this frame."""
        shapes, view = self._settings.pointer_postures, tracks.view
        if hand is None or (posture not in shapes and tracks.moment.time - self._time > CHANGE_TIME):
            self.release()
        if self._centre is not None:
            # The centre stays with the scene, or a robot that turns as told would move the stick itself.
            self._centre = view.camera_motion @ (*self._centre, 1)
        if hand is None or posture not in shapes or (self._centre is None and posture != shapes[0]):
            return Pointer(tracks.moment)
        place = palm_place(hand, view)
        if self._centre is None:
            self._centre = place
        weight = 1 - math.exp(-(tracks.moment.time - self._time) / SMOOTHING)
        self._offset += weight * (view.upright @ (place - self._centre) / hand.size - self._offset)
        self._time = tracks.moment.time
        self._buttons = TRANSITIONS[self._buttons][shapes.index(posture)]
        # The person faces the camera, so the picture's right is their left.
        rightward, downward = self._offset.tolist()
        return Pointer(tracks.moment, (self._axis(rightward), self._axis(-downward)), self._buttons.value)

    def _axis(self, offset: float) -> float:
        deflection = (abs(offset) - DEAD_ZONE) / (self._settings.pointer_range - DEAD_ZONE)
        return math.copysign(min(deflection, 1.0), offset) if deflection > 0 else 0.0
