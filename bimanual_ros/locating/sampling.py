"""Put what the frame knows of space into its view. Later stages, other hosts and recorded tracks then need no image."""

from dataclasses import replace

import numpy as np

from bimanual_ros.geometry import Array, Box, centre
from bimanual_ros.locating.body import has_landmarks, landmark_pixels
from bimanual_ros.locating.optics import UnmeasurableError, check_proportions
from bimanual_ros.records.detections import HandDetections
from bimanual_ros.records.frames import Frame
from bimanual_ros.records.spatial import BodyPart, DepthReading

CORE = 0.6  # of a box's side; the rest of a face's box is partly background
FLESH = 0.1  # hand sizes by which a hand reaches beyond the box of its landmarks
LEAST_SHARE = 0.25  # of the samples, that must lie on one surface
THICKNESS = 0.08  # of its depth, within which samples lie on one surface; 8 cm at 1 m, and a stereo camera's noise at 4
_GRID = np.stack(np.meshgrid(*[np.linspace(-CORE / 2, CORE / 2, 9)] * 2), axis=-1).reshape(-1, 2)


def with_depth(detections: HandDetections, frame: Frame) -> HandDetections:
    """Also with the frame's calibration."""
    if frame.calibration is None and frame.depth is None and not frame.depth_fault:
        return detections
    readings: tuple[DepthReading, ...] = ()
    fault = frame.depth_fault
    if frame.depth is not None:
        try:
            readings = _readings(detections, frame.depth)
        except UnmeasurableError as error:
            fault = str(error)
    view = replace(detections.view, calibration=frame.calibration, depths=readings, depth_fault=fault)
    return replace(detections, view=view)


def _readings(detections: HandDetections, depth: Array) -> tuple[DepthReading, ...]:
    view, hands = detections.view, detections.hands
    check_proportions("the depth image", depth.shape[1], depth.shape[0], view)
    parts: list[tuple[BodyPart, Box, Array]] = [
        ("hand", hand.box, landmark_pixels(hand, view) if has_landmarks(view) else _grid(hand.box))
        for hand in hands
        if not hand.missed
    ]
    if view.face:
        uncovered = _grid(view.face)
        for hand in hands:
            margin = FLESH * hand.size
            uncovered = uncovered[
                ((uncovered + margin < hand.box[:2]) | (uncovered - margin > hand.box[2:])).any(axis=1)
            ]
        if len(uncovered) >= LEAST_SHARE * len(_GRID):
            parts.append(("face", view.face, uncovered))
    scale = np.divide(depth.shape[::-1], (view.width, view.height))
    found = ((part, box, _nearest_surface(depth, pixels * scale)) for part, box, pixels in parts)
    readings = tuple(DepthReading(part, *centre(box), metres) for part, box, metres in found if metres)
    if parts and not readings:
        raise UnmeasurableError("the depth image has holes where the face and hands are")
    return readings


def _grid(box: Box) -> Array:
    return centre(box) + _GRID * (box[2] - box[0], box[3] - box[1])


def _nearest_surface(depth: Array, pixels: Array) -> float | None:
    """Metres. Samples that miss the person fall on what is behind them, and stray ones lie on no surface."""
    columns, rows = pixels[((pixels >= 0) & (pixels < depth.shape[::-1])).all(axis=1)].astype(int).T
    samples = depth[rows, columns] * (0.001 if depth.dtype == np.uint16 else np.float64(1))
    samples = np.sort(samples[np.isfinite(samples) & (samples > 0)])
    ends = np.searchsorted(samples, samples * (1 + THICKNESS))
    starts = np.flatnonzero(ends - np.arange(len(samples)) >= LEAST_SHARE * len(pixels))
    if not len(starts):
        return None
    front = samples[(starts[0] + ends[starts[0]]) // 2]
    return float(np.median(samples[abs(samples - front) <= THICKNESS * front]))
