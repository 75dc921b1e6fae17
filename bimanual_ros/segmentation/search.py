"""When and where to pay for the palm network. A search is zoomed to the size that a hand would have there.

In the order of their claims: a new scene is surveyed; a lost hand is sought where flow has taken it; a change that
could be a new hand is looked into at once; and now and then all other change, for a hand that was overlooked.
"""

import itertools
import math
from dataclasses import replace

from bimanual_ros.geometry import Array, Box, centre, enclosing
from bimanual_ros.segmentation.changes import Changes
from bimanual_ros.segmentation.faces import Face
from bimanual_ros.segmentation.networks import PALM_RESOLUTIONS
from bimanual_ros.segmentation.operator_rule import CHEST, OWN_SIDE, REACH, Operator
from bimanual_ros.segmentation.pair import Pair
from bimanual_ros.segmentation.picture import Picture, Window, square

SURVEY_GAP = 0.03  # s between searches of each kind
LOST_GAP = 0.075
NEW_GAP = 0.125  # so that a hand is reported within 0.2 s of appearing
OVERLOOKED_GAP = 0.45
CONTACT_GAP = 0.15  # in place of the last, while a hand may be behind the other
CONTACT_MEMORY = 1.5  # s

HAND_IN_WINDOW = 32.0  # px that a hand should measure in the network's input; below 20 it is often missed
UNKNOWN_HAND = 0.08  # of the picture's longest side: the size assumed when neither a face nor a hand is known
SIZE_MEMORY = 3.0  # s
SMALLEST_SPAN = 2.6  # hand sizes across a window
CHANGE_MARGIN = 1.0  # hand sizes added to what changed
OWN_CHANGE = 0.75  # hand sizes around a followed hand in which it explains all change
BODY_SPAN, BODY_DROP = 7.0, 2.6  # face sizes: the side of a window on the body, and its centre below the face
QUARTER_SPAN = 0.56  # of the picture's longest side
TILTS = (0.0, 0.5, -0.5)  # rad, in turn: a hand that is overlooked at one angle is often found at another

Look = tuple[Window, int]  # with the resolution at which to see it


class Search:
    def __init__(self, pair: Pair, operator: Operator) -> None:
        self._pair, self._operator = pair, operator
        self._new, self._overlooked = Changes(), Changes()
        self._survey: list[Window] | None = None
        self._tilts = itertools.cycle(TILTS)
        self._any_time = self._new_time = self._overlooked_time = self._size_time = -math.inf  # s
        self._size = 0.0  # px; 0 when unknown

    def plan(self, picture: Picture, changed: Array) -> Look | None:
        self._new.add(changed)
        self._overlooked.add(changed)
        self._note_size(picture.time)
        if sum(trail.sure for trail in self._pair.trails) == 2:
            self._survey = []
            if not self._operator.is_free(picture.time):
                self._new, self._overlooked = Changes(), Changes()
                return None
        look = self._surveying(picture) or self._for_new(picture) or self._for_lost(picture)
        look = look or self._for_overlooked(picture)
        if look:
            self._any_time = picture.time
        return look

    def _note_size(self, time: float) -> None:
        if self._pair.trails:
            self._size, self._size_time = max(trail.size for trail in self._pair.trails), time
        elif time - self._size_time > SIZE_MEMORY:
            self._size = self._operator.face.size if self._operator.face else 0.0

    def _surveying(self, picture: Picture) -> Look | None:
        if self._survey is None:
            self._survey = _survey(picture, self._operator.face)
        if not self._survey or picture.time - self._any_time < SURVEY_GAP:
            return None
        window = self._survey.pop(0)
        return self._zoomed(window, picture) if self._size else (window, PALM_RESOLUTIONS[-1])

    def _for_lost(self, picture: Picture) -> Look | None:
        missed = [trail for trail in self._pair.trails if trail.missed]
        if not missed or picture.time - self._any_time < LOST_GAP:
            return None
        return self._around(enclosing(*(square(*trail.centre, trail.size / 2) for trail in missed)), picture)

    def _for_new(self, picture: Picture) -> Look | None:
        if picture.time - self._new_time < NEW_GAP:
            return None
        self._new_time, face = picture.time, self._operator.face
        trails = self._pair.trails
        ignored = [square(*trail.centre, OWN_CHANGE * trail.size) for trail in trails if not trail.missed]
        return self._at(self._new, picture, [*ignored, face.box] if face else ignored, like=face)

    def _for_overlooked(self, picture: Picture) -> Look | None:
        time = picture.time
        gap = CONTACT_GAP if time - self._pair.last_contact < CONTACT_MEMORY else OVERLOOKED_GAP
        if time - self._overlooked_time < gap or time - self._any_time < LOST_GAP:
            return None
        self._overlooked_time = time
        look = self._at(self._overlooked, picture, [], like=None)
        return look and (replace(look[0], angle=next(self._tilts)), look[1])

    def _at(self, changes: Changes, picture: Picture, ignored: list[Box], like: Face | None) -> Look | None:
        face, trails, reach = self._operator.face, self._pair.trails, None
        if sum(trail.sure for trail in trails) == 2:  # both idle: only someone else's hand is of interest
            ignored = [*ignored, *(square(*trail.centre, 2 * OWN_CHANGE * trail.size) for trail in trails)]
            if face:
                ignored.append((face.x - OWN_SIDE * face.size, 0, face.x + OWN_SIDE * face.size, picture.height))
        elif face and not self._operator.is_free(picture.time):
            reach = square(face.x, face.y + CHEST * face.size, REACH * face.size)
        box = changes.take(picture, self._hand_size(picture), reach, ignored, like)
        return box and self._around(box, picture)

    def _around(self, box: Box, picture: Picture) -> Look:
        size = self._hand_size(picture)
        side = max(box[2] - box[0], box[3] - box[1]) + CHANGE_MARGIN * size
        return self._zoomed(picture.fitted(*centre(box), max(side, SMALLEST_SPAN * size)), picture)

    def _zoomed(self, window: Window, picture: Picture) -> Look:
        wanted = HAND_IN_WINDOW * window.side / self._hand_size(picture)
        affordable = PALM_RESOLUTIONS if self._size else PALM_RESOLUTIONS[:-1]
        return window, min(affordable, key=lambda resolution: abs(resolution - wanted))

    def _hand_size(self, picture: Picture) -> float:
        return self._size or UNKNOWN_HAND * picture.whole.side


def _survey(picture: Picture, face: Face | None) -> list[Window]:
    """Windows for the hands that are already there, and still, when a scene begins."""
    if face is None:
        side = QUARTER_SPAN * picture.whole.side
        quarters = [picture.fitted(x, y, side) for y in (picture.height, 0) for x in (0, picture.width)]
        return list(dict.fromkeys([picture.whole, *quarters]))
    body = picture.fitted(face.x, face.y + BODY_DROP * face.size, BODY_SPAN * face.size)
    before_face = picture.fitted(face.x, face.y, SMALLEST_SPAN * face.size)  # skin on skin takes a close look
    return list(dict.fromkeys([body, before_face, picture.whole]))
