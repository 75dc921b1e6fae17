"""Where the operator is."""

import math
from collections.abc import Sequence
from statistics import fmean, median

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.locating.body import BLOB_SPREAD, FACE_SPREAD, HAND_SPREAD, HANDS_AHEAD, has_landmarks
from bimanual_ros.locating.optics import Optics, UnmeasurableError, as_vector
from bimanual_ros.locating.ranging import Ranges, RecentRanges, is_seen
from bimanual_ros.records.spatial import BodyPart, Method, Position
from bimanual_ros.records.tracks import HandTracks

WINDOW = 0.3  # s over which holes in the depth are bridged, and sizes are averaged
# Standard deviations.
POSE_SPREAD = 0.15  # m, of HANDS_AHEAD
SURFACE_SPREAD = 0.02  # m; the box's centre wanders over a face that is not flat
STEREO_NOISE = 0.003  # m at 1 m; it grows with the square of the distance


def position(frames: Sequence[HandTracks], optics: Optics, ranges: RecentRanges) -> tuple[Position, str]:
    """In the last of these frames that shows the operator; and why depth that was given is not used."""
    shown = [each for each in frames if each.view.face or any(map(is_seen, each.hands))]
    if not shown:
        raise UnmeasurableError("neither a face nor a hand is in view")
    recent = ranges.of((each for each in shown if each.moment.time >= shown[-1].moment.time - WINDOW), optics)
    latest = recent[-1]
    if latest.face:
        recent = [each for each in recent if each.face]
    part: BodyPart = "face" if latest.face else "hand"
    sight = latest.face.sight if latest.face else np.mean([hand.sight for hand in latest.hands.values()], axis=0)

    def located(depth: float, spread: float, method: Method) -> Position:
        point: Array = sight * depth
        return Position(as_vector(point), spread * float(np.linalg.norm(sight)), method, part)

    if depth := next(filter(None, (_by_depth(each, part) for each in reversed(recent))), None):
        return located(depth, math.hypot(SURFACE_SPREAD, STEREO_NOISE * depth**2), "depth"), ""
    estimates = _by_sizes(recent, part, HAND_SPREAD if has_landmarks(shown[-1].view) else BLOB_SPREAD)
    if latest.face and (hands := next(filter(None, (_by_depth(each, "hand") for each in reversed(recent))), None)):
        estimates.append((hands + HANDS_AHEAD, POSE_SPREAD))
    depths, spreads = np.array(estimates).T
    fault = latest.fault or ("the face is covered, or the depth image has holes there" if shown[-1].view.depths else "")
    return located(float(np.average(depths, weights=spreads**-2)), float((spreads**-2).sum() ** -0.5), "size"), fault


def _by_depth(ranges: Ranges, part: BodyPart) -> float | None:
    parts = [ranges.face] if part == "face" else list(ranges.hands.values())
    depths = [each.by_depth for each in parts if each and each.by_depth]
    return fmean(depths) if depths else None


def _by_sizes(recent: Sequence[Ranges], part: BodyPart, hand_spread: float) -> list[tuple[float, float]]:
    """Estimates of that part's depth, each with its standard deviation."""
    faces = [each.face.by_size for each in recent if each.face]
    hands = [hand.by_size for each in recent for hand in each.hands.values()]
    if part == "hand":
        return [(median(hands), hand_spread * median(hands))]
    estimates = [(median(faces), FACE_SPREAD * median(faces))]
    if hands:
        estimates.append((median(hands) + HANDS_AHEAD, math.hypot(hand_spread * median(faces), POSE_SPREAD)))
    return estimates
