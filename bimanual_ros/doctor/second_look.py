"""When no face was seen, look for one that the settings or its size hide from the detector."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from bimanual_ros.config import Config
from bimanual_ros.doctor.findings import Finding, fault
from bimanual_ros.doctor.view import LEAST_HAND, NEARER, Survey, hand_for
from bimanual_ros.geometry import Array
from bimanual_ros.locating.body import face_size, has_landmarks
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.sources.source import NOMINAL_RATE

ZOOM = 3  # in overlapping tiles, which finds faces down to about 10 px in 640 x 480
_SHOWINGS = 3  # frames of one picture, in which the detector comes to follow a face
_WHOLE = (0.0, 0.0, 1.0, 1.0)


def look_again(survey: Survey, config: Config) -> Iterator[Finding]:
    """A pattern passes for a face now and then, so every picture that was kept must show it."""
    if not survey.pictures or not has_landmarks(survey.view) or survey.faces:
        return
    settings, whole = config.segmentation, config.replace(region=_WHOLE, detector=survey.view.detector)
    as_set = Pipeline(config=whole)
    if settings.region != _WHOLE and all(_face(as_set, picture) for picture in survey.pictures):
        yield fault("person", f"someone stands outside `region`, {settings.region}", "Stand inside it, or widen it.")
        return
    for rotation in sorted({0, 90, 180, 270} - {settings.rotation}):
        turned = Pipeline(config=whole.replace(rotation=rotation))
        if all(_face(turned, picture) for picture in survey.pictures):
            yield fault("person", "a face is found only when the picture is turned", f"Set rotation to {rotation}.")
            return
    for tile in () if survey.hands else _tiles(survey.pictures[0]):
        sizes = []
        for picture in survey.pictures:
            if not (size := _face(as_set, cv2.resize(picture[tile], None, fx=ZOOM, fy=ZOOM))):
                break
            sizes.append(hand_for(size / ZOOM))
        else:
            limit = f"{LEAST_HAND} px are needed" if min(sizes) < LEAST_HAND else "too little of so large a picture"
            text = (
                f"too small: a face is found only when enlarged, and by it they are {min(sizes):.0f} px long; {limit}"
            )
            yield fault("hands", text, NEARER)
            return


def _face(pipeline: Pipeline, picture: Array) -> float:
    """Its size, or 0."""
    frames = (Frame(Moment(0, index, index / NOMINAL_RATE), picture) for index in range(_SHOWINGS))
    *_, last = pipeline.run(frames)
    return face_size(last.tracks.view.face) if last.tracks.view.face else 0.0


def _tiles(picture: Array) -> Iterator[tuple[slice, ...]]:
    def spans(side: int) -> list[slice]:
        length = max(side // ZOOM, 1)
        return [slice(start, start + length) for start in np.linspace(0, side - length, 2 * ZOOM - 1, dtype=int)]

    return product(*map(spans, picture.shape[:2]))
