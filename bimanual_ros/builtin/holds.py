"""How long each built-in gesture has been shown, frame by frame."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from bimanual_ros.builtin.courses import Course, Spot
from bimanual_ros.builtin.hands import Hand
from bimanual_ros.builtin.rules import ASIDE, CHEST, RULES, Rule
from bimanual_ros.features.observations import STIRRING
from bimanual_ros.records.tracks import HandTracks, Side

BLINK = 0.3  # s for which a gesture may go unseen
RIPE_BLINK = 1.0  # s for which a complete one may go unseen; after that it is announced again
KEEPING = -0.6  # the margin down to which a complete gesture goes on
LONGEST_STEP = 0.25  # s that one frame can stand for
SWINGS = 3  # a wave needs so many: there, back and there again
AFTER_WAVE = 1.2  # s for which a palm that has waved must be still to be a stop
# Talking hands pass through these shapes too, but loosely, and both at once. Such time counts for less.
MARGINAL_PACE, PLAIN_MARGIN = 0.4, 0.6  # the pace at a margin of 0, and the margin from which it is 1
SHARED_PACE = 1 / 3  # while the other hand takes part and does not show the same
BESIDE = 1.4  # hand sizes between the centres of hands that work together
SWING_WORTH = 0.12  # s of a held pose that give as much evidence as one more swing
PASSING = 3.0  # hand sizes/s; a faster hand is on its way somewhere


@dataclass
class Hold:
    label: str
    courses: tuple[Course, ...]
    start: float  # s
    seen: float  # s; when it last fitted
    anchors: list[Spot]  # where each hand began
    needed: float  # s
    shown: float = 0.0  # s
    fit: float = 0.0  # the mean of the least margin
    frames: int = 0
    swings: int = 0

    @property
    def hands(self) -> tuple[Hand, ...]:
        return tuple(course.hand for course in self.courses)

    @property
    def completion(self) -> float:
        """1 or more when the gesture has been made."""
        timed = self.shown / self.needed
        return min(timed, self.swings / SWINGS) if self.label == "wave" and self.swings < SWINGS else timed

    @property
    def surplus(self) -> float:
        """The seconds for which it has been shown longer than it must."""
        if self.label != "wave":
            return self.shown - self.needed
        return (self.swings - SWINGS + 1) * SWING_WORTH if self.completion >= 1 else -math.inf

    def has_drifted(self) -> bool:
        shifts = (course.spot.shift_from(anchor) for course, anchor in zip(self.courses, self.anchors, strict=True))
        return any(math.hypot(*shift) > RULES[self.label].drift for shift in shifts)


def shortfall(margins: Iterable[tuple[str, float]]) -> float:
    return -sum(min(margin, 0) for _, margin in margins)


def least_margin(rule: Rule, hands: tuple[Hand, ...]) -> float:
    least = 1.0
    for _, margin in rule.margins(*hands):
        least = min(least, margin)
        if least < KEEPING:
            break
    return least


class Holds:
    """Every rule is followed, also those that are off: a wave is no stop, whether or not waves are announced."""

    def __init__(self) -> None:
        self.courses: dict[Side, Course] = {}
        self._holds: dict[tuple[str, Side], Hold] = {}
        self._waved: dict[Side, float] = {}
        self._time: float | None = None

    def step(self, tracks: HandTracks) -> list[Hold]:
        """Those that this frame shows."""
        now = tracks.moment.time
        step = 0.0 if self._time is None else min(now - self._time, LONGEST_STEP)
        self._time = now
        sure = tuple(course for course in self._follow(tracks) if course.hand.sure)
        shown = self._judge(sure, now, step) if len(sure) == 2 else []
        # Hands that touch make one shape together. Only two palms side by side are still a stop.
        joined = len(sure) == 2 and tracks.occlusion is not None
        if not shown and (not joined or all(least_margin(RULES["stop"], (course.hand,)) >= 0 for course in sure)):
            shown = [hold for course in sure for hold in self._judge((course,), now, step)]
        for key, hold in list(self._holds.items()):
            if now - hold.seen > (RIPE_BLINK if hold.completion >= 1 else BLINK):
                del self._holds[key]
        return shown

    def readings(self, label: str) -> list[list[tuple[str, float]]]:
        """All of a rule's conditions in the last frame, for each hand or pair that it could apply to."""
        rule, sure = RULES[label], [course.hand for course in self.courses.values() if course.hand.sure]
        return [list(rule.margins(*hands)) for hands in combinations(sure, rule.hands)]

    def _follow(self, tracks: HandTracks) -> list[Course]:
        courses, now = {}, tracks.moment.time
        for track in tracks.hands:
            if track.state == "hidden" and track.side not in self.courses:
                continue
            if course := self.courses.get(track.side):
                course.follow(Hand(track, tracks.view, course.hand), tracks.view, now)
            courses[track.side] = course or Course(Hand(track, tracks.view), now)
        self.courses = courses
        return [courses[side] for side in sorted(courses)]

    def _judge(self, courses: tuple[Course, ...], now: float, step: float) -> list[Hold]:
        hands, shown = tuple(course.hand for course in courses), []
        for label, rule in RULES.items():
            if rule.hands != len(hands):
                continue
            margin, key = least_margin(rule, hands), (label, hands[0].side)
            hold = self._holds.get(key)
            if hold and hold.courses != courses:
                hold = None
            if margin < (KEEPING if hold and hold.completion >= 1 else 0):
                continue
            if not hold or self._is_broken(hold):
                anchors = [course.spot for course in courses]
                hold = self._holds[key] = Hold(label, courses, now, now, anchors, rule.hold)
            else:
                hold.shown += step * self._pace(rule, hands, margin)
            hold.seen, hold.frames = now, hold.frames + 1
            hold.fit += (margin - hold.fit) / hold.frames
            if label == "wave":
                self._count_swings(hold)
            elif label == "stop" and 0 <= hold.start - self._waved.get(hands[0].side, -math.inf) < AFTER_WAVE:
                hold.needed = max(hold.needed, AFTER_WAVE)
            shown.append(hold)
        return shown

    def _pace(self, rule: Rule, hands: tuple[Hand, ...], margin: float) -> float:
        if math.isfinite(rule.drift) and any(hand.speed > PASSING for hand in hands):
            return 0.0
        pace = MARGINAL_PACE + (1 - MARGINAL_PACE) * min(max(margin / PLAIN_MARGIN, 0), 1)
        for other in (course.hand for course in self.courses.values() if course.hand not in hands):
            if other.track.state == "occluded" and not other.sure:
                return pace * SHARED_PACE
            if other.sure and rule.alone and _is_beside(other, hands[0]):
                return 0.0
            if other.sure and least_margin(rule, (other,)) < 0:
                if _rests_below(hands[0], other):
                    return 0.0
                if _takes_part(other, hands[0]):
                    return pace * SHARED_PACE
        return pace

    def _is_broken(self, hold: Hold) -> bool:
        course = hold.courses[0]
        if hold.label == "wave":
            return hold.swings > 0 and not course.swings
        if hold.label in ("stop", "point") and course.swung > hold.start:
            return hold.completion < 1 or course.swings >= SWINGS  # once complete, it gives way only to a whole wave
        return hold.completion < 1 and hold.has_drifted()

    def _count_swings(self, hold: Hold) -> None:
        course = hold.courses[0]
        if course.swung > hold.start:
            hold.swings += course.swung == hold.seen
        if not hold.swings:  # a wave starts with its first swing, however long the palm was up before
            hold.shown = min(hold.shown, hold.needed / SWINGS)
            hold.start = max(hold.start, hold.seen - hold.needed)
        if hold.swings >= SWINGS - 1:  # the first swing is often lost in the blur of raising the hand
            self._waved[course.hand.side] = course.swung


def _rests_below(shown: Hand, other: Hand) -> bool:
    """As on a table or a lap, while the other hand does the talking."""
    low = shown.place is not None and shown.place[1] > CHEST and abs(shown.place[0]) < ASIDE
    return low and other.centre[1] < shown.centre[1]


def _is_beside(other: Hand, shown: Hand) -> bool:
    return math.dist(other.centre, shown.centre) < BESIDE * other.size


def _takes_part(other: Hand, shown: Hand) -> bool:
    raised = other.place is not None and other.place[1] < CHEST
    return _is_beside(other, shown) or (raised and other.speed > STIRRING[1])
