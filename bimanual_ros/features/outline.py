"""A blob's shape: the textbook's geometric features (2.1.2.3) and the thesis's 32 x 32 hand image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from bimanual_ros.geometry import Array

SILHOUETTE_SIDE = 32  # px
PALM_RADII = 4.2  # in the length of a flat hand
FINGER_REACH = 1.7  # palm radii from the palm's centre, beyond the knuckles of a fist
FINGER_DEPTH = 0.45  # palm radii; a shallower notch in the outline is not a gap between fingers


class ShapeFeatures(NamedTuple):
    """The entries of a classical detection's `shape`. None depends on place or scale; most lie within 0 to 1."""

    area: float  # hand sizes², doubled
    border_length: float  # hand sizes, over 5
    compactness: float  # 1 for a disc, near 0 for spread fingers
    elongation: float  # 1 - 1 / eccentricity
    # The main axis as a doubled angle, which has no jump at 180°, and fading out for round shapes, which have no axis.
    axis_cos: float
    axis_sin: float
    protrusion_x: float  # the protrusion ratio p as (p - 1) / (p + 1): positive when the longer reach is rightward
    protrusion_y: float  # the same, downward
    least_radius: float  # hand sizes from the centre of gravity to the border
    greatest_radius: float
    solidity: float  # the share of its convex hull that the blob fills
    reach: float  # hand sizes from the palm's centre to the furthest point: short for a fist
    finger_share: float  # of the area that lies beyond a fist's reach: little when pointing, much when open
    finger_gaps: float  # notches between fingers, over 4


@dataclass(frozen=True)
class Geometry:
    """The textbook's features of one border polygon, in pixels."""

    border_length: float
    area: float
    centre: tuple[float, float]
    eccentricity: float  # the ratio of the moments of inertia (2.25), from 1 up
    orientation: float  # rad from the x axis toward the y axis (2.28)
    low: tuple[float, float]
    high: tuple[float, float]
    radii: tuple[float, float]  # least and greatest

    @property
    def compactness(self) -> float:
        return 4 * math.pi * self.area / self.border_length**2

    def protrusion(self, axis: int) -> float:
        return (self.high[axis] - self.centre[axis]) / (self.centre[axis] - self.low[axis])


def measure_border(border: Array) -> Geometry:
    """`border` is an OpenCV contour that encloses some area."""
    moments = cv2.moments(border)
    area = moments["m00"]
    x, y = moments["m10"] / area, moments["m01"] / area
    mean, half_difference = (moments["mu20"] + moments["mu02"]) / 2, (moments["mu20"] - moments["mu02"]) / 2
    spread = math.hypot(half_difference, moments["mu11"])
    left, top, width, height = cv2.boundingRect(border)
    return Geometry(
        border_length=cv2.arcLength(border, closed=True),
        area=area,
        centre=(x, y),
        eccentricity=(mean + spread) / (mean - spread),
        orientation=math.atan2(moments["mu11"], half_difference) / 2,
        low=(left, top),
        high=(left + width - 1, top + height - 1),
        radii=(abs(cv2.pointPolygonTest(border, (x, y), measureDist=True)), _furthest(border, (x, y))),
    )


def describe(border: Array, mask: Array) -> tuple[float, ShapeFeatures]:
    """The hand's size in pixels, and its features. `mask` is the filled border with a margin of background.

    The size comes from the largest disc that fits in the blob: the palm, which no pose changes much.
    """
    _, palm_radius, _, palm = cv2.minMaxLoc(cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_5))
    size = PALM_RADII * palm_radius
    geometry = measure_border(border)
    elongation = 1 - 1 / geometry.eccentricity
    fingers = cv2.circle(mask.copy(), palm, round(FINGER_REACH * palm_radius), (0,), cv2.FILLED)
    hull: Array = cv2.convexHull(border, returnPoints=False)
    protrusion_x, protrusion_y = (1 - 2 / (geometry.protrusion(axis) + 1) for axis in (0, 1))
    return size, ShapeFeatures(
        area=2 * geometry.area / size**2,
        border_length=geometry.border_length / size / 5,
        compactness=geometry.compactness,
        elongation=elongation,
        axis_cos=elongation * math.cos(2 * geometry.orientation) / 2,
        axis_sin=elongation * math.sin(2 * geometry.orientation) / 2,
        protrusion_x=protrusion_x,
        protrusion_y=protrusion_y,
        least_radius=geometry.radii[0] / size,
        greatest_radius=geometry.radii[1] / size,
        solidity=geometry.area / cv2.contourArea(border[hull.ravel()]),
        reach=_furthest(border, palm) / size,
        finger_share=cv2.countNonZero(fingers) / cv2.countNonZero(mask),
        finger_gaps=_notches(border, hull, FINGER_DEPTH * palm_radius) / 4,
    )


def _furthest(border: Array, point: Sequence[float]) -> float:
    return float(np.abs(border.astype(float, order="C").view(complex) - complex(*point)).max())


def _notches(border: Array, hull: Array, depth: float) -> int:
    # A border that touches itself gives hull indices out of order, which convexityDefects refuses.
    defects = cv2.convexityDefects(border, np.sort(hull, axis=0))
    return 0 if defects is None else int(np.count_nonzero(defects.reshape(-1, 4)[:, 3] > 256 * depth))


def silhouette(mask: Array) -> Array:
    """The blob centred in a square and scaled to 32 x 32, flat."""
    height, width = mask.shape
    side = max(height, width)
    top, left = (side - height) // 2, (side - width) // 2
    square = cv2.copyMakeBorder(mask, top, side - height - top, left, side - width - left, cv2.BORDER_CONSTANT)
    return cv2.resize(square, (SILHOUETTE_SIDE, SILHOUETTE_SIDE), interpolation=cv2.INTER_AREA).ravel()
