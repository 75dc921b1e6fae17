"""How well the person is seen: light, face, hands, and what a position needs."""

import math
from collections import deque
from collections.abc import Iterator
from statistics import median

import numpy as np

from bimanual_ros.doctor.findings import Finding, fault, has_fault, ok, warning
from bimanual_ros.geometry import Array, Box
from bimanual_ros.locating.body import FACE_SIZE, HAND_SIZE, face_size, has_landmarks
from bimanual_ros.locating.locator import Locator
from bimanual_ros.locating.optics import Optics, UnmeasurableError
from bimanual_ros.locating.ranging import is_seen
from bimanual_ros.records.detections import View
from bimanual_ros.records.spatial import Operator
from bimanual_ros.records.tracks import HandTracks

# Levels of 255 that a tenth of the pixels exceed. A third of noisy signs were missed at 50, and all at 25.
DARK, DIM = 35, 70
WINDOW_LEVEL = 200  # beside a dim person, it is backlight
CLIPPED = 250  # the median of a person, or of a picture in which none is found, above which fingers are lost
LEAST_HAND, FAIR_HAND = 30, 40  # px; smaller hands are found late, or not at all
OFTEN = 0.25  # of the frames; a face that is seen in fewer is hardly seen
SAMPLE_PERIOD = 0.25  # s between the pictures whose light is measured, and between positions
NEARER = "Stand nearer, raise the resolution (camera_width and camera_height, or the driver's), or use a narrower lens."
_MORE_LIGHT = "Light the person from the front, or raise the camera's exposure or gain. Is the lens covered?"
_SAMPLES = 80  # pixels a side that are measured


class Survey:
    """Collects what the camera shows, frame by frame."""

    def __init__(self) -> None:
        self.tracks: list[HandTracks] = []
        self.hints: set[str] = set()
        self.pictures: deque[Array] = deque(maxlen=3)  # the last that were sampled
        self.picture_levels: list[tuple[float, float]] = []  # the bright level, and the median
        self.person_levels: list[tuple[float, float]] = []
        self.operators: list[Operator] = []
        self._locator = Locator()

    def add(self, tracks: HandTracks, image: Array | None = None) -> None:
        self._locator.add(tracks)
        last, now = self.operators[-1].moment if self.operators else None, tracks.moment
        self.tracks.append(tracks)
        if not (last and now.follows(last) and now.time - last.time < SAMPLE_PERIOD):
            self.operators += filter(None, [self._locator.operator()])
            if image is not None:
                self.add_picture(image, tracks)

    def add_picture(self, image: Array, tracks: HandTracks | None) -> None:
        self.pictures.append(image)
        self.picture_levels.append(_levels(image))
        boxes = [tracks.view.face, *(hand.box for hand in tracks.hands if is_seen(hand))] if tracks else []
        if (box := next(filter(None, boxes), None)) and (part := _part(image, box)).size:
            self.person_levels.append(_levels(part))

    @property
    def view(self) -> View:
        return self.tracks[-1].view

    @property
    def faces(self) -> list[float]:
        return [face_size(each.view.face) for each in self.tracks if each.view.face]

    @property
    def hands(self) -> list[float]:
        """The size of the larger hand in each frame that shows one."""
        sizes = (max((hand.size for hand in each.hands if is_seen(hand)), default=0) for each in self.tracks)
        return list(filter(None, sizes))


def check_view(survey: Survey) -> Iterator[Finding]:
    yield from (light := list(_light(survey)))
    if has_landmarks(survey.view):  # the other detectors need no face
        yield _face(survey)
    yield from _hands(survey, is_badly_lit=has_fault(light))


