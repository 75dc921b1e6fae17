"""An adult's measures, and a tracked hand's points in the frame."""

import math

import numpy as np

from bimanual_ros.features.landmarks import LANDMARKS, POINTS
from bimanual_ros.geometry import Array, Box, centre
from bimanual_ros.records.detections import HandDetection, View
from bimanual_ros.records.tracks import HandTrack

FACE_SIZE = 0.165  # m; the side of the face network's box
HAND_SIZE = 0.18  # m, from the wrist to the fingertip
# Standard deviations of a distance by size, as shares of it: people differ, and so do the boxes.
FACE_SPREAD, HAND_SPREAD, BLOB_SPREAD = 0.08, 0.12, 0.25
HANDS_AHEAD = 0.25  # m by which gesturing hands are nearer to the camera than the face
FARTHEST_HAND = 1.1  # m from the face; a tall person's arm and shoulder


def face_size(face: Box) -> float:
    return math.sqrt((face[2] - face[0]) * (face[3] - face[1]))


def has_landmarks(view: View) -> bool:
    return view.hand_kind == LANDMARKS


def landmark_pixels(hand: HandDetection | HandTrack, view: View) -> Array:
    """21 x (x, y) in the frame."""
    return centre(hand.box) + hand.size * hand.shape.reshape(POINTS, 3)[:, :2] @ view.upright


def hand_centre(hand: HandTrack, view: View) -> tuple[float, float]:
    x, y = np.mean(landmark_pixels(hand, view), axis=0).tolist() if has_landmarks(view) else centre(hand.box)
    return x, y
