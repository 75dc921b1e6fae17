"""From a mask of hand pixels to at most two hands (thesis 7.1, textbook 2.1.2.2)."""

import cv2
import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segmentation.detections import HandDetection
from bimanual_ros.segmentation.shape import describe, silhouette

WORKING_SIDE = 640  # px; a larger picture is sampled down, so that it costs no more
SMALLEST_AREA = 40.0  # px² of the working picture: about the fist of a hand 15 px long
SMALLEST_SHARE = 0.15  # of the largest blob's area: a fist beside an open hand has twice that
LARGEST_SHARE = 0.6  # of the picture; more than that is a wall


def working_picture(image: Array, side: int = WORKING_SIDE) -> tuple[Array, int]:
    """Every n-th pixel of every n-th row, and n."""
    height, width = image.shape[:2]
    stride = min(-(-max(height, width) // side), height, width)
    if stride == 1:
        return image, 1
    whole = image[: height - height % stride, : width - width % stride]
    return cv2.resize(whole, (width // stride, height // stride), interpolation=cv2.INTER_NEAREST), stride


def largest_borders(mask: Array) -> list[Array]:
    """The borders of the two largest blobs that could be hands, the larger first."""
    borders, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    areas = ((cv2.contourArea(border), border) for border in borders)
    sized = [each for each in areas if SMALLEST_AREA <= each[0] <= LARGEST_SHARE * mask.size]
    sized.sort(key=lambda each: -each[0])
    return [border for area, border in sized[:2] if area >= SMALLEST_SHARE * sized[0][0]]


def as_hand(border: Array, stride: int) -> HandDetection:
    left, top, width, height = cv2.boundingRect(border)
    local = border - np.array([left - 1, top - 1], np.int32)
    mask = cv2.drawContours(np.zeros((height + 2, width + 2), np.uint8), [local], 0, (255,), cv2.FILLED)
    size, features = describe(local, mask)
    return HandDetection(
        box=(float(left * stride), float(top * stride), float((left + width) * stride), float((top + height) * stride)),
        size=size * stride,
        score=1.0,
        right_evidence=0.0,
        measured=True,
        trail=0,
        shape=np.array(features, np.float32),
        silhouette=silhouette(mask[1:-1, 1:-1]),
    )


def split_level(histogram: Array) -> tuple[float, float]:
    """The level midway between the means of the levels below and above it, and how far apart those means are.

    This is the textbook's automatic threshold (figure 2.6). It starts midway between the extremes, since
    hands may be too few pixels to pull a start at the mean out of the background.
    """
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
