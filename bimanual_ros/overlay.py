"""Draw what the stages see on a frame, for annotated videos and the debug image."""

import unicodedata

import cv2
import numpy as np

from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.outcomes import Belief, Outcome
from bimanual_ros.records.postures import Postures
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.tracks import HandTracks, Side

Colour = tuple[int, int, int]  # BGR

# Okabe and Ito's palette, which colour-blind readers can tell apart.
SIDE_COLOURS = {"left": (233, 180, 86), "right": (0, 159, 230)}
GREEN, YELLOW, PURPLE = (115, 158, 0), (66, 228, 240), (167, 121, 204)
WHITE, GREY, DARK = (255, 255, 255), (150, 150, 150), (35, 30, 30)

BANNER_DURATION = 1.0  # s
BARS = 4  # the most believed gestures; "none of these" comes on top
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_ROW, _BAR, _MARGIN = 20, 170, 6  # px, in a picture of 480 rows
_LONGEST_LABEL = 18  # characters


class Overlay:
    """Remembers only the last gesture or rejection, to show it for a moment."""

    def __init__(self) -> None:
        self._banner: tuple[Moment, str, Colour] | None = None

    def draw(
        self,
        image: Array,
        tracks: HandTracks,
        segment: SegmentEvent | None = None,
        outcome: Outcome | None = None,
        postures: Postures | None = None,
    ) -> Array:
        canvas = _Canvas(image.copy())
        _draw_hands(canvas, tracks, {held.side: held.label for held in postures.held} if postures else {})
        part = f"  segment: {segment.part}" if segment and segment.labels else ""
        canvas.tag(f"{tracks.moment.time:.1f} s{part}", _MARGIN * canvas.scale, _MARGIN * canvas.scale, DARK, WHITE)
        if outcome:
            self.note(outcome)
            _draw_belief(canvas, outcome.belief)
        if self._banner:
            moment, text, colour = self._banner
            if moment.stream == tracks.moment.stream and tracks.moment.time - moment.time < BANNER_DURATION:
                size = 1.8 if colour == GREEN else 1.0
                canvas.tag(text, _MARGIN * canvas.scale, image.shape[0], colour, WHITE, size)
        return canvas.image

    def note(self, outcome: Outcome) -> None:
        """Take in the outcome of a frame that is not drawn, so that its gesture is still shown."""
        if gesture := outcome.gesture:
            self._banner = gesture.moment, f"{gesture.label}  {gesture.confidence:.0%}", GREEN
        elif rejection := outcome.rejection:
            self._banner = rejection.moment, str(rejection), DARK


class _Canvas:
    def __init__(self, image: Array) -> None:
        self.image = image
        self.scale = max(min(image.shape[:2]) / 480, 0.7)

    def outline(self, box: Box, colour: Colour, weight: int = 1) -> None:
        self._rectangle(box, colour, max(1, round(weight * self.scale)))

    def fill(self, box: Box, colour: Colour) -> None:
        self._rectangle(box, colour, cv2.FILLED)

    def write(self, text: str, left: float, top: float, colour: Colour, size: float = 1.0) -> None:
        scale = size * self.scale
        origin = round(left + 4 * scale), round(top + 0.72 * _ROW * scale)
        cv2.putText(self.image, _plain(text), origin, _FONT, 0.45 * scale, colour, max(1, int(scale)), cv2.LINE_AA)

    def tag(self, text: str, left: float, top: float, paper: Colour, ink: Colour, size: float = 1.0) -> None:
        """Text on a patch, moved into the picture if it would stick out."""
        scale = size * self.scale
        width = cv2.getTextSize(_plain(text), _FONT, 0.45 * scale, max(1, int(scale)))[0][0] + 8 * scale
        left = max(0, min(left, self.image.shape[1] - width))
        top = max(0, min(top, self.image.shape[0] - _ROW * scale))
        self.fill((left, top, left + width, top + _ROW * scale), paper)
        self.write(text, left, top, ink, size)

    def _rectangle(self, box: Box, colour: Colour, thickness: int) -> None:
        left, top, right, bottom = (round(side) for side in box)
        cv2.rectangle(self.image, (left, top), (right, bottom), colour, thickness)


def _plain(text: str) -> str:
    """OpenCV 4 draws ASCII only, so drop the accents that it would turn into question marks."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def _draw_hands(canvas: _Canvas, tracks: HandTracks, postures: dict[Side, str]) -> None:
    if tracks.view.face:
        canvas.outline(tracks.view.face, GREY)
    if tracks.occlusion:
        canvas.outline(tracks.occlusion, PURPLE, 2)
    for hand in tracks.hands:
        colour = GREY if hand.state == "hidden" else SIDE_COLOURS[hand.side]
        canvas.outline(hand.box, colour, 2 if hand.state == "visible" else 1)
        text = f"{hand.id} {hand.side} {postures.get(hand.side, '') if hand.state == 'visible' else hand.state}".strip()
        # One tag above its box and one below, so that they never cover each other when the hands meet.
        top = hand.box[1] - _ROW * canvas.scale if hand.side == "right" else hand.box[3]
        canvas.tag(text, hand.box[0], top, colour, DARK)
    if tracks.occlusion_alarm and not tracks.occlusion:
        canvas.tag("occlusion alarm", canvas.image.shape[1], _MARGIN * canvas.scale, YELLOW, DARK)


def _draw_belief(canvas: _Canvas, belief: Belief) -> None:
    if not belief.labels:
        return
    count, scale = len(belief.labels), canvas.scale
    believed = np.argsort(-belief.root[:count], kind="stable")[:BARS]
    for row, index in enumerate([count, *sorted(believed)], start=1):
        left, top, value = _MARGIN * scale, (_MARGIN + row * (_ROW + 2)) * scale, float(belief.root[index])
        label = belief.labels[index][:_LONGEST_LABEL] if index < count else "none of these"
        if index == believed[0] and belief.repetitions > 1:
            label += f" x{belief.repetitions}"
        canvas.fill((left, top, left + _BAR * scale, top + _ROW * scale), DARK)
        canvas.fill((left, top, left + _BAR * scale * value, top + _ROW * scale), GREEN if index < count else (90,) * 3)
        canvas.write(label, left, top, WHITE)
