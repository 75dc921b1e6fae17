"""Draw what the stages see on a frame, for annotated videos and the debug image."""

from dataclasses import dataclass

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.locating.body import has_landmarks, landmark_pixels
from bimanual_ros.locating.ranging import is_seen
from bimanual_ros.overlay.canvas import Canvas
from bimanual_ros.overlay.style import (
    BLUE,
    DARK,
    GREEN,
    HAND_LINES,
    PURPLE,
    SLATE,
    WHITE,
    YELLOW,
    Colour,
    event_text,
    hand_colour,
    person_text,
)
from bimanual_ros.records.frames import LONGEST_GAP, Moment
from bimanual_ros.records.outcomes import Belief, Gesture, Rejection
from bimanual_ros.records.postures import Postures
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.tracks import HandTracks, Side

FRESH = 1.5  # s for which an event stands out; then it stays, smaller and with its age
BARS = 4  # the most believed gestures; "none of these" comes on top
ROOM_FOR_BARS = 20  # lines of text; in a smaller picture the bars would cover the person
_BAR_ROWS = 8  # a bar's length, in lines' heights
_FINGER_SHARE = 1 / 42  # of the hand's size, for its lines' width


@dataclass(frozen=True)
class LeadingGesture:
    label: str
    completion: float  # 0 to 1
    moment: Moment


class Overlay:
    """`note` takes each record of the recognition, whether or not its frame is drawn."""

    def __init__(self) -> None:
        self._segment: SegmentEvent | None = None
        self._belief: Belief | None = None
        self._event: Gesture | Rejection | None = None
        self._progress: LeadingGesture | None = None

    def note(self, *records: SegmentEvent | Belief | Gesture | Rejection | None) -> None:
        for record in records:
            if isinstance(record, SegmentEvent):
                self._segment = record
                if len(record.left) or not record.labels:  # the frames between bring nothing to weigh
                    self._progress = self._leading(record)
            elif isinstance(record, Belief):
                self._belief = record
            elif record:
                self._event, self._progress = record, None

    def progress(self, now: Moment) -> LeadingGesture | None:
        """Of the gesture that is best under way, if any is."""
        return self._progress if self._progress and _is_recent(self._progress.moment, now) else None

    def draw(self, image: Array, tracks: HandTracks, postures: Postures | None = None) -> Array:
        canvas, now = Canvas(image.copy()), tracks.moment
        if tracks.view.face:
            canvas.outline(tracks.view.face, WHITE)
        _draw_hands(canvas, tracks, {held.side: held.label for held in postures.held} if postures else {})
        _name_person(canvas, tracks)
        segment = self._segment if self._segment and _is_recent(self._segment.moment, now) else None
        _draw_status(canvas, tracks, segment)
        if self._belief and _is_recent(self._belief.moment, now) and canvas.height >= ROOM_FOR_BARS * canvas.row:
            _draw_belief(canvas, self._belief)
        bottom = canvas.height - canvas.margin
        if self._event and self._event.moment.stream == now.stream:
            bottom = _draw_event(canvas, self._event, now.time - self._event.moment.time, bottom)
        if progress := self.progress(now):
            _draw_progress(canvas, progress, bottom)
        return canvas.image

    def _leading(self, segment: SegmentEvent) -> LeadingGesture | None:
        if not len(segment.unfinished):
            return None
        evidence, now = segment.unfinished, segment.moment
        if isinstance(self._event, Gesture) and self._event.moment.stream == now.stream:
            # Hypotheses of the movement that was just announced live on for a while.
            middle = (self._event.start + self._event.end) / 2
            evidence = np.where(now.time - segment.unfinished_duration < middle, 0, evidence)
        leader = int(evidence.argmax())
        return (
            LeadingGesture(segment.labels[leader], float(segment.completion[leader]), now)
            if evidence[leader] > 0
            else None
        )


def _is_recent(moment: Moment, now: Moment) -> bool:
    return moment.stream == now.stream and now.time - moment.time <= LONGEST_GAP


