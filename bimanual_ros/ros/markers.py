"""What RViz is shown, in the camera's optical frame.

Metres are never guessed. With no position, the face and hands lie on a flat picture before the camera, which says so.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from rclpy.duration import Duration
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from bimanual_ros.geometry import Array, Box
from bimanual_ros.locating.body import FACE_SIZE, HAND_SIZE, has_landmarks, landmark_pixels
from bimanual_ros.locating.optics import UNCALIBRATED, Optics, UnmeasurableError
from bimanual_ros.locating.pointing import ray
from bimanual_ros.locating.ranging import Ranges, is_seen
from bimanual_ros.overlay.lettering import in_ascii
from bimanual_ros.overlay.style import (
    GREEN,
    GREY,
    HAND_LINES,
    PURPLE,
    WHITE,
    YELLOW,
    Colour,
    event_text,
    hand_colour,
    person_text,
)
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import LONGEST_GAP
from bimanual_ros.records.outcomes import Gesture, Rejection
from bimanual_ros.records.spatial import Operator, Ray
from bimanual_ros.records.tracks import HandTrack, HandTracks
from bimanual_ros.ros.conversion import to_point

# A marker ends by itself, so that none outlives the camera or this process.
VIEW_LIFETIME, EVENT_LIFETIME = LONGEST_GAP, 5.0  # s
PICTURE_DISTANCE = 1.5  # m to the flat picture, which is as wide
RAY_LENGTH, LINE_WIDTH, TEXT_HEIGHT = 2.0, 0.008, 0.07  # m
_HAND_IDS = {"left": 0, "right": 1}


def view_markers(recent: Sequence[HandTracks], operator: Operator) -> list[Marker]:
    """Of the last of these frames. The others show whether a hand is held pointing."""
    tracks = recent[-1]
    try:
        optics = Optics(tracks.view)
    except UnmeasurableError as error:
        return list(_on_picture(tracks, "no calibration" if str(error) == UNCALIBRATED else str(error)))
    markers = list(_in_space(tracks, optics, operator))
    same_view = [each for each in recent if (each.view.width, each.view.person) == (tracks.view.width, operator.person)]
    if pointing := ray(same_view, optics):
        markers.append(_arrow("ray", 0, pointing, PURPLE))
    return markers


def event_markers(event: Gesture | Rejection, view: View, operator: Operator) -> list[Marker]:
    """Above the person, or else above the picture."""
    gesture = event if isinstance(event, Gesture) else None
    position, optics = (gesture and gesture.position) or operator.position, _picture_optics(view)
    place = position.point - 4 * TEXT_HEIGHT * optics.down if position else _beside_picture(view, -1)
    markers = [_text("event", 0, event_text(event), place, GREEN if gesture else YELLOW)]
    if gesture and gesture.ray:
        markers.append(_arrow("event", 1, gesture.ray, GREEN))
    for marker in markers:
        marker.lifetime = Duration(seconds=EVENT_LIFETIME).to_msg()
    return markers


def marker_array(markers: list[Marker], gone: Iterable[tuple[str, int]], frame_id: str) -> MarkerArray:
    """Stamps stay zero, for the latest transform: RViz hides a marker that is newer than that, or far older."""
    markers = [*markers, *(Marker(ns=name, id=number, action=Marker.DELETE) for name, number in sorted(gone))]
    for marker in markers:
        marker.header.frame_id = frame_id
    return MarkerArray(markers=markers)


def _in_space(tracks: HandTracks, optics: Optics, operator: Operator) -> Iterator[Marker]:
    if not (position := operator.position):
        yield _text("status", 0, "nobody is followed", _beside_picture(tracks.view, 1), GREY)
        return
    if position.part == "face":
        yield _marker("operator", 0, Marker.SPHERE, WHITE, (FACE_SIZE,) * 3, position.point)
    distance = f"{np.linalg.norm(position.point):.1f} m by {position.method}"
    above = position.point - 2.5 * TEXT_HEIGHT * optics.down
    yield _text("operator", 1, f"{person_text(operator.person)}, {distance}", above, WHITE)
    ranges = Ranges(tracks, optics)
    for hand in filter(is_seen, tracks.hands):
        depth = ranges.hands[hand.side].by_depth or ranges.hands[hand.side].by_size
        depths = depth + HAND_SIZE * hand.shape[2::3, None] if has_landmarks(tracks.view) else depth
        yield _hand(hand, tracks.view, optics, depths)


def _on_picture(tracks: HandTracks, cause: str) -> Iterator[Marker]:
    view, optics = tracks.view, _picture_optics(tracks.view)
    yield _lines("status", 1, [_picture_corners(view)], GREY)
    yield _text("status", 0, f"a flat picture, not to scale:\n{cause}", _beside_picture(view, 1), YELLOW)
    if view.face:
        corners = optics.at_unit_depth(_around(view.face)) * PICTURE_DISTANCE
        yield _lines("operator", 2, [corners], WHITE)
        above = corners[:4].mean(axis=0) - (np.ptp(corners @ optics.down) / 2 + TEXT_HEIGHT) * optics.down
        yield _text("operator", 1, person_text(view.person), above, WHITE)
    for hand in filter(is_seen, tracks.hands):
        yield _hand(hand, view, optics, PICTURE_DISTANCE)


def _picture_optics(view: View) -> Optics:
    width, height = view.width, view.height
    return Optics(replace(view, calibration=Calibration(width, height, width, width, width / 2, height / 2)))


def _picture_corners(view: View) -> Array:
    return _picture_optics(view).at_unit_depth(_around((0, 0, view.width, view.height))) * PICTURE_DISTANCE


def _beside_picture(view: View, side: int) -> Array:
    """Below it for 1, and above it for -1."""
    down = _picture_optics(view).down
    reach = (_picture_corners(view) @ down).max() + 1.5 * TEXT_HEIGHT
    return (0, 0, PICTURE_DISTANCE) + side * reach * down


def _around(box: Box) -> Array:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], float)


def _hand(hand: HandTrack, view: View, optics: Optics, depths: Array | float) -> Marker:
    pixels, lines = (
        (landmark_pixels(hand, view), HAND_LINES) if has_landmarks(view) else (_around(hand.box), [np.s_[:]])
    )
    points = optics.at_unit_depth(pixels) * depths
    return _lines("hands", _HAND_IDS[hand.side], [points[line] for line in lines], hand_colour(hand))


def _lines(name: str, number: int, lines: Sequence[Array], colour: Colour) -> Marker:
    marker = _marker(name, number, Marker.LINE_LIST, colour, (LINE_WIDTH, 0.0, 0.0))
    for line in lines:
        marker.points += [end for ends in pairwise(map(to_point, line.tolist())) for end in ends]
    return marker


def _arrow(name: str, number: int, pointing: Ray, colour: Colour) -> Marker:
    shaft = 2 * LINE_WIDTH
    marker = _marker(name, number, Marker.ARROW, colour, (shaft, 3 * shaft, 6 * shaft))  # and its head's width, length
    tip = pointing.origin + RAY_LENGTH * np.array(pointing.direction)
    marker.points = [to_point(pointing.origin), to_point(tip.tolist())]
    return marker


def _text(name: str, number: int, text: str, place: Any, colour: Colour) -> Marker:
    """RViz looks up a glyph for each byte, so it shows only ASCII. It takes the width of a space from x."""
    marker = _marker(name, number, Marker.TEXT_VIEW_FACING, colour, (TEXT_HEIGHT / 2, 0.0, TEXT_HEIGHT), place)
    marker.text = in_ascii(text)
    return marker


def _marker(
    name: str, number: int, kind: int, colour: Colour, scale: Sequence[float], place: Any = (0, 0, 0)
) -> Marker:
    blue, green, red = (level / 255 for level in colour)
    marker = Marker(ns=name, id=number, type=kind, action=Marker.ADD, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
    marker.pose.position, marker.lifetime = to_point(place), Duration(seconds=VIEW_LIFETIME).to_msg()
    marker.scale.x, marker.scale.y, marker.scale.z = scale
    return marker
