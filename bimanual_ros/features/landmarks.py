"""Hands as 21 landmarks, numbered as MediaPipe does: the wrist, then four along each finger, from the thumb."""

from typing import Any

import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.geometry import Array, centre, lengths
from bimanual_ros.records.detections import HandDetection
from bimanual_ros.records.hand_kind import Group, HandKind
from bimanual_ros.records.tracks import Side

POINTS = 21
WRIST = 0
APPEARANCE_LENGTH = 112  # the network's channels are summed down to so many, which loses next to nothing
AXIS_WEIGHTS = np.array([1, 1, 0.3], np.float32)  # in a pose; the network guesses depth less well than it sees place
NORMAL_WEIGHTS = np.array([1, 1, 0.5], np.float32)  # in the palm's normal, which cannot do without depth
KEY_POINTS = [WRIST, 4, 8, 12, 16, 20, 5, 17]
# Along the palm, twice across it, and along the middle finger.
BONES = np.array([(0, 5), (0, 9), (0, 13), (0, 17), (5, 17), (5, 17), (9, 10), (10, 11), (11, 12)]).T
HAND_SIZE_IN_BONES = 0.32  # a hand's size over the sum of their lengths
SMALLEST_SIZE = 2.0  # px; a smaller hand was given in shares of the picture, or in metres
NAMED_SIDE = 3.0  # log odds that another tracker is right about a hand's side; about 95%

# Landmarks whose distances say how the fingers are held, whichever way the hand is turned:
# the thumb's tip to the fingers, the tips to the wrist, to each other, and to their knuckles.
_SPANS = np.array(
    [(4, other) for other in (8, 12, 16, 20, 5, 17)]
    + [(0, tip) for tip in (4, 8, 12, 16, 20)]
    + [(tip, tip + 4) for tip in (8, 12, 16)]
    + [(tip - 3, tip) for tip in (8, 12, 16, 20)]
)
THUMB_SPANS, SPREAD_SPANS = slice(0, 4), slice(11, 14)  # from its tip to the others, and between neighbouring tips
FINGERS = Group("fingers", len(_SPANS), 0.45, 0.44, 0.31)
_PALM_SPANS = np.array([(0, 5), (0, 9), (0, 13), (0, 17), (5, 17)])
_FINGER_BONES = [(joint + 1, joint) for base in range(1, POINTS, 4) for joint in range(base, base + 3)]


def _vector_maps() -> list[Array]:
    """Each vector that the features need is linear in the points. A map has 3 rows a vector, and a column a value."""
    point, axes = np.eye(POINTS), np.eye(3)
    middle, along, across = point.mean(axis=0), point[[5, 9, 13]].mean(axis=0) - point[WRIST], point[5] - point[17]
    spans, palm, bones = (np.subtract(*point[np.transpose(ends)]) for ends in (_SPANS, _PALM_SPANS, _FINGER_BONES))
    next_axis, last_axis = (np.roll(axes * NORMAL_WEIGHTS, -turn, axis=0) for turn in (1, 2))
    crossed = (along, next_axis), (across, last_axis), (along, last_axis), (across, next_axis)  # give the palm's normal
    plain = [(each, axes) for each in (spans, palm, along, bones)]
    return [np.kron(*each) for each in ((middle, axes), (point - middle, axes * AXIS_WEIGHTS), *plain, *crossed)]


