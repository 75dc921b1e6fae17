"""Hands from another tracker, in place of the segmentation stage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bimanual_ros.detection.camera_motion import NO_MOTION
from bimanual_ros.detection.detector import check_face, check_hands, within
from bimanual_ros.detection.picture import Orientation
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.errors import InputError
from bimanual_ros.features.landmarks import LANDMARKS, checked_points, landmark_hand
from bimanual_ros.geometry import Box
from bimanual_ros.records.detections import HandDetection, View
from bimanual_ros.records.tracks import Side


def fed_hands(
    hands: Sequence[Any],
    sides: Sequence[Side | None] | None,
    face: Box | None,
    size: tuple[int, int],
    detector: str,
    settings: SegmentationSettings,
) -> tuple[View, tuple[HandDetection, ...]]:
    """Places are pixels of the camera's own frame. `rotation`, `mirrored` and `region` apply as to an image."""
    width, height = map(int, _numbers(size, 2, "size must be the frame's width and height, in pixels"))
    if min(width, height) < 1:
        raise InputError(f"size must be the frame's width and height, in pixels, not {size!r}")
    if face is not None:
        left, top, right, bottom = _numbers(face, 4, "a face must be left, top, right and bottom, in pixels")
        check_face(face := (left, top, right, bottom))
    sides = [None] * len(hands) if sides is None else sides
    if len(sides) != len(hands):
        raise InputError(f"{len(sides)} sides were given for {len(hands)} hands")
    orientation = Orientation(width, height, settings.rotation, settings.mirrored)
    found = []
    for points, side in zip(map(checked_points, hands), sides, strict=True):
        points[:, :2] = points[:, :2] @ orientation.upright.T + orientation.from_frame[:2, 2]
        found.append(landmark_hand(points, side))
    found = within(found, settings.region, orientation.size)
    check_hands(found, LANDMARKS)
    view = View(detector, width, height, orientation.upright, NO_MOTION, face, LANDMARKS)
    return view, tuple(replace(hand, box=orientation.frame_box(hand.box)) for hand in found)


def _numbers(given: Any, count: int, rule: str) -> list[float]:
    try:
        return np.asarray_chkfinite(given, float).reshape(count).tolist()
    except (TypeError, ValueError):
        raise InputError(f"{rule}, not {given!r}") from None
