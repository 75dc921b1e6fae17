"""Rectangles in pixels, and the array type that every stage shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Box = tuple[float, float, float, float]  # x0, y0, x1, y1


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def enclosing(*boxes: Box) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def lengths(vectors: Array) -> Array:
    """Euclidean lengths along the last axis, which is kept with a size of 1."""
    return np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