def _name_person(canvas: Canvas, tracks: HandTracks) -> None:
    if face := tracks.view.face:
        text = person_text(tracks.view.person)
        canvas.tag(text, (face[0] + face[2] - canvas.text_width(text)) / 2, face[1] - canvas.row, WHITE, DARK)


def _draw_hands(canvas: Canvas, tracks: HandTracks, postures: dict[Side, str]) -> None:
    if tracks.occlusion:
        canvas.outline(tracks.occlusion, PURPLE)
    for hand in tracks.hands:
        colour = hand_colour(hand)
        if has_landmarks(tracks.view) and is_seen(hand):
            points = landmark_pixels(hand, tracks.view)
            canvas.lines([points[line] for line in HAND_LINES], colour, max(round(hand.size * _FINGER_SHARE), 1))
        else:
            canvas.outline(hand.box, colour, 2 if is_seen(hand) and hand.state == "visible" else 1)
        text = f"{hand.id} {hand.side} {postures.get(hand.side, '') if hand.state == 'visible' else hand.state}"
        # One tag above its hand and one below, so that they never cover each other when the hands meet.
        above, below = hand.box[1] - canvas.row - canvas.margin, hand.box[3] + canvas.margin
        top = above if hand.side == "right" or below + canvas.row > canvas.height else below
        canvas.tag(text, hand.box[0], top, colour, DARK)


def _draw_status(canvas: Canvas, tracks: HandTracks, segment: SegmentEvent | None) -> None:
    part = f", {segment.part}" if segment and segment.labels else ""
    canvas.tag(f"{tracks.moment.time:.1f} s{part}", canvas.margin, canvas.margin, DARK, WHITE)
    if tracks.occlusion_alarm and not tracks.occlusion:
        canvas.tag("occlusion alarm", canvas.width, canvas.margin, YELLOW, DARK)
    elif not tracks.view.face:
        who = person_text(tracks.view.person) if tracks.hands else "nobody is followed"
        canvas.tag(who, canvas.width, canvas.margin, WHITE, DARK)


def _draw_belief(canvas: Canvas, belief: Belief) -> None:
    if not belief.labels:
        return
    count, length = len(belief.labels), _BAR_ROWS * canvas.row
    believed = np.argsort(-belief.root[:count], kind="stable")[:BARS]
    for row, index in enumerate([count, *sorted(believed)], start=1):
        repetitions = f" x{belief.repetitions}" if index == believed[0] and belief.repetitions > 1 else ""
        label, colour = (belief.labels[index], GREEN) if index < count else ("none of these", SLATE)
        text = canvas.shortened(label, length, ending=repetitions)
        _draw_bar(canvas, text, float(belief.root[index]), canvas.margin + row * (canvas.row + 1), length, colour)


def _draw_progress(canvas: Canvas, progress: LeadingGesture, bottom: int) -> None:
    length = min(2 * _BAR_ROWS * canvas.row, canvas.width - 2 * canvas.margin)
    text = canvas.shortened(progress.label, length, ending=f"? {progress.completion:.0%} done")
    _draw_bar(canvas, text, progress.completion, bottom - canvas.row, length, BLUE)


def _draw_bar(canvas: Canvas, text: str, share: float, top: int, length: int, colour: Colour) -> None:
    left, bottom = canvas.margin, top + canvas.row - 1
    canvas.fill((left, top, left + length, bottom), DARK)
    canvas.fill((left, top, left + length * share, bottom), colour)
    canvas.write(text, left, top, WHITE)


def _draw_event(canvas: Canvas, event: Gesture | Rejection, age: float, bottom: int) -> int:
    """Returns where the room above it ends."""
    text, row, paper, ink = event_text(event), canvas.row, DARK, WHITE
    if age >= FRESH:
        text += f", {age:.0f} s ago"
    elif isinstance(event, Gesture):
        row, paper = round(1.6 * row), GREEN
    else:
        paper, ink = YELLOW, DARK
    for line in reversed(canvas.wrapped(text, canvas.width - 2 * canvas.margin, row)):
        bottom -= row
        canvas.tag(line, canvas.margin, bottom, paper, ink, row)
    return bottom - 1
