"""A hand's shape as a vector in which one unit of distance separates two postures, under any detector."""

import cv2
import numpy as np

from bimanual_ros.features.landmarks import WRIST
from bimanual_ros.features.outline import SILHOUETTE_SIDE, ShapeFeatures, silhouette
from bimanual_ros.geometry import Array, centre
from bimanual_ros.records.detections import View
from bimanual_ros.records.tracks import HandTrack

# MediaPipe's landmark numbers, thumb first.
KNUCKLES, MIDDLE_JOINTS, TIPS = [2, 5, 9, 13, 17], [3, 6, 10, 14, 18], [4, 8, 12, 16, 20]
PALM = [WRIST, *KNUCKLES[1:]]
_FROM, _TO = np.array([WRIST, 5, 17, *MIDDLE_JOINTS, *TIPS])[np.array(np.triu_indices(13, 1))]

# How far each kind of feature may stray, as a root mean square, within one posture.
SPAN_TOLERANCE = 0.155  # of the mean span between joints
DIRECTION_TOLERANCE = 1.0  # chord of the unit circle: 60 degrees, so thumb up is not thumb down
GEOMETRY_TOLERANCE = 0.1
PIXEL_TOLERANCE = 0.18  # of white

SURE = 0.5  # the least score of the detector at which a hand's shape is believed
DEPTH_WEIGHT = 0.5  # the network guesses depth less well than it sees place
TURNS = range(-40, 41, 10)  # degrees; a silhouette is taught at each, as the thesis's were
_UNTURNED = (
    "area",
    "border_length",
    "compactness",
    "elongation",
    "greatest_radius",
    "solidity",
    "reach",
    "finger_share",
)
_GEOMETRY = [ShapeFeatures._fields.index(name) for name in _UNTURNED]
_SQUARE = (SILHOUETTE_SIDE, SILHOUETTE_SIDE)


def shows_shape(hand: HandTrack) -> bool:
    """An occluded hand has both hands' shape, and one that is followed only by optical flow has its last."""
    return hand.state == "visible" and hand.score >= SURE


def has_landmarks(hand: HandTrack) -> bool:
    return not hand.silhouette.size


def shape_vector(hand: HandTrack, *, mirrored: bool = False, turn: float = 0.0) -> Array:
    if has_landmarks(hand):
        points = hand.shape.reshape(-1, 3) * (1, 1, DEPTH_WEIGHT)
        spans = np.linalg.norm(points[_FROM] - points[_TO], axis=1)
        direction = pointing_direction(points) * (-1 if mirrored else 1, 1) / DIRECTION_TOLERANCE
        return np.concatenate([_scaled(spans / spans.mean(), SPAN_TOLERANCE), direction], dtype=np.float32)
    picture = hand.silhouette.reshape(_SQUARE)[:, :: -1 if mirrored else 1]
    pixels = cv2.GaussianBlur(_turned(picture, turn) if turn else picture, (5, 5), 0).ravel() / np.float32(255)
    return np.concatenate(
        [_scaled(hand.shape[_GEOMETRY], GEOMETRY_TOLERANCE), _scaled(pixels, PIXEL_TOLERANCE)], dtype=np.float32
    )


def pointing_direction(points: Array) -> Array:
    """From the wrist to the middle knuckle, in the picture; short where the hand points at the camera."""
    axis = points[KNUCKLES[2]] - points[WRIST]
    return axis[:2] / max(np.linalg.norm(axis), 1e-6)


def palm_place(hand: HandTrack, view: View) -> Array:
    """In the frame's pixels. Unlike the box's centre, it stays put when the fingers move."""
    if has_landmarks(hand):
        offset = hand.shape.reshape(-1, 3)[PALM, :2].mean(axis=0) * hand.size
    else:
        inside = np.pad(hand.silhouette.reshape(_SQUARE) > 127, 1).astype(np.uint8)
        moments = cv2.moments(cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_3) ** 4 + np.float32(1e-6))
        thickest = np.array([moments["m10"], moments["m01"]]) / moments["m00"] - (SILHOUETTE_SIDE + 1) / 2
        left, top, right, bottom = hand.box
        offset = thickest / SILHOUETTE_SIDE * max(right - left, bottom - top)
    return centre(hand.box) + offset @ view.upright  # upright is orthogonal, so this undoes it


def _scaled(values: Array, tolerance: float) -> Array:
    return values / (tolerance * len(values) ** 0.5)


def _turned(picture: Array, degrees: float) -> Array:
    """Turned, then fitted to its square again as the detectors do."""
    side = 4 * SILHOUETTE_SIDE
    turn = cv2.getRotationMatrix2D((SILHOUETTE_SIDE / 2, SILHOUETTE_SIDE / 2), degrees, 2.5)
    turn[:, 2] = turn[:, 2] + (side - SILHOUETTE_SIDE) / 2
    mask = cv2.threshold(cv2.warpAffine(picture, turn, (side, side)), 127, 255, cv2.THRESH_BINARY)[1]
    left, top, width, height = cv2.boundingRect(mask)
    return silhouette(mask[top : top + height, left : left + width]).reshape(_SQUARE) if width else picture
