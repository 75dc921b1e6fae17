"""The textbook's rule-based classifier (2.1.3.2), for three postures that need no teaching."""

import math

import numpy as np

from bimanual_ros.features.landmarks import WRIST
from bimanual_ros.features.outline import ShapeFeatures
from bimanual_ros.geometry import Array
from bimanual_ros.postures.features import KNUCKLES, TIPS, has_landmarks, pointing_direction
from bimanual_ros.records.tracks import HandTrack

BUILT_IN = ("open", "fist", "pointing")

# A fingertip's distance from the wrist, over its knuckle's. Between the two a finger is neither, and no rule holds.
STRAIGHT, CURLED = 1.55, 1.25
THUMB_IN, THUMB_OUT = 0.3, 0.55  # palm lengths from the thumb's tip to the nearest joint of a finger
FANNED = 1.2  # the span of the fingertips, over that of the knuckles
HANGING = 0.5  # the downward share of the hand's direction, from which it is only resting


def built_in_posture(hand: HandTrack) -> str | None:
    return _by_joints(hand.shape.reshape(-1, 3)) if has_landmarks(hand) else _by_outline(ShapeFeatures(*hand.shape))


def finger_extensions(points: Array) -> list[float]:
    """Each fingertip's distance from the wrist over its knuckle's, from the index to the little finger."""
    reach = np.linalg.norm(points - points[WRIST], axis=1).clip(1e-6)
    return (reach[TIPS[1:]] / reach[KNUCKLES[1:]]).tolist()


def _by_joints(points: Array) -> str | None:
    if pointing_direction(points)[1] > HANGING:
        return None
    index, *others = finger_extensions(points)
    palm = max(math.dist(points[KNUCKLES[2]], points[WRIST]), 1e-6)
    thumb = np.linalg.norm(points[KNUCKLES[1] :] - points[TIPS[0]], axis=1).min() / palm
    tips, knuckles = (math.dist(points[row[1]], points[row[4]]) for row in (TIPS, KNUCKLES))
    fanned = tips > FANNED * knuckles
    if min(index, *others) > STRAIGHT and (fanned or thumb > THUMB_OUT):
        return "open"
    if max(index, *others) < CURLED and not fanned and thumb < THUMB_IN:
        return "fist"
    if index > STRAIGHT and max(others) < CURLED and thumb < THUMB_OUT:
        return "pointing"
    return None


def _by_outline(shape: ShapeFeatures) -> str | None:
    """In the textbook's table 2.5, compactness is 0.18 with all fingers out, about 0.5 with one, 0.72 with none."""
    if shape.compactness < 0.3 and shape.finger_gaps >= 0.75:
        return "open"
    if shape.compactness > 0.67 and shape.reach < 0.53:
        return "fist"
    one_finger = shape.reach > 0.55 and shape.finger_share < 0.13 and shape.finger_gaps <= 0.25
    if one_finger and shape.compactness > 0.4 and shape.solidity < 0.88:
        return "pointing"
    return None
