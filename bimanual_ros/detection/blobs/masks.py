"""From a mask of hand pixels to at most two hands (thesis 7.1, textbook 2.1.2.2)."""

import cv2
import numpy as np

from bimanual_ros.features.outline import describe, silhouette
from bimanual_ros.geometry import Array
from bimanual_ros.records.detections import HandDetection

SMALLEST_AREA = 40.0  # px²: about the fist of a hand 15 px long
SMALLEST_SHARE = 0.15  # of the largest blob's area: a fist beside an open hand has twice that


def borders_above(levels: Array, level: float, smallest: float = SMALLEST_AREA) -> list[tuple[float, Array]]:
    """The area and border of each blob above `level` that is more than a speck, the largest first."""
    _, mask = cv2.threshold(levels, level, 255, cv2.THRESH_BINARY)
    borders, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    blobs = ((cv2.contourArea(border), border) for border in borders)
    return sorted((blob for blob in blobs if smallest <= blob[0]), key=lambda blob: -blob[0])


def two_largest(blobs: list[tuple[float, Array]]) -> list[Array]:
    return [border for area, border in blobs[:2] if area >= SMALLEST_SHARE * blobs[0][0]]


def as_hand(border: Array) -> HandDetection:
    left, top, width, height = cv2.boundingRect(border)
    local = border - np.array([left - 1, top - 1], np.int32)
    mask = cv2.drawContours(np.zeros((height + 2, width + 2), np.uint8), [local], 0, (255,), cv2.FILLED)
    size, features = describe(local, mask)
    return HandDetection(
        box=(float(left), float(top), float(left + width), float(top + height)),
        size=size,
        shape=np.array(features, np.float32),
        silhouette=silhouette(mask[1:-1, 1:-1]),
    )


def split_level(levels: Array) -> tuple[float, float]:
    """The level midway between the means of the levels below and above it, and how far apart those means are.

    This is the textbook's automatic threshold (figure 2.6). It starts midway between the extremes, since
    hands may be too few pixels to pull a start at the mean out of the background.
    """
    histogram = cv2.calcHist([levels], [0], None, [256], [0, 256]).ravel()
    counts = np.cumsum(histogram, dtype=float)
    sums = np.cumsum(histogram * np.arange(len(histogram)), dtype=float)
    present = np.flatnonzero(histogram)
    if len(present) < 2:
        return float(len(histogram)), 0.0
    level, previous = int(present[0] + present[-1]) // 2, -1
    while level != previous:
        low, high = sums[level] / counts[level], (sums[-1] - sums[level]) / (counts[-1] - counts[level])
        level, previous = int((low + high) / 2), level
    return float(level), float(high - low)
