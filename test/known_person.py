"""A generated person of known place and pose, as a camera's tracker and depth sensor would see them."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from bimanual_ros.detection.picture import Orientation
from bimanual_ros.features.landmarks import LANDMARKS, hand_size, landmark_hand
from bimanual_ros.locating.body import FACE_SIZE, HAND_SIZE
from bimanual_ros.locating.locator import Locator
from bimanual_ros.locating.sampling import with_depth
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.detections import HandDetections, View
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.records.outcomes import Gesture
from bimanual_ros.tracking.tracker import Tracker

RATE = 30
WALL = 7.0  # m


def unit(vector):
    return np.divide(vector, np.linalg.norm(vector))


def hand_points(centre, direction, straight):
    """21 x 3, in m. `straight` numbers the fingers that are out, from the index's 0."""
    points = [(0, 0, 0), *((0.03, 0.015 * joint, 0.01) for joint in range(1, 5))]
    for finger, across in enumerate((0.03, 0.01, -0.01, -0.03)):
        joints = [(0, 0), (0.04, 0), (0.065, 0), (0.085, 0)]
        joints = joints if finger in straight else [(0, 0), (0.015, 0.037), (-0.01, 0.04), (-0.025, 0.027)]
        points += [(across, 0.085 + along, out) for along, out in joints]
    points = np.array(points, float)
    points *= HAND_SIZE / hand_size(points[:, :2], points[:, 2])
    along = unit(direction)
    across = unit(np.cross(along, (0.05, 0.1, 1)))
    return centre + (points - points.mean(axis=0)) @ np.array([across, along, np.cross(across, along)])


@dataclass
class Person:
    """In metres, in the frame of an upright camera."""

    face: tuple
    hands: dict = field(default_factory=dict)  # by side: 21 x 3
    scale: float = 1.0  # of the face, against an average adult's

    def holding(self, side, offset, direction=(0, -1, 0), straight=range(4)):
        self.hands[side] = hand_points(np.add(self.face, offset), direction, straight)
        return self

    def pointing(self, side, direction, straight=(0,), reach=0.62):
        shoulder = np.array([0.17 if side == "left" else -0.17, 0.22, 0.09])
        return self.holding(side, shoulder + reach * unit(direction), direction, straight)


class Camera:
    """69° across, as a RealSense D435's colour camera. `rotation` and `mirrored` are the settings that it needs."""

    def __init__(self, width=1280, height=720, rotation=0, mirrored=False):
        self.size, self.focal = (width, height), 0.72 * width
        self.orientation = Orientation(width, height, rotation, mirrored)
        self.calibration = Calibration(width, height, self.focal, self.focal, width / 2, height / 2)

    def pixels(self, points):
        """Of the upright picture."""
        return points[..., :2] / points[..., 2:] * self.focal + np.divide(self.orientation.size, 2)

    def face_box(self, person):
        (x, y), half = self.pixels(np.array(person.face)), self.focal * FACE_SIZE * person.scale / person.face[2] / 2
        return self.orientation.frame_box((x - half, y - half, x + half, y + half))

    def depth(self, person):
        """float32 metres."""
        image = np.full(self.size[::-1], WALL, np.float32)
        left, top, right, bottom = map(round, self.face_box(person))
        axes = (right - left) * 2 // 5, (bottom - top) // 2
        cv2.ellipse(image, ((left + right) // 2, (top + bottom) // 2), axes, 0, 0, 360, person.face[2], -1)
        for points in person.hands.values():
            places = cv2.transform(self.pixels(points)[None], self.orientation.to_frame[:2])[0]
            for (x, y), z in sorted(zip(places, points[:, 2], strict=True), key=lambda each: -each[1]):
                cv2.circle(image, (int(x), int(y)), round(0.012 * self.focal / z), z, -1)
        return image

    def detections(self, person, moment):
        hands = []
        for side, points in person.hands.items():
            depths = points[:, 2:] * self.focal / points[:, 2].mean()
            hand = landmark_hand(np.hstack([self.pixels(points), depths]), side)
            hands.append(replace(hand, box=self.orientation.frame_box(hand.box)))
        view = View("learned", *self.size, self.orientation.upright, np.eye(2, 3), self.face_box(person), LANDMARKS)
        return HandDetections(moment, view, tuple(hands))


def follow(poses, camera=None, *, depth=None, **options):
    """A locator that has seen these poses, and the last tracks. `depth` turns the true depth into a sensor's."""
    camera, tracker, locator = camera or Camera(), Tracker(), Locator()
    for index, person in enumerate(poses):
        moment = Moment(1, index, index / RATE)
        measured = depth(camera.depth(person)) if depth else None
        frame = Frame(moment, None, options.get("calibration", camera.calibration), measured)
        locator.add(tracks := tracker.step(with_depth(camera.detections(person, moment), frame)))
    return locator, tracks


def watch(poses, camera=None, **options):
    """A gesture that spans these poses, as it is located."""
    locator, tracks = follow(poses, camera, **options)
    moment = tracks.moment
    box = tracks.hands[0].box if tracks.hands else tracks.view.face
    return locator.locate(Gesture(moment, "id", "label", 1.0, 0.0, moment.time, box), tracks.view)


def exact(depth):
    return depth


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip(unit(first) @ unit(second), -1, 1)))
