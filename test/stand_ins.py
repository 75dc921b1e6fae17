"""Scripted answers in place of the networks and of optical flow, for quick tests of the learned detector's rules."""

import math
from types import SimpleNamespace

import numpy as np

from bimanual_ros.detection.camera_motion import NO_MOTION, Motion
from bimanual_ros.detection.landmarks.flow import Flow
from bimanual_ros.detection.landmarks.measurement import Measurement
from bimanual_ros.detection.landmarks.networks.inference import BoxDetection
from bimanual_ros.detection.landmarks.tracklet import Tracklet
from bimanual_ros.detection.picture import Orientation, Picture
from bimanual_ros.features.landmarks import hand_size
from bimanual_ros.records.detections import NO_APPEARANCE

SIZE = 60.0  # px, of a hand and of a face
WALL = np.full((480, 640, 3), 120, np.uint8)
UNCHANGED = np.zeros((120, 160), np.uint8)
STILL = Motion(NO_MOTION, UNCHANGED, cut=False)
_UPRIGHT = Orientation(640, 480)
_OPEN = np.array([(0, 0.5), *((x, y) for x in (0.24, 0.12, 0, -0.12, -0.24) for y in (0, -0.2, -0.35, -0.5))])
_OPEN /= hand_size(_OPEN, np.zeros(21))


def picture(time=0.0, image=WALL):
    return Picture(image, _UPRIGHT, time)


def changed(left, top, right, bottom):
    mask = UNCHANGED.copy()
    mask[top // 4 : bottom // 4, left // 4 : right // 4] = 255
    return mask


def measured(x=300.0, y=240.0, score=0.99, right=0.0, size=SIZE, angle=0.0):
    cos, sin = math.cos(angle), math.sin(angle)
    points = size * _OPEN @ np.array([[cos, sin], [-sin, cos]]) + (x, y)
    return Measurement(points.astype(np.float32), np.zeros(21, np.float32), score, right, NO_APPEARANCE)


def palm(x=300.0, y=240.0, score=0.9, size=SIZE, angle=0.0):
    """That of the upright hand at this place."""
    return BoxDetection(score, x, y + size * _OPEN[0, 1] / 2, size / 2, angle)


def tracklet(x=300.0, y=240.0, masked=False, **looks):
    """It has been measured twice, at time 0."""
    followed = Tracklet(1, measured(x, y, **looks), 0.0, masked)
    followed.update(measured(x, y, **looks), masked)
    followed.lively_until = math.inf
    return followed


def script_flow(followed, seconds, speed=0.0, scatter=0.0, mismatch=0.1):
    """Flow will say that the hand went to the right at `speed` hand sizes a second."""
    flow = Flow((speed * followed.size * seconds, 0.0), scatter, mismatch)
    followed._patch = SimpleNamespace(follow=lambda *_: flow)


def advance(followed, seconds, **flow):
    script_flow(followed, seconds, **flow)
    followed.propagate(picture(followed.time + seconds), STILL, alone=False)
    return followed


def networks(time=0.0, hand=None, masked=None, faces=(), close_faces=()):
    """`masked` is the landmark network's answer while another hand is painted over."""
    nothing = measured(score=0.0)
    return SimpleNamespace(
        picture=picture(time),
        hand=lambda window, full_network, mask=None: (hand if mask is None else masked) or nothing,
        faces=lambda window, resolution: list(faces if resolution > 100 else close_faces),
    )
