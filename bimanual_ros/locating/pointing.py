"""Where a hand or an arm points."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np

from bimanual_ros.features.landmarks import POINTS
from bimanual_ros.geometry import Array, centre, lengths
from bimanual_ros.locating.body import FACE_SPREAD, HAND_SIZE, HAND_SPREAD, has_landmarks, landmark_pixels
from bimanual_ros.locating.optics import Optics, angle_between, as_vector, unit
from bimanual_ros.locating.ranging import Ranged, Ranges, is_seen
from bimanual_ros.postures.features import KNUCKLES, TIPS
from bimanual_ros.postures.rules import finger_extensions
from bimanual_ros.records.spatial import Ray
from bimanual_ros.records.tracks import HandTrack, HandTracks, Side

# From the centre of the face, in m: the shoulder's joint is so far to the side, lower, and farther from the camera.
SHOULDER = (0.17, 0.22, 0.09)
REACH = 0.62  # m from there to the centre of the hand, with the arm straight
REACH_SPREAD = 0.07  # m; people differ, and so does the scale that their face gives
STRAIGHT_ARM = 0.8  # of REACH; the elbow is then bent by no more than 75°
IN_LINE = math.radians(50)  # between a straight arm and the fingers that continue it
# From straight down, within which an arm only rests: with any hand, and with one that shows its index finger alone.
HANGING, HANGING_INDEX = math.radians(22), math.radians(12)
# A fingertip's distance from the wrist, over its knuckle's.
STRAIGHT_FINGER, INDEX_AHEAD = 1.45, 0.3
STILL = 1.5  # hand sizes/s; a faster hand is on its way
HELD = 0.15  # s for which a direction must be shown
SAME_DIRECTION = math.radians(20)
# The least uncertainty: along an arm that depth has measured, along one that it has not, and along a finger.
MEASURED_ARM, ESTIMATED_ARM, FINGER = map(math.radians, (7, 12, 22))
BEHIND = 0.12  # m, a standard deviation; people point before them, and hardly behind
UNLIKELY = 9.0  # a sum of squared standard deviations
_OFFSETS = np.linspace(-0.8, 0.6, 71)  # m along the hand's line of sight, from where that passes the shoulder


def ray(frames: Sequence[HandTracks], optics: Optics) -> Ray | None:
    """The direction that one hand holds for longest in these frames, if any."""
    held: list[list[Ray]] = []
    sides: dict[Side, list[Ray]] = {"left": [], "right": []}
    for tracks in frames:
        if still := [hand for hand in tracks.hands if is_seen(hand) and math.hypot(*hand.velocity) < STILL]:
            ranges = Ranges(tracks, optics)
            for hand in still:
                sides[hand.side] += filter(None, [_in_frame(hand, tracks, ranges, optics)])
    for rays in filter(None, sides.values()):
        directions = np.array([each.direction for each in rays])
        alike = directions @ directions.T > math.cos(SAME_DIRECTION)
        held.append([each for each, member in zip(rays, alike[alike.sum(axis=1).argmax()], strict=True) if member])
    longest = max(held, key=len, default=[])
    period = (frames[-1].moment.time - frames[0].moment.time) / max(len(frames) - 1, 1)
    return _mean(longest) if len(longest) * period >= HELD else None


def _mean(rays: Sequence[Ray]) -> Ray:
    """Of those that were found in the way that most were."""
    usual = sorted(rays, key=lambda each: each.uncertainty)[(len(rays) - 1) // 2]
    rays = [each for each in rays if each.uncertainty == usual.uncertainty]
    direction = unit(np.mean([each.direction for each in rays], axis=0))
    scatter = median(angle_between(np.array(each.direction), direction) for each in rays)
    origin = np.median([each.origin for each in rays], axis=0)
    return Ray(as_vector(origin), as_vector(direction), math.hypot(usual.uncertainty, scatter), usual.along, usual.side)


def _in_frame(hand: HandTrack, tracks: HandTracks, ranges: Ranges, optics: Optics) -> Ray | None:
    ranged = ranges.hands[hand.side]
    fingers, index_alone = None, False
    if has_landmarks(tracks.view):
        index, *others = finger_extensions(hand.shape.reshape(POINTS, 3))
        if index < STRAIGHT_FINGER:
            return None
        fingers, index_alone = finger_direction(hand, tracks, optics), index - median(others) > INDEX_AHEAD
    hanging = HANGING_INDEX if index_alone else HANGING
    if ranges.face and (arm := _along_arm(hand.side, ranged, ranges.face, fingers, optics)):
        return None if angle_between(np.array(arm.direction), optics.down) < hanging else arm
    if fingers is None or not index_alone or angle_between(fingers, optics.down) < hanging:
        return None
    origin = ranged.sight * (ranged.by_depth or ranged.by_size)
    return Ray(as_vector(origin), as_vector(fingers), FINGER, "finger", hand.side)


def finger_direction(hand: HandTrack, tracks: HandTracks, optics: Optics) -> Array:
    """From the index finger's knuckle to its tip."""
    ends = [KNUCKLES[1], TIPS[1]]
    _, depth = optics.sight_and_depth(centre(hand.box), hand.size, HAND_SIZE)
    depths = depth + HAND_SIZE * hand.shape[2::3][ends]
    knuckle, tip = optics.at_unit_depth(landmark_pixels(hand, tracks.view)[ends]) * depths[:, None]
    return unit(tip - knuckle)