def check_calibration(survey: Survey) -> Iterator[Finding]:
    remedy = "Calibrate the camera at this resolution with camera_calibration."
    if not survey.view.calibration:
        text = "there is none, so gestures have no bearing, position or pointing ray"
        yield warning("calibration", text, f"{remedy} Have its driver publish camera_info, or set `calibration`.")
        return
    try:
        optics = Optics(survey.view)
    except UnmeasurableError as error:
        yield fault("calibration", f"{error}, so there is no position", remedy)
        return
    left, right = optics.at_unit_depth([(x, survey.view.height / 2) for x in (0, survey.view.width)])[:, 0]
    text = f"{math.degrees(abs(math.atan(right) - math.atan(left))):.0f} degrees across"
    positions = [each.position for each in survey.operators if each.position]
    if positions:
        distance = median(math.hypot(*each.point) for each in positions)
        text += f"; the person is {distance:.1f} m away, by {positions[-1].method}"
    yield ok("calibration", text)
    causes = [each.position_cause for each in survey.operators if each.position and each.position_cause]
    if not positions and survey.view.depth_fault:
        causes = [survey.view.depth_fault]
    if len(causes) > len(positions) / 2:
        remedy = "Set depth_topic to depth that is aligned to the colour images; docs/position.md has the details."
        yield fault("depth", f"it is not used: {causes[-1]}", remedy)


def hand_for(face: float) -> float:
    """The size of the hands that go with a face of so many pixels."""
    return face * HAND_SIZE / FACE_SIZE


def _light(survey: Survey) -> Iterator[Finding]:
    if not survey.picture_levels:
        return
    picture, picture_middle = np.median(survey.picture_levels, axis=0)
    person, middle = np.median(survey.person_levels, axis=0) if survey.person_levels else (None, picture_middle)
    level = max(picture, person or 0)  # a lit person in a dark room is fine, and so is dark skin in a lit one
    measured = f"its bright parts are at {level:.0f} of 255"
    if level < DIM:
        is_fault = level < DARK or not survey.hands
        yield (fault if is_fault else warning)("light", f"the picture is dim: {measured}; {DIM} is enough", _MORE_LIGHT)
    elif person is not None and person < DIM and picture > WINDOW_LEVEL:
        text = f"the person is dim against the light: at {person:.0f} of 255, and the background at {picture:.0f}"
        yield warning("light", text, "Turn the camera away from the window or lamp, or light the person.")
    elif middle > CLIPPED and has_landmarks(survey.view):
        yield (warning if survey.hands else fault)("light", "the picture is overexposed", "Lower the exposure or gain.")
    else:
        yield ok("light", measured)


def _face(survey: Survey) -> Finding:
    share = len(survey.faces) / len(survey.tracks)
    if share >= OFTEN:
        return ok("face", f"{median(survey.faces):.0f} px wide, seen in {share:.0%} of the frames")
    text = f"one is seen in {share:.0%} of the frames; people and the places of their hands are judged by it"
    return warning("face", text, "Aim the camera so that it sees the face and both hands, inside `region`.")


def _hands(survey: Survey, *, is_badly_lit: bool) -> Iterator[Finding]:
    hands, faces = survey.hands, survey.faces
    hints = [] if is_badly_lit else sorted(survey.hints)  # in bad light, bare hands pass for gloves
    share = len(hands) / len(survey.tracks)
    size = median(hands) if hands else hand_for(median(faces)) if faces else math.inf
    measured = f"{size:.0f} px long" if hands else f"none is found, and by the face they are {size:.0f} px long"
    if size < LEAST_HAND:
        yield fault("hands", f"too small: {measured}; {LEAST_HAND} px are needed", NEARER)
    elif not hands and not hints:
        remedy = "Mend the light first." if is_badly_lit else "Come nearer, and wave both hands beside your chest."
        yield warning("hands", "none is seen", remedy)
    elif hands and size < FAIR_HAND:
        yield warning("hands", f"small: {measured}, near the limit of {LEAST_HAND} px", NEARER)
    elif hands:
        yield ok("hands", f"{measured}, seen in {share:.0%} of the frames")
    for hint in hints:
        cause, _, remedy = hint.rpartition("; ")
        finding = warning if hands else fault
        yield finding(
            "hands", cause or hint, f"{remedy[:1].upper()}{remedy[1:]}." if cause else "See the detector's manual."
        )


def _levels(image: Array) -> tuple[float, float]:
    step = max(min(image.shape[:2]) // _SAMPLES, 1)
    bright, middle = np.percentile(image[::step, ::step].max(axis=2), (90, 50))
    return float(bright), float(middle)


def _part(image: Array, box: Box) -> Array:
    left, top, right, bottom = (max(round(side), 0) for side in box)
    return image[top:bottom, left:right]
