"""The colours, words and lines that the pictures and RViz's markers share."""

from bimanual_ros.features.landmarks import POINTS, WRIST
from bimanual_ros.records.outcomes import Gesture, Rejection
from bimanual_ros.records.tracks import HandTrack

Colour = tuple[int, int, int]  # BGR

# Okabe and Ito's palette, which colour-blind readers can tell apart.
SIDE_COLOURS = {"left": (233, 180, 86), "right": (0, 159, 230)}
GREEN, YELLOW, PURPLE, BLUE = (115, 158, 0), (66, 228, 240), (167, 121, 204), (178, 114, 0)
WHITE, GREY, SLATE, DARK = (255, 255, 255), (150, 150, 150), (90, 90, 90), (35, 30, 30)

# The landmarks that a line joins: each finger from the wrist, and then the knuckles.
HAND_LINES = [*([WRIST, *range(base, base + 4)] for base in range(1, POINTS, 4)), [5, 9, 13, 17]]


def hand_colour(hand: HandTrack) -> Colour:
    return GREY if hand.state == "hidden" else SIDE_COLOURS[hand.side]


def person_text(person: int) -> str:
    return f"following person {person}" if person else "following these hands"


def event_text(event: Gesture | Rejection) -> str:
    return f"{event.label} {event.confidence:.0%}" if isinstance(event, Gesture) else str(event)
