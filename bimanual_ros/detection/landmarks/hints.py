"""What to tell the user when hands may be going unseen."""

import math
from collections.abc import Sequence

from bimanual_ros.detection.landmarks.activity import Activity
from bimanual_ros.detection.landmarks.faces import Face
from bimanual_ros.detection.landmarks.tracklet import Tracklet

GLOVES_HINT = (
    "a face is seen and something moves before the body, but no hand is found; "
    "for gloves, set detector to skin and skin_patch to a picture of the glove"
)
DOTS_HINT = (
    "the picture is covered in dots, as from an infrared projector, so hands may be missed; "
    "switch the projector off, or use the colour image"
)
GESTURE_AREA = (-2.0, 0.7, 2.0, 3.5)  # face sizes from the face
HAND_SHARE = 0.04  # of that area, which a moving hand changes
UNEXPLAINED_TIME = 0.8  # s of such movement; a bare hand is found well within it
BARE_TIME = 5.0  # s after a hand was last found, in which none is taken to be gloved
REVIEW_TIME = 0.2  # s


class GloveSigns:
    def __init__(self) -> None:
        self._unexplained = self._reviewed = 0.0  # s
        self._bare = -math.inf  # s

    def review(self, face: Face | None, tracklets: Sequence[Tracklet], activity: Activity, time: float) -> bool:
        """Whether something has long moved as a hand would. With a face that moves too, it is the whole person."""
        if (elapsed := time - self._reviewed) >= REVIEW_TIME:
            self._reviewed = time
            if any(tracklet.sure for tracklet in tracklets):
                self._bare = time
            if face is None or time - self._bare < BARE_TIME:
                self._unexplained = 0.0
            elif activity.fills(face.around(GESTURE_AREA), HAND_SHARE) and not activity.fills(face.box):
                self._unexplained += elapsed
        return self._unexplained >= UNEXPLAINED_TIME