_VECTORS = np.vstack(_vector_maps()).T.astype(np.float32)
_EDGES = np.cumsum([len(each) // 3 for each in _vector_maps()]).tolist()
_POSE, _SPANNING, _PALM, _, _BONES = map(slice, _EDGES[:5], _EDGES[1:6])
_ALONG = _PALM.stop
_SIZES = np.column_stack([np.eye(_EDGES[-1], dtype=np.float32)[rows].sum(axis=0) for rows in (_POSE, _PALM)])
_RIGHT_EVIDENCE = {"left": -NAMED_SIDE, "right": NAMED_SIDE, None: 0.0}


class _Landmarks(HandKind):
    """`shape` is the points' (x, y, z), in hand sizes from the box's centre."""

    appearance_length = APPEARANCE_LENGTH
    has_key_points = shows_fingers = True

    @property
    def shape_length(self) -> int:
        return 3 * POINTS

    def features(self, shapes: Array) -> tuple[list[Array], Array]:
        vectors = (shapes.reshape(-1, 3 * POINTS) @ _VECTORS).reshape(*shapes.shape[:-1], -1, 3)
        squares = np.einsum("...i,...i->...", vectors, vectors)
        norms = np.sqrt(np.concatenate([squares, squares @ _SIZES], axis=-1)) + 1e-6
        pose = vectors[..., _POSE, :].reshape(shapes.shape) / norms[..., -2:-1]
        fingers = norms[..., _SPANNING] / norms[..., -1:]  # against the palm's own spans, which no pose changes
        # The angle between each finger bone and the palm, in radians.
        dots = (vectors[..., _BONES, :] @ vectors[..., _ALONG, :, None])[..., 0]
        flexion = np.arccos(dots / (norms[..., _BONES] * norms[..., _ALONG, None]) * (1 - 1e-6))
        first, second, third, fourth = (vectors[..., row, :] for row in range(-4, 0))
        normal = first * second - third * fourth
        return [pose, fingers, flexion, normal / (lengths(normal) + 1e-6)], vectors[..., 0, :2]

    def key_points(self, shapes: Array) -> Array:
        return shapes.reshape(*shapes.shape[:-1], POINTS, 3)[..., KEY_POINTS, :2]

    def mirror(self, hands: Array) -> None:
        super().mirror(hands)
        hands["appearance"] = 0  # that of the mirror image is unknown


LANDMARKS = _Landmarks(
    "landmarks",
    (
        Group("pose", 3 * POINTS, 0.68, 0.8, 0.28),
        FINGERS,
        Group("flexion", len(_FINGER_BONES), 1.5, 0.43, np.inf),
        Group("normal", 3, 0.4, 0.3, np.inf),
    ),
    handed=tuple(range(0, 3 * POINTS, 3)),
    steady=False,
)


def hand_size(points: Array, depths: Array) -> float:
    """From the bones' lengths in space, which neither a fist nor a turn of the hand changes."""
    start, end = BONES
    flat, deep = points[end] - points[start], depths[end] - depths[start]
    return HAND_SIZE_IN_BONES * float(np.sqrt(flat[:, 0] ** 2 + flat[:, 1] ** 2 + deep**2).sum())


def checked_points(points: Any) -> Array:
    """21 x (x, y, z), from another tracker's 21 points with or without depth."""
    try:
        given = np.asarray(points, float)
    except (TypeError, ValueError):
        raise InputError(f"a hand must be {POINTS} points of 2 or 3 numbers each") from None
    if given.shape not in ((POINTS, 2), (POINTS, 3)):
        raise InputError(f"a hand must be {POINTS} points of 2 or 3 numbers each, not an array of shape {given.shape}")
    if not np.isfinite(given).all():
        raise InputError("a hand has a value that is not finite; leave out a hand that is not seen")
    return np.pad(given, ((0, 0), (0, 3 - given.shape[1])))


def landmark_hand(points: Any, side: Side | None = None, score: float = 1.0) -> HandDetection:
    """From points in the upright picture's pixels. Depth, if given, is in pixels too and grows away from the camera."""
    given = checked_points(points)
    if side not in _RIGHT_EVIDENCE:
        raise InputError(f"a hand's side must be 'left', 'right' or None, not {side!r}")
    if (size := hand_size(given[:, :2], given[:, 2])) < SMALLEST_SIZE:
        raise InputError(f"a hand is only {size:.2g} px long; its points must be in pixels")
    (left, top, _), (right, bottom, _) = given.min(axis=0).tolist(), given.max(axis=0).tolist()
    box = left, top, right, bottom
    shape = (given - (*centre(box), given[WRIST, 2])) / size
    return HandDetection(box, size, score, _RIGHT_EVIDENCE[side], shape=shape.astype(np.float32).ravel())
