"""Follow a hand that is too blurred for the networks and for flow: as a moving patch of its own colour."""

import numpy as np

from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array

SAMPLED = np.array([1, 2, 5, 6, 9, 10, 13, 14, 17])  # landmarks
REACH = 1.2  # hand sizes that are looked at, each way
NEARNESS = 0.6  # hand sizes: the standard deviation of the weight around the expected place
BRIGHTNESS_SPREAD, REDNESS_SPREAD = 0.3, 0.07  # standard deviations, in the hand's own brightness
LEAST_AREA = 0.025  # hand sizes²
BRIGHTNESS_AND_REDNESS = np.array([[0.114, 0.587, 0.299], [-0.081, -0.419, 0.5]], np.float32).T  # from BGR, as in JPEG


def colour_of(points: Array, picture: Picture) -> Array:
    height, width = picture.thumbnail.shape[:2]
    columns, rows = (points[SAMPLED] / picture.thumbnail_scale).astype(np.intp).T
    return picture.thumbnail[rows.clip(0, height - 1), columns.clip(0, width - 1)].mean(axis=0) @ BRIGHTNESS_AND_REDNESS


def moving_patch(
    colour: Array, expected: tuple[float, float], size: float, picture: Picture, changed: Array
) -> tuple[float, float] | None:
    """Its centre, px."""
    scale = picture.thumbnail_scale
    x, y, size = expected[0] / scale, expected[1] / scale, size / scale
    left, top, right, bottom = (max(round(at + way * REACH * size), 0) for way in (-1, 1) for at in (x, y))
    rows, columns = np.nonzero(changed[top:bottom, left:right])
    rows, columns = rows + top, columns + left
    spreads = max(colour[0], 1) * np.array([BRIGHTNESS_SPREAD, REDNESS_SPREAD])
    unlike = np.square((picture.thumbnail[rows, columns] @ BRIGHTNESS_AND_REDNESS - colour) / spreads).sum(axis=1)
    far = (np.square(columns + 0.5 - x) + np.square(rows + 0.5 - y)) / (NEARNESS * size) ** 2
    weights = np.exp(-(unlike + far) / 2)
    area = weights.sum()
    if area < LEAST_AREA * size**2:
        return None
    return scale * float(weights @ columns / area + 0.5), scale * float(weights @ rows / area + 0.5)
