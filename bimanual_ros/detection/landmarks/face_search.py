"""When and where to look for faces that are not known."""

import math

import cv2

from bimanual_ros.detection.camera_motion import Motion
from bimanual_ros.detection.landmarks.changes import Changes
from bimanual_ros.detection.landmarks.faces import Face, Faces
from bimanual_ros.detection.landmarks.frame_networks import FrameNetworks
from bimanual_ros.detection.landmarks.operator_rule import REACH, Hand, Operator
from bimanual_ros.detection.landmarks.pair import HandPair
from bimanual_ros.detection.picture import Picture, Window

FACE_GAP, IDLE_FACE_GAP = 1.5, 3.0  # s between searches for faces, with a hand in view and without
NEWCOMER_GAP = 0.25  # s between looks for a sign of a face that is not known
ARRIVAL = 0.02  # of the picture; someone who walks in or turns round changes more in a frame
STANDING = 0.2  # of that change; once it has fallen so far they stand, and may be about to gesture
FACE_SPAN = 2.5 * REACH  # hand sizes across the window in which a hand's owner is sought
OWNER_SPAN = 1.5 * REACH  # the same, where other faces are known
BODY = (-3.5, -2.0, 3.5, 10.0)  # face sizes from a face, within which its owner explains all change
NEWCOMER = 7.0  # face sizes; a person who walks in changes as much of the picture as a hand so large


class FaceSearch:
    def __init__(self, faces: Faces, operator: Operator, pair: HandPair) -> None:
        self._faces, self._operator, self._pair = faces, operator, pair
        self._most_changed = ARRIVAL  # the greatest share of the picture in any one frame since the last search
        self._newcomers, self._newcomers_time = Changes(), 0.0
        self._owner_sought = -math.inf  # s

    def when_due(self, networks: FrameNetworks, motion: Motion, followed: Hand | None) -> None:
        if self._operator.face is None:
            share = cv2.countNonZero(motion.changed) / motion.changed.size
            self._most_changed = max(self._most_changed, share)
            arrived = self._most_changed > ARRIVAL and share < STANDING * self._most_changed
            if arrived and not followed and networks.picture.time - self._faces.searched >= NEWCOMER_GAP:
                self._search(networks.picture.whole, networks)
            elif self._most_changed:
                self.around(networks, followed)
            if motion.cut:  # the first picture after a lamp or a fade may still be too dark
                self._most_changed = 1.0
        elif self._is_someone_unplaced(self._operator.face, networks.picture, motion):
            self.around(networks, None)

    def around(self, networks: FrameNetworks, hand: Hand | None) -> None:
        """With no hand, the whole picture. Nothing is done if the last search was too recent."""
        picture = networks.picture
        if hand and self._faces.known and picture.time - self._owner_sought >= FACE_GAP:
            # The wide search that found the other faces may have been too coarse for this one.
            self._owner_sought = picture.time
            window = picture.fitted(hand.x, hand.y - hand.size, OWNER_SPAN * hand.size)
        elif picture.time - self._faces.searched >= (FACE_GAP if hand or self._operator.face else IDLE_FACE_GAP):
            window = picture.fitted(hand.x, hand.y, FACE_SPAN * hand.size) if hand else picture.whole
        else:
            return
        self._search(window, networks)

    def _search(self, window: Window, networks: FrameNetworks) -> None:
        if self._faces.known:
            self._faces.search(window, networks)
        else:
            self._search_light_and_shade(window, networks)
        self._most_changed = 0.0

    def _search_light_and_shade(self, window: Window, networks: FrameNetworks) -> None:
        """With no face to take the gain from, the picture's dark part may hide one."""
        exposure = networks.exposure
        otherwise = exposure.backlight if self._pair.tracklets else 1.0
        for backlight in sorted({1.0, exposure.shadows()}):
            exposure.set_backlight(backlight)
            self._faces.search(window, networks)
            if self._faces.known:
                return
        exposure.set_backlight(otherwise)

    def _is_someone_unplaced(self, operator: Face, picture: Picture, motion: Motion) -> bool:
        """Whether the operator has left their place, or much has changed where nobody is known to be."""
        if picture.time - self._newcomers_time < NEWCOMER_GAP:
            return False
        self._newcomers_time, bodies = picture.time, [face.around(BODY) for face in self._faces.known]
        self._newcomers.add(motion.changed)
        return operator.missing or bool(self._newcomers.take(picture, NEWCOMER * operator.size, None, bodies))
