"""The thesis's 32 x 32 hand images: a blob's own silhouette, or a drawing of the learned detector's landmarks."""

import cv2
import numpy as np

from bimanual_ros.features.outline import SILHOUETTE_SIDE
from bimanual_ros.geometry import Array

SQUARE = (SILHOUETTE_SIDE, SILHOUETTE_SIDE)
PIXELS = SILHOUETTE_SIDE**2
BLUR = 1.5  # px; in a sharp image, a finger that is one width off is as unlike as one that is missing
MARGIN = 3  # px around the landmarks
FINGER_THICKNESS = 2  # px
PALM_OUTLINE = [0, 1, 2, 5, 9, 13, 17]  # landmarks; the wrist is 0, and each finger has the next four
# Grey levels, so that a finger still shows where it lies over the palm. The thumb is first.
PALM_GREY, FINGER_GREYS = 110, (255, 255, 220, 190, 190)


def hand_images(rows: Array, side: int) -> Array:
    """A flat image for each packed frame, from 0 to 1."""
    hands = rows["hands"][:, side]
    if hands["silhouette"].size:
        return _softened(hands["silhouette"])
    return _softened(_drawn(hands["shape"].reshape(-1, 1, 21, 3)[..., :2]))


def occlusion_images(rows: Array) -> Array:
    """Both hands in one image. Hands that merged into one blob each carry its silhouette."""
    hands = rows["hands"]
    if hands["silhouette"].size:
        return hand_images(rows, 0)
    centres = (hands["box"][..., :2] + hands["box"][..., 2:]) / 2 @ rows["upright"].transpose(0, 2, 1)
    points = hands["shape"].reshape(-1, 2, 21, 3)[..., :2] * hands["size"][..., None, None]
    return _softened(_drawn(points + centres[:, :, None]))


def _drawn(points: Array) -> Array:
    """`points` is images x hands x landmarks x (x, y), at any place and scale."""
    low, high = points.min(axis=(1, 2), keepdims=True), points.max(axis=(1, 2), keepdims=True)
    scale = (SILHOUETTE_SIDE - 2 * MARGIN) / ((high - low).max(axis=3, keepdims=True) + 1e-6)
    pixels = np.rint((points - (low + high) / 2) * scale + (SILHOUETTE_SIDE - 1) / 2).astype(np.int32, order="C")
    images = np.zeros((len(points), *SQUARE), np.uint8)
    for image, hands in zip(images, pixels, strict=True):
        for hand in hands:
            cv2.fillConvexPoly(image, cv2.convexHull(hand[PALM_OUTLINE]), (PALM_GREY,))
            for finger, grey in zip(hand[1:].reshape(5, 4, 2), FINGER_GREYS, strict=True):
                cv2.polylines(image, [finger], False, (grey,), FINGER_THICKNESS)
    return images


def _softened(images: Array) -> Array:
    squares = images.reshape(-1, *SQUARE).astype(np.float32) / 255
    return (_BLURRING @ squares @ _BLURRING.T).reshape(-1, PIXELS)


_BLURRING = cv2.GaussianBlur(np.eye(SILHOUETTE_SIDE, dtype=np.float32), (1, 9), BLUR, borderType=cv2.BORDER_CONSTANT)
