"""When and where to run the palm network. A search is zoomed to the size that a hand would have there.

A frame gets one at most. In order of priority: a change before someone nearer than the operator; the survey of a new
scene; a change that could be a new hand; the place where the hands met; the place to which flow has taken a lost hand;
a closer look at a small change; the place behind a lone hand; and all other change, for a hand that was overlooked.

A change could be a new hand unless it is the head, a followed hand's arm, or where a search has just been in vain.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bimanual_ros.detection.landmarks.changes import Changes, FreshChanges
from bimanual_ros.detection.landmarks.faces import Face
from bimanual_ros.detection.landmarks.networks.inference import PALM_RESOLUTIONS
from bimanual_ros.detection.landmarks.operator_rule import CHEST, OWN_SIDE, REACH, SHOULDER, WAIST, Operator
from bimanual_ros.detection.landmarks.pair import HandPair
from bimanual_ros.detection.landmarks.tracklet import FAST, Tracklet
from bimanual_ros.detection.picture import Picture, Window, square
from bimanual_ros.geometry import Array, Box, centre, enclosing

# Each gap is the least time, in seconds, before a search of that kind.
SURVEY_GAP = 0.03
LOST_GAP = 0.075  # for a missed hand; also the least rest after any search before one of low priority
NEW_GAP = 0.125  # so that a hand is reported within 0.2 s of appearing
PURSUING_GAP = 0.06  # replaces it while something keeps entering new places beside a person
RIVAL_GAP = 0.06  # their hand is not followed while it rises, so each frame lost is part of a gesture
EMERGING_GAP, EMERGING_TRIES = 0.03, 4  # replaces NEW_GAP for so many tries, while a hand may cover the other
CLOSER_GAP = 0.03
BEHIND_GAP, LONGEST_BEHIND_GAP = 0.25, 1.0  # it doubles while there is no sign of a second hand
OVERLOOKED_GAP, LONGEST_OVERLOOKED_GAP = 0.8, 2.4  # it doubles while an arm keeps changing the picture
CONTACT_GAP = 0.2  # replaces OVERLOOKED_GAP after the hands have touched
CONTACT_MEMORY = 1.5  # s after contact for which CONTACT_GAP applies
EXPECTING_TIME = 0.6  # s in which a hand that was glimpsed on its way comes to where it can be read
CLOSER_TIME = 1.0  # s after which a small change is worth a closer look again
BEHIND_PATIENCE = 0.8  # s for which the search behind a still hand goes on

HAND_IN_WINDOW = 32.0  # px that a hand should measure in the network's input; below 20 it is often missed
UNKNOWN_HAND = 48.0  # px, assumed when neither a face nor a hand is known; a larger one makes a larger change
SMALL_CHANGE = 4 * UNKNOWN_HAND  # px; a change whose window is no larger gets a closer look
SIZE_MEMORY = 3.0  # s for which the size of the last hand sets the zoom
SMALLEST_SPAN = 2.6  # hand sizes across a window
CHANGE_MARGIN = 1.0  # hand sizes added to what changed
OWN_CHANGE = 0.75  # hand sizes around a followed hand in which it explains all change
BODY_SPAN, BODY_DROP = 7.0, 2.6  # face sizes: the side of a window on the body, and its centre below the face
RAISED_AREA = (-3.0, -1.5, 3.0, WAIST)  # face sizes from the face: where its owner raises a hand
HEAD = (-0.8, -1.0, 0.8, 0.8)  # face sizes from the face; a hand changes more than that on its way there
ARM = 1.3  # hand or face sizes around a hand and its shoulder, within which the arm between them stays
QUARTER_SPAN = 0.56  # of the picture's longest side
CLOSER_ZOOMS = (0.62, 0.5)  # sides of the two closer windows, as shares of the first window's


@dataclass(frozen=True, slots=True)
class SearchWindow:
    window: Window
    resolution: int
    behind: Tracklet | None = None  # a hand to paint over


class Search:
    def __init__(self, pair: HandPair, operator: Operator) -> None:
        self._pair, self._operator = pair, operator
        self._new, self._overlooked = FreshChanges(), Changes()
        self._rivals, self._rival_time = Changes(), -math.inf
        self._survey: list[Window] | None = None
        self._closer: list[Window] = []
        self._any_time = self._new_time = self._closer_time = -math.inf  # s
        self._behind_time = self._overlooked_time = self._size_time = -math.inf  # s
        self._overlooked_gap, self._behind_gap = OVERLOOKED_GAP, BEHIND_GAP
        self._emerging_tries = 0
        self._pursued = self._expected = -math.inf  # s
        self._size = 0.0  # px; 0 when unknown

    @property
    def nobody_in_view(self) -> bool:
        """No face is in view, and no hand has lately been."""
        return not self._size

    @property
    def under_way(self) -> bool:
        """More searches are due in the very next frames."""
        return bool(self._survey or (self._closer and self.nobody_in_view))

    def plan(self, picture: Picture, changed: Array, rivals: Sequence[Face] = ()) -> SearchWindow | None:
        self._new.add(changed)
        self._overlooked.add(changed)
        self._note_size(picture.time)
        if rivals and (search := self._for_rivals(picture, changed, rivals)):
            return search
        if self._pair.complete:
            self._survey = []
        if self._pair.accounted_for and not self._operator.is_free(picture.time):
            self._new, self._overlooked, self._overlooked_time = FreshChanges(), Changes(), picture.time
        search = self._surveying(picture) or self._for_new(picture) or self._for_left_behind(picture)
        search = search or self._for_lost(picture) or self._closer_look(picture)
        search = search or self._behind_a_hand(picture) or self._for_overlooked(picture)
        if search:
            self._any_time = picture.time
        return search

    def expect_hand(self, time: float) -> None:
        """Something like a hand was seen, and is not followed. For a while, no change is passed over."""
        self._expected, self._behind_gap = time, BEHIND_GAP

    def expects_hand(self, time: float) -> bool:
        return time - self._expected < EXPECTING_TIME

    def found_hand(self) -> None:
        self._expected = -math.inf

    def _note_size(self, time: float) -> None:
        if self._pair.tracklets:
            self._size, self._size_time = max(tracklet.size for tracklet in self._pair.tracklets), time
        elif time - self._size_time > SIZE_MEMORY:
            self._size = self._operator.face.size if self._operator.face else 0.0

    def _surveying(self, picture: Picture) -> SearchWindow | None:
        if self._survey is None:
            self._survey = _survey(picture, self._operator.face)
        if not self._survey or picture.time - self._any_time < SURVEY_GAP:
            return None
        window, self._overlooked_time = self._survey.pop(0), picture.time
        unzoomed = self.nobody_in_view or window == picture.whole  # a hand may be of any size
        return SearchWindow(window, PALM_RESOLUTIONS[-1]) if unzoomed else self._zoomed(window)

    def _for_rivals(self, picture: Picture, changed: Array, rivals: Sequence[Face]) -> SearchWindow | None:
        self._rivals.add(changed)
        if picture.time - self._rival_time < RIVAL_GAP:
            return None
        self._rival_time, size = picture.time, min(face.size for face in rivals)
        followed = (square(*each.centre, OWN_CHANGE * each.size) for each in self._pair.tracklets)
        area = enclosing(*(face.around(RAISED_AREA) for face in rivals))
        box = self._rivals.take(picture, size, area, [*followed, *(face.box for face in rivals)])
        return box and self._around(box, picture, size)

    def _for_lost(self, picture: Picture) -> SearchWindow | None:
        missed = [each for each in self._pair.tracklets if each.missed and not (each.idle and each.sinking)]
        if any(not each.idle or each.travelled for each in missed):
            self._expected = picture.time
        # A fast hand is probably still too blurred for the networks.
        blurred = all(tracklet.speed > FAST for tracklet in missed)
        if not missed or picture.time - self._any_time < (NEW_GAP if blurred else LOST_GAP):
            return None
        return self._around(enclosing(*(square(*tracklet.centre, tracklet.size / 2) for tracklet in missed)), picture)

    def _for_left_behind(self, picture: Picture) -> SearchWindow | None:
        place = self._pair.take_uncovered_place(picture.time)
        return place and self._around(square(*place, 0), picture)

    def _for_new(self, picture: Picture) -> SearchWindow | None:
        covered = self._pair.may_cover(picture.time) and not all(each.idle for each in self._pair.tracklets)
        gap = EMERGING_GAP if covered and self._emerging_tries < EMERGING_TRIES else NEW_GAP
        if self._new_time - self._pursued < NEW_GAP and not self.nobody_in_view:
            gap = min(gap, PURSUING_GAP)
        if picture.time - self._new_time < gap:
            return None
        self._new_time, face = picture.time, self._operator.face
        ignored = [square(*each.centre, OWN_CHANGE * each.size) for each in self._pair.seen]
        if covered:
            self._behind_gap = BEHIND_GAP
        if covered or self.expects_hand(picture.time) or not (face or self.nobody_in_view):
            self._new.look_again()
        elif face:
            arms = (_arm(each, face) for each in self._pair.tracklets if each.travelled and each.lately_sure)
            ignored += [face.around(HEAD), *arms]
        box = self._change(self._new, picture, ignored, like=face)
        self._emerging_tries = self._emerging_tries + 1 if box and covered else 0
        if not box:
            return None
        self._pursued = picture.time
        search = self._around(box, picture)
        if (
            self.nobody_in_view
            and search.window.side <= SMALL_CHANGE
            and picture.time - self._closer_time > CLOSER_TIME
        ):
            self._closer, self._closer_time = _both_ends(box, search.window.side), picture.time
        return search

    def _closer_look(self, picture: Picture) -> SearchWindow | None:
        """With no face or hand to give the scale, a small change may be a hand that is smaller than assumed."""
        if not (self._closer and self.nobody_in_view) or picture.time - self._any_time < CLOSER_GAP:
            return None
        return SearchWindow(self._closer.pop(0), PALM_RESOLUTIONS[0])

    def _behind_a_hand(self, picture: Picture) -> SearchWindow | None:
        """Of two hands that touch, the palm network reports one."""
        time, tracklets = picture.time, self._pair.seen
        gap = NEW_GAP if self.expects_hand(time) else self._behind_gap
        if len(tracklets) != 1 or time - self._behind_time < gap or time - self._any_time < LOST_GAP:
            return None
        (tracklet,) = tracklets
        if tracklet.idle or tracklet.speed > FAST or time - tracklet.moved > BEHIND_PATIENCE:
            return None
        self._behind_time, self._behind_gap = time, min(2 * self._behind_gap, LONGEST_BEHIND_GAP)
        return SearchWindow(Window(*tracklet.centre, SMALLEST_SPAN * tracklet.size), PALM_RESOLUTIONS[0], tracklet)

    def _for_overlooked(self, picture: Picture) -> SearchWindow | None:
        time, tracklets = picture.time, self._pair.tracklets
        busy, at_contact = not self._operator.is_free(time), time - self._pair.last_contact < CONTACT_MEMORY
        # With nobody in view, the search for new hands leaves nothing out.
        if self.nobody_in_view or (busy and sum(tracklet.sure for tracklet in tracklets) == 2):
            self._overlooked, self._overlooked_time = Changes(), time
        gap = CONTACT_GAP if at_contact else self._overlooked_gap
        if time - self._overlooked_time < gap or time - self._any_time < LOST_GAP:
            return None
        self._overlooked_time = time
        box = self._change(self._overlooked, picture, [], like=self._operator.face if busy and not at_contact else None)
        self._overlooked_gap = min(2 * gap, LONGEST_OVERLOOKED_GAP) if box and tracklets else OVERLOOKED_GAP
        return box and self._around(box, picture)

    def _change(self, changes: Changes, picture: Picture, ignored: list[Box], like: Face | None) -> Box | None:
        face, tracklets, reach = self._operator.face, self._pair.tracklets, None
        if self._pair.complete:  # both idle: only someone else's hand is of interest
            ignored = [*ignored, *(square(*tracklet.centre, 2 * OWN_CHANGE * tracklet.size) for tracklet in tracklets)]
            if face:
                ignored.append((face.x - OWN_SIDE * face.size, 0, face.x + OWN_SIDE * face.size, picture.height))
        elif face and not self._operator.is_free(picture.time):
            reach = square(face.x, face.y + CHEST * face.size, REACH * face.size)
        return changes.take(picture, self._hand_size, reach, ignored, like)

    def _around(self, box: Box, picture: Picture, hand_size: float = 0.0) -> SearchWindow:
        size = hand_size or self._hand_size
        side = max(box[2] - box[0], box[3] - box[1]) + CHANGE_MARGIN * size
        return self._zoomed(picture.fitted(*centre(box), max(side, SMALLEST_SPAN * size)), size)

    def _zoomed(self, window: Window, hand_size: float = 0.0) -> SearchWindow:
        wanted = HAND_IN_WINDOW * window.side / (hand_size or self._hand_size)
        affordable = PALM_RESOLUTIONS if self._operator.face else PALM_RESOLUTIONS[:2]
        return SearchWindow(window, min(affordable, key=lambda resolution: abs(resolution - wanted)))

    @property
    def _hand_size(self) -> float:
        return self._size or UNKNOWN_HAND


def _arm(hand: Tracklet, face: Face) -> Box:
    """Where a followed hand's arm is, on its own side of the body. The other arm's change begins on the other."""
    outwards = -math.copysign(1, hand.right_evidence)
    shoulder = square(face.x + outwards * SHOULDER * face.size, face.y + CHEST * face.size, ARM * face.size)
    left, top, right, bottom = enclosing(shoulder, square(*hand.centre, ARM * hand.size))
    bottom = max(bottom, face.y + (CHEST + REACH) * face.size)
    return (max(left, face.x), top, right, bottom) if outwards > 0 else (left, top, min(right, face.x), bottom)


def _both_ends(box: Box, side: float) -> list[Window]:
    """Closer windows on a change, which may be two hands."""
    (x, y), (left, top, right, bottom) = centre(box), box
    across, down = (max(extent - side / 4, 0) / 2 for extent in (right - left, bottom - top))
    ends = zip((-1, 1), CLOSER_ZOOMS, strict=True)
    return [Window(x + way * across, y + way * down, zoom * side) for way, zoom in ends]


def _survey(picture: Picture, face: Face | None) -> list[Window]:
    """Windows for the hands that are already there, and still, when a scene begins."""
    if face is None:
        side = QUARTER_SPAN * picture.whole.side
        quarters = [picture.fitted(x, y, side) for y in (picture.height, 0) for x in (0, picture.width)]
        return list(dict.fromkeys([picture.whole, *quarters]))
    body = picture.fitted(face.x, face.y + BODY_DROP * face.size, BODY_SPAN * face.size)
    before_face = picture.fitted(face.x, face.y, SMALLEST_SPAN * face.size)  # skin on skin takes a close look
    return list(dict.fromkeys([body, before_face, picture.whole]))
