"""When and where to pay for the palm network. A search is zoomed to the size that a hand would have there.

A frame gets one at most. In the order of their claims: the survey of a new scene; a change that could be a new hand;
the place to which flow has taken a lost hand; a closer look at a small change; the place behind a lone hand; and all
other change, for a hand that was overlooked.
"""

import itertools
import math
from dataclasses import dataclass, replace

from bimanual_ros.geometry import Array, Box, centre, enclosing
from bimanual_ros.segmentation.changes import Changes
from bimanual_ros.segmentation.faces import Face
from bimanual_ros.segmentation.networks import PALM_RESOLUTIONS
from bimanual_ros.segmentation.operator_rule import CHEST, OWN_SIDE, REACH, Operator
from bimanual_ros.segmentation.pair import Pair
from bimanual_ros.segmentation.picture import Picture, Window, square
from bimanual_ros.segmentation.trail import FAST, Trail

SURVEY_GAP = 0.03  # s between searches of each kind
LOST_GAP = 0.075
NEW_GAP = 0.125  # so that a hand is reported within 0.2 s of appearing
CLOSER_GAP = 0.03
BEHIND_GAP = 0.25
OVERLOOKED_GAP = 0.6
CONTACT_GAP = 0.2  # in place of the last, while a hand may be behind the other
CONTACT_MEMORY = 1.5  # s
STILL_TIME = 0.5  # s without change, after which a small one is worth a closer look
BEHIND_PATIENCE = 0.8  # s for which the search behind a still hand goes on

HAND_IN_WINDOW = 32.0  # px that a hand should measure in the network's input; below 20 it is often missed
UNKNOWN_HAND = 48.0  # px, assumed when neither a face nor a hand is known; a larger one makes a larger change
SIZE_MEMORY = 3.0  # s
SMALLEST_SPAN = 2.6  # hand sizes across a window
CHANGE_MARGIN = 1.0  # hand sizes added to what changed
OWN_CHANGE = 0.75  # hand sizes around a followed hand in which it explains all change
BODY_SPAN, BODY_DROP = 7.0, 2.6  # face sizes: the side of a window on the body, and its centre below the face
QUARTER_SPAN = 0.56  # of the picture's longest side
CLOSER_ZOOMS = (0.62, 0.5)
TILTS = (0.0, 0.5, -0.5)  # rad, in turn: a hand that is overlooked at one angle is often found at another


@dataclass(frozen=True, slots=True)
class Look:
    window: Window
    resolution: int
    behind: Trail | None = None  # a hand to paint over


class Search:
    def __init__(self, pair: Pair, operator: Operator) -> None:
        self._pair, self._operator = pair, operator
        self._new, self._overlooked = Changes(), Changes()
        self._survey: list[Window] | None = None
        self._closer: list[Window] = []
        self._tilts = itertools.cycle(TILTS)
        self._any_time = self._new_time = self._stir_time = -math.inf  # s
        self._behind_time = self._overlooked_time = self._size_time = -math.inf  # s
        self._size = 0.0  # px; 0 when unknown

    @property
    def deserted(self) -> bool:
        """No face is in view, and no hand has lately been."""
        return not self._size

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
        look = look or self._closer_look(picture) or self._behind_a_hand(picture) or self._for_overlooked(picture)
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
        return Look(window, PALM_RESOLUTIONS[-1]) if self.deserted else self._zoomed(window)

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
        look = self._at(self._new, picture, [*ignored, face.box] if face else ignored, like=face)
        if look:
            sudden, self._stir_time = picture.time - self._stir_time > STILL_TIME, picture.time
            small = sudden and self.deserted and look.window.side <= SMALLEST_SPAN * UNKNOWN_HAND
            self._closer = [replace(look.window, side=zoom * look.window.side) for zoom in CLOSER_ZOOMS if small]
        return look

    def _closer_look(self, picture: Picture) -> Look | None:
        """With no face or hand to give the scale, a small change may be a hand that is smaller than assumed."""
        if not (self._closer and self.deserted) or picture.time - self._any_time < CLOSER_GAP:
            return None
        return self._tilted(Look(self._closer.pop(0), PALM_RESOLUTIONS[0]))

    def _behind_a_hand(self, picture: Picture) -> Look | None:
        """Of two hands that touch, the palm network reports one."""
        time, trails = picture.time, [trail for trail in self._pair.trails if not trail.missed]
        if len(trails) != 1 or time - self._behind_time < BEHIND_GAP or time - self._any_time < LOST_GAP:
            return None
        (trail,) = trails
        if trail.idle or trail.speed > FAST or time - trail.moved > BEHIND_PATIENCE:
            return None
        self._behind_time = time
        return self._tilted(Look(Window(*trail.centre, SMALLEST_SPAN * trail.size), PALM_RESOLUTIONS[0], trail))

    def _tilted(self, look: Look) -> Look:
        return replace(look, window=replace(look.window, angle=next(self._tilts)))

    def _for_overlooked(self, picture: Picture) -> Look | None:
        time = picture.time
        gap = CONTACT_GAP if time - self._pair.last_contact < CONTACT_MEMORY else OVERLOOKED_GAP
        if time - self._overlooked_time < gap or time - self._any_time < LOST_GAP:
            return None
        self._overlooked_time = time
        if self.deserted:  # then the search for new hands leaves nothing out
            self._overlooked = Changes()
            return None
        look = self._at(self._overlooked, picture, [], like=None)
        return look and self._tilted(look)

    def _at(self, changes: Changes, picture: Picture, ignored: list[Box], like: Face | None) -> Look | None:
        face, trails, reach = self._operator.face, self._pair.trails, None
        if sum(trail.sure for trail in trails) == 2:  # both idle: only someone else's hand is of interest
            ignored = [*ignored, *(square(*trail.centre, 2 * OWN_CHANGE * trail.size) for trail in trails)]
            if face:
                ignored.append((face.x - OWN_SIDE * face.size, 0, face.x + OWN_SIDE * face.size, picture.height))
        elif face and not self._operator.is_free(picture.time):
            reach = square(face.x, face.y + CHEST * face.size, REACH * face.size)
        box = changes.take(picture, self._hand_size, reach, ignored, like)
        return box and self._around(box, picture)

    def _around(self, box: Box, picture: Picture) -> Look:
        size = self._hand_size
        side = max(box[2] - box[0], box[3] - box[1]) + CHANGE_MARGIN * size
        return self._zoomed(picture.fitted(*centre(box), max(side, SMALLEST_SPAN * size)))

    def _zoomed(self, window: Window) -> Look:
        wanted = HAND_IN_WINDOW * window.side / self._hand_size
        affordable = PALM_RESOLUTIONS if self._operator.face else PALM_RESOLUTIONS[:-1]
        return Look(window, min(affordable, key=lambda resolution: abs(resolution - wanted)))

    @property
    def _hand_size(self) -> float:
        return self._size or UNKNOWN_HAND


def _survey(picture: Picture, face: Face | None) -> list[Window]:
    """Windows for the hands that are already there, and still, when a scene begins."""
    if face is None:
        side = QUARTER_SPAN * picture.whole.side
        quarters = [picture.fitted(x, y, side) for y in (picture.height, 0) for x in (0, picture.width)]
        return list(dict.fromkeys([picture.whole, *quarters]))
    body = picture.fitted(face.x, face.y + BODY_DROP * face.size, BODY_SPAN * face.size)
    before_face = picture.fitted(face.x, face.y, SMALLEST_SPAN * face.size)  # skin on skin takes a close look
    return list(dict.fromkeys([body, before_face, picture.whole]))
