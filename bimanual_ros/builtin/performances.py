"""A generated person makes each built-in gesture: for pictures of them, and to try a robot without a camera."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bimanual_ros.builtin.skeleton import FIST, INDEX_OUT, OPEN, THUMB_OUT, Shape, Vector, landmarks
from bimanual_ros.features.landmarks import LANDMARKS, landmark_hand
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.examples import Example
from bimanual_ros.records.detections import HandDetections, View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import HandTracks, Side
from bimanual_ros.tracking.settings import TrackerSettings
from bimanual_ros.tracking.tracker import Tracker

WIDTH, HEIGHT, RATE = 640, 480, 30
HAND_SIZE, FACE_CENTRE = 70, (320, 110)  # px
FACE = (285.0, 75.0, 355.0, 145.0)
VIEW = View("learned", WIDTH, HEIGHT, np.eye(2), np.eye(2, 3), FACE, LANDMARKS, person=1)
RISE, RISE_TIME = 2.5, 0.4  # hand sizes, and s
TO_CAMERA, TO_BODY = (0.0, 0.0, -1.0), (0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Placed:
    """The person faces the camera, so their right hand belongs at negative x."""

    side: Side
    shape: Shape
    wrist: tuple[float, float]  # hand sizes from the face's centre
    along: Vector
    palm: Vector
    swing: float = 0.0  # hand sizes to either side
    pace: float = 2.0  # swings there and back, each second

    def at(self, time: float) -> "Placed":
        aside = self.swing * math.sin(2 * math.pi * self.pace * time)
        return replace(self.moved(aside, 0), along=(self.along[0] + aside, *self.along[1:]))

    def moved(self, across: float, down: float) -> "Placed":
        return replace(self, wrist=(self.wrist[0] + across, self.wrist[1] + down))

    def pixels(self) -> Array:
        points = landmarks(self.shape, self.side, self.along, self.palm) + np.array([*self.wrist, 0])
        return points * HAND_SIZE + np.array([*FACE_CENTRE, 0])


POSES = {
    "stop": (Placed("right", OPEN, (-1.3, 0.9), (0, -1, 0), TO_CAMERA),),
    "wave": (Placed("right", OPEN, (-1.6, 0.5), (0, -1, 0), TO_CAMERA, swing=0.25),),
    "thumbs_up": (Placed("right", THUMB_OUT, (-0.9, 1.6), (1, -0.15, 0), TO_BODY),),
    "thumbs_down": (Placed("right", THUMB_OUT, (-0.9, 1.3), (1, 0.1, 0), TO_CAMERA),),
    "point": (Placed("right", INDEX_OUT, (-2.3, 1.2), (-1, -0.1, 0), TO_CAMERA),),
    "time_out": (
        Placed("right", OPEN, (-0.5, 1.0), (1, 0, 0), (0, 1, 0.3)),
        Placed("left", OPEN, (0.1, 2.05), (-0.05, -1, 0), (-1, 0, 0.3)),
    ),
    "crossed_arms": (
        Placed("right", FIST, (0.35, 1.4), (1, -1, 0), TO_BODY),
        Placed("left", FIST, (-0.35, 1.4), (-1, -1, 0), TO_BODY),
    ),
}


def shown(hands: Sequence[Placed], seconds: float = 1.5, rate: float = RATE) -> list[list[Placed]]:
    """The hands of each frame, as they come up, make the gesture for so long, and go down."""
    frames = []
    for time in np.arange(-RISE_TIME, seconds + RISE_TIME, 1 / rate).tolist():
        during = min(max(time, 0), seconds)
        frames.append([hand.at(during).moved(0, RISE * (abs(time - during) / RISE_TIME) ** 2) for hand in hands])
    return frames


def tracks_of(frames: Sequence[Sequence[Placed]], view: View = VIEW, rate: float = RATE) -> list[HandTracks]:
    tracker, tracks = Tracker(TrackerSettings()), []
    for number, hands in enumerate(frames):
        moment = Moment(1, number, number / rate, last=number == len(frames) - 1)
        found = tuple(landmark_hand(hand.pixels(), hand.side) for hand in hands)
        tracks.append(tracker.step(HandDetections(moment, view, found)))
    return tracks


def example_of(label: str) -> Example:
    return Example(label, "generated", tracks_of(shown(POSES[label])))