def _along_arm(side: Side, hand: Ranged, face: Ranged, fingers: Array | None, optics: Optics) -> Ray | None:
    """From the shoulder through the hand, if the arm is straight."""
    outward, lower, farther = SHOULDER
    head = face.sight * (face.by_depth or face.by_size)
    away = unit(head - (head @ optics.down) * optics.down)  # the person is taken to face the camera
    left = np.cross(optics.down, away)
    shoulder = head + (outward if side == "left" else -outward) * left + lower * optics.down + farther * away
    place: Array | None
    if hand.by_depth and face.by_depth:
        place, uncertainty = hand.sight * hand.by_depth, MEASURED_ARM
        if math.dist(place, shoulder) < STRAIGHT_ARM * REACH:
            return None
    else:
        place, uncertainty = _on_straight_arm(shoulder, hand, fingers), ESTIMATED_ARM
        if place is None:
            return None
    direction = unit(place - shoulder)
    if fingers is not None and angle_between(direction, fingers) > IN_LINE:
        return None
    return Ray(as_vector(place), as_vector(direction), uncertainty, "arm", side)


def _on_straight_arm(shoulder: Array, hand: Ranged, fingers: Array | None) -> Array | None:
    """Where on its line of sight the hand would be, were the arm straight. None if the arm is unlikely to be.

    Sizes alone are too rough for a difference of two distances. The arm's length says much when the arm comes toward
    the camera, and the fingers' slant when it is held to the side.
    """
    line = unit(hand.sight)
    abreast = line * (line @ shoulder)
    aside = math.dist(abreast, shoulder)
    if fingers is None and aside < STRAIGHT_ARM * REACH:
        return None
    places = abreast + _OFFSETS[:, None] * line
    reaches = lengths(places - shoulder)[:, 0].clip(1e-6)
    size_spread = math.hypot(HAND_SPREAD * hand.by_size, FACE_SPREAD * shoulder[2])
    misfit = ((reaches - REACH) / REACH_SPREAD) ** 2 + (
        (places[:, 2] - (hand.by_depth or hand.by_size)) / size_spread
    ) ** 2
    misfit += ((places[:, 2] - shoulder[2]).clip(0) / BEHIND) ** 2
    if fingers is not None:
        misfit += ((np.arcsin(_OFFSETS / reaches) - np.arcsin(np.clip(fingers @ line, -1, 1))) / FINGER) ** 2
    if misfit.min() > UNLIKELY:
        return None
    return np.average(places, axis=0, weights=np.exp(-misfit / 2))
