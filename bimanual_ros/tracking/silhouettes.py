"""What the tracker reads from a blob's 32 x 32 image."""

import math

import cv2
import numpy as np

from bimanual_ros.features.outline import SILHOUETTE_SIDE
from bimanual_ros.geometry import Array, centre
from bimanual_ros.records.detections import HandDetection
from bimanual_ros.tracking.rectangle import extent


def is_blob(detection: HandDetection) -> bool:
    """Blobs merge when hands touch; the networks find each hand by itself."""
    return detection.silhouette.size > 0


def area(blob: HandDetection) -> float:
    """In pixels."""
    return cv2.mean(blob.silhouette)[0] / 255 * max(extent(blob.box)) ** 2


def centre_of_gravity(blob: HandDetection) -> Array:
    """Moves less than the box's centre when fingers open or close."""
    moments = _moments(blob)
    within = (np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1) + 0.5) / SILHOUETTE_SIDE - 0.5
    return within * max(extent(blob.box)) + centre(blob.box)


def variance_along(blob: HandDetection, direction: float) -> float:
    """Of its pixels, in px², along an angle in radians."""
    moments, cos, sin = _moments(blob), math.cos(direction), math.sin(direction)
    total = moments["mu20"] * cos**2 + 2 * moments["mu11"] * cos * sin + moments["mu02"] * sin**2
    return total / max(moments["m00"], 1) * (max(extent(blob.box)) / SILHOUETTE_SIDE) ** 2


def unlikeness(one: HandDetection, other: HandDetection) -> float:
    """The share of the two silhouettes' union that only one of them covers."""
    union = cv2.max(one.silhouette, other.silhouette)
    return cv2.norm(one.silhouette, other.silhouette, cv2.NORM_L1) / max(cv2.norm(union, cv2.NORM_L1), 1)


def _moments(blob: HandDetection) -> dict[str, float]:
    return cv2.moments(blob.silhouette.reshape(SILHOUETTE_SIDE, SILHOUETTE_SIDE))
