"""How far the camera is rolled. The face gives the vertical, if the picture's edges bear it out: heads tilt too."""

import math

import cv2
import numpy as np

from bimanual_ros.detection.picture import Picture
from bimanual_ros.geometry import Array

LEAST_ROLL = 7  # degrees; upright heads measure up to 6, and gestures bear as much
FACE_ERROR = 6  # degrees by which a face may be off the vertical that it points to
EDGE_SPREAD = 3  # degrees; perspective fans a room's edges out
CLEARER = 1.6  # times as many edges must run along a new vertical as along the old; slanting arms give up to 1.4


def camera_roll(tilt: float, last: float, picture: Picture) -> float:
    """From the face's tilt and the last answer. All are radians by which upright things lean clockwise."""
    face, old = round(math.degrees(tilt)), round(math.degrees(last))
    if abs(face - old) < LEAST_ROLL:
        return last
    edges = _edge_directions(picture)
    new = max(range(face - FACE_ERROR, face + FACE_ERROR + 1), key=lambda degrees: edges[degrees % 90])
    if edges[new % 90] < CLEARER * edges[old % 90]:
        return last
    return math.radians(new) if abs(new) >= LEAST_ROLL else 0.0


def _edge_directions(picture: Picture) -> Array:
    """The strength of the edges at each degree. Upright and level ones count alike."""
    grey = cv2.GaussianBlur(picture.grey_thumbnail.astype(np.float32), (5, 5), 0)
    across, down = (cv2.Scharr(grey, -1, *order)[3:-3, 3:-3] for order in ((1, 0), (0, 1)))
    strength, degrees = cv2.cartToPolar(across, down, angleInDegrees=True)
    counts = np.bincount(np.rint(degrees).astype(int).ravel() % 90, strength.ravel(), 90)
    return np.convolve(np.pad(counts, EDGE_SPREAD, "wrap"), np.ones(2 * EDGE_SPREAD + 1), "valid")
