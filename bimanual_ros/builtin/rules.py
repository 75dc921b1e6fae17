"""What each built-in gesture looks like in one frame.

A rule yields its conditions, each in words and with a margin: 0 at the limit, and 1 where it is plainly met. The
condition that most other hands fail comes first, since the rest is not worked out then.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bimanual_ros.builtin.hands import INDEX, MIDDLE, Hand, Point
from bimanual_ros.features.landmarks import WRIST
from bimanual_ros.locating.pointing import STRAIGHT_FINGER
from bimanual_ros.postures.features import KNUCKLES, TIPS

Margins = Iterator[tuple[str, float]]

# A fingertip's distance from the wrist over its knuckle's is about 1.9 when it is straight, and 0.9 in a fist.
STRAIGHT, CURLED, EXTENSION_SPREAD = STRAIGHT_FINGER + 0.05, 1.35, 0.25
ANGLE_SPREAD = 15  # degrees
CHEST, WAIST = 2.4, 3.2  # face sizes below the face's centre
ASIDE = 1.8  # face sizes from it, beyond which an arm is held out
UP, DOWN = (0.0, -1.0), (0.0, 1.0)


@dataclass(frozen=True)
class Rule:
    margins: Callable[..., Margins]  # of one hand, or of two
    hands: int
    hold: float  # s
    drift: float  # hand sizes that a hand may move meanwhile
    longest_wait: float = math.inf  # s to which taught examples can lengthen the hold
    alone: bool = False  # it is none with the other hand beside it, as when counting on the fingers


def _over(value: float, limit: float, spread: float) -> float:
    return (value - limit) / spread


def _under(value: float, limit: float, spread: float) -> float:
    return (limit - value) / spread


def _angle(direction: tuple[float, ...], other: Point) -> float:
    """In degrees, between a direction in the picture or in space and a unit one in the picture."""
    cosine = (direction[0] * other[0] + direction[1] * other[1]) / max(math.hypot(*direction), 1e-6)
    return math.degrees(math.acos(max(-1.0, min(cosine, 1.0))))


def _within(direction: tuple[float, ...], other: Point, degrees: float) -> float:
    return _under(_angle(direction, other), degrees, ANGLE_SPREAD)


def _higher_than(hand: Hand, limit: float) -> float:
    """A view without a face cannot tell, and is given the benefit of the doubt."""
    return _under(hand.place[1], limit, 0.5) if hand.place else 1.0


def _is_raised(hand: Hand) -> Margins:
    """Hair beside the face can pass for an open hand. A real one that is held before the head looks larger."""
    yield "the hand is at the chest or higher", _higher_than(hand, CHEST)
    if hand.place:
        clear, nearer = _over(math.hypot(*hand.place), 0.9, 0.3), _over(hand.size_in_faces, 1.1, 0.3)
        yield "the hand is clear of the head, or before it", max(clear, nearer)


def _straight(hand: Hand) -> float:
    """The little finger is shorter, and many people cannot quite straighten it."""
    *long, little = hand.fingers.extensions
    return _over(min(*long, little + 0.1), STRAIGHT, EXTENSION_SPREAD)


def stop(hand: Hand) -> Margins:
    fingers = hand.fingers
    yield "the fingers are straight", _straight(hand)
    yield "the fingers point up", _within(fingers.length, UP, 42)
    yield "the palm faces the camera", _over(fingers.facing, 0.6, 0.25)
    yield "the thumb is not folded across the palm", _over(fingers.thumb_spread, 0.85, 0.15)
    yield from _is_raised(hand)


def wave(hand: Hand) -> Margins:
    """Looser than a stop, since the hand leans and blurs as it swings."""
    fingers = hand.fingers
    yield "the hand is open", _over(sorted(fingers.extensions)[1], CURLED, EXTENSION_SPREAD)
    yield "the fingers point up", _within(fingers.length, UP, 65)
    yield "the palm faces the camera", _over(fingers.facing, 0.3, 0.3)
    yield from _is_raised(hand)


def _thumb(hand: Hand, way: Point, name: str, clearance: float, lean: float) -> Margins:
    fingers = hand.fingers
    yield f"the thumb stands clear {name} the fist", _over(clearance, 0, 0.12)
    # A fist that comes toward the camera has a short palm, and its first fingers are read as half open.
    curled = min(CURLED + 0.05 - sum(fingers.extensions) / 4, STRAIGHT + 0.15 - max(fingers.extensions))
    yield "the fingers are curled", _over(curled, 0, EXTENSION_SPREAD)
    yield "the thumb is upright", _within(fingers.thumb[:2], way, lean)
    yield "the fist does not hang", _over(_angle(fingers.axis, DOWN), 45, ANGLE_SPREAD)
    yield "the hand is above the waist", _higher_than(hand, WAIST)


def thumbs_up(hand: Hand) -> Margins:
    """A loose hand often has its thumb on top, so this thumb must stand further out than one that points down."""
    return _thumb(hand, UP, "above", hand.fingers.thumb_above - 0.23, lean=52)


def thumbs_down(hand: Hand) -> Margins:
    """Few wrists turn far enough for it to point straight down."""
    return _thumb(hand, DOWN, "below", hand.fingers.thumb_below - 0.14, lean=65)


def point(hand: Hand) -> Margins:
    index, *others = hand.fingers.extensions
    yield "the other fingers are curled", _under(max(others), min(CURLED, index - 0.4), EXTENSION_SPREAD)
    yield "the index finger is straight", _over(index, STRAIGHT, EXTENSION_SPREAD)
    yield "the finger does not hang", _over(_angle(hand.fingers.index, DOWN), 25, ANGLE_SPREAD)
    if hand.place and (tip := hand.from_face(hand.pixel(TIPS[INDEX]))):
        yield "the finger is clear of the face", _over(math.hypot(*tip), 0.65, 0.25)
        away = max(_under(hand.fingers.index[2], 0.1, 0.2), _over(abs(hand.place[0]), 0.9, 0.3))
        yield "the finger does not point at the person's own chest", away
        aside = _over(abs(hand.place[0]), ASIDE, 0.5)  # as when pointing at the floor
        yield "the hand is above the waist, or out to the side", max(_higher_than(hand, WAIST), aside)


def time_out(one: Hand, other: Hand) -> Margins:
    stem, bar = sorted((one, other), key=lambda hand: hand.fingers.length[1])
    flattest = min(sorted(hand.fingers.extensions)[1] for hand in (stem, bar))  # seen edge on, one finger is a guess
    yield "both hands are flat", _over(flattest, CURLED, EXTENSION_SPREAD)
    yield "one hand is upright", _within(stem.fingers.length[:2], UP, 40)
    yield "the other is level", _under(abs(_angle(bar.fingers.length[:2], UP) - 90), 30, ANGLE_SPREAD)
    size = max(stem.size, bar.size)
    tip, wrist, end = stem.pixel(TIPS[MIDDLE]), bar.pixel(WRIST), bar.pixel(TIPS[MIDDLE])
    along = (tip[0] - wrist[0]) / (end[0] - wrist[0] or 1e-6)
    gap = abs(tip[1] - wrist[1] - along * (end[1] - wrist[1])) / size
    yield "the upright fingers meet the level hand", min(_under(gap, 0.4, 0.2), _under(abs(along - 0.45), 0.5, 0.2))
    yield "the level hand is on top", _over((stem.centre[1] - bar.centre[1]) / size, 0.2, 0.2)
    yield "the hands are at the chest or higher", _higher_than(bar, CHEST)


def crossed_arms(one: Hand, other: Hand) -> Margins:
    """The forearms are not seen. They are taken to continue the hands, and the tracker's sides may be wrong."""
    first, second = sorted((one, other), key=lambda hand: hand.centre[0])
    leans = [
        math.degrees(math.atan2(outward * hand.fingers.axis[0], -hand.fingers.axis[1]))
        for outward, hand in ((-1, first), (1, second))
    ]
    seen_crossed = first.side == "left"  # then the wrists may bend the hands nearer to upright
    least, together, reach = (-5, 25, 2.2) if seen_crossed else (10, 50, 1.4)
    spread = min(_over(min(leans), least, ANGLE_SPREAD), _over(sum(leans), together, ANGLE_SPREAD))
    yield "the hands lean apart", spread
    yield "the hands point upward", _under(max(leans), 75, ANGLE_SPREAD)
    size = (first.size + second.size) / 2
    (left, left_y), (right, right_y) = first.pixel(WRIST), second.pixel(WRIST)
    # From the wrists back along the forearms, to where those meet. A forearm is about 1.4 hand sizes long.
    behind = (right - left) / size / max(sum(math.sin(math.radians(lean)) for lean in leans), 1e-6)
    yield "the forearms cross", _under(behind, reach, 0.4)
    yield "the hands are side by side", _under(abs(left_y - right_y) / size, 0.7, 0.3)
    knuckles = math.dist(first.pixel(KNUCKLES[MIDDLE]), second.pixel(KNUCKLES[MIDDLE])) / size
    yield "the hands are apart", _over(knuckles, 0.6, 0.2)
    # A fist shows little of its side. Two that lean apart from nearly one point are crossed, whatever the tracker says.
    fists = _under(max(*first.fingers.extensions, *second.fingers.extensions), CURLED, EXTENSION_SPREAD)
    yield "each hand is on the other's side", 1.0 if seen_crossed else min(fists, _under(behind, 0.9, 0.4))
    yield "the hands are at the chest or higher", min(_higher_than(hand, CHEST) for hand in (first, second))
    if first.place and second.place:
        yield "the hands are before the body", _under(abs(first.place[0] + second.place[0]) / 2, 1.0, 0.4)


# Talking hands rest in a shape for less than half a second. A thumb is often pumped, so it may move further.
RULES = {
    "stop": Rule(stop, hands=1, hold=0.5, drift=0.4, longest_wait=5.0),
    "wave": Rule(wave, hands=1, hold=0.3, drift=math.inf),
    "thumbs_up": Rule(thumbs_up, hands=1, hold=0.45, drift=0.7),
    "thumbs_down": Rule(thumbs_down, hands=1, hold=0.45, drift=0.7),
    "point": Rule(point, hands=1, hold=0.6, drift=0.4, alone=True),
    "time_out": Rule(time_out, hands=2, hold=0.45, drift=0.6),
    "crossed_arms": Rule(crossed_arms, hands=2, hold=0.45, drift=0.6),
}
