"""What the models see of the hands: groups of features that are free of place, distance and frame rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import pairwise

import numpy as np

from bimanual_ros.features.packed import OCCLUDED
from bimanual_ros.geometry import Array, lengths
from bimanual_ros.records.hand_kind import Group, HandKind
from bimanual_ros.records.tracks import HandTrack

LEFT, RIGHT, PAIR = range(3)  # the channels
PACE = 1.5  # hand sizes/s; well above this, only a movement's direction counts
STIRRING = (0.6, 2.0)  # hand sizes/s; from a resting hand to one that surely takes part
HANGING = (2.2, 3.2)  # face sizes below the face; from a raised hand to one at the person's side
SURE_SCORE = 0.4  # below this the detector doubts a hand's shape
UNSURE = 0.2  # the weight of such a shape, and of a missed hand's last
ESTIMATED = 0.4  # the weight of the movement of a hand that the other covers
CHIN = np.array([0, 0.3], np.float32)  # face sizes from the face's centre; near it, people keep to a place most exactly
CONTACT_REACH = 0.4  # hand sizes at which a key point's nearness to the other hand has fallen to 1/e
WORKING_END = np.array([0, 0.25, 0.5, 0.25, 0, 0, 0, 0], np.float32)  # of the key points: what touches and points
MOVING_POINTS = 6  # the first key points: the wrist and the fingertips

HEADING = Group("heading", 2, 0.42, 0.45, 0.71)
PLACE = Group("place", 2, 0.38, 0.4, 0.84)
OFFSET = Group("offset", 2, 0.9, 0.55, 0.44)
CONTACT = Group("contact", 2 * len(WORKING_END), 0.52, 1.0, np.inf)
# These two need earlier instants. A frame holds what they are made from, and `ticks.Motion` makes them.
CHANGE = Group("change", 2 * MOVING_POINTS, 0.23, 1.0, np.inf)
TRAJECTORY = Group("trajectory", 2, 0.6, 0.0, np.inf)  # its origin is arbitrary, so only its course is compared


@dataclass(frozen=True, slots=True)
class Observations:
    """A row an instant."""

    values: Array
    weights: Array  # a column a group: 1 when it was measured, 0 when it is unknown
    present: Array  # a column a channel: 1 when the hand is there; for the pair, both
    engaged: Array  # a column a channel: 1 when the hand is raised or moves; for the pair, when they touch
    appearances: Array  # instants x hands x levels; zeros when unknown

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Array) -> "Observations":
        columns = self.values, self.weights, self.present, self.engaged, self.appearances
        return Observations(*(column[rows] for column in columns))

    def in_sight(self, layout: "Layout") -> Array:
        """A column a hand: as `present`, but 0 in a gap between frames."""
        return self.present[:, :PAIR] * (self.weights[:, layout.heading_groups] > 0)

    @classmethod
    def joined(cls, parts: Sequence["Observations"]) -> "Observations":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


class Layout:
    """Where each group stands in a row of values, and whose it is."""

    def __init__(self, kind: HandKind) -> None:
        self.kind = kind
        hand = (*kind.groups, HEADING, PLACE, TRAJECTORY, *[CHANGE] * kind.has_key_points)
        pair = (*[CONTACT] * kind.has_key_points, OFFSET)
        self.groups = groups = (*hand, *hand, *pair)
        sizes = [group.length for group in groups]
        self.channels = np.repeat([LEFT, RIGHT, PAIR], [len(hand), len(hand), len(pair)])
        self.group_of_value = np.repeat(np.arange(len(groups)), sizes)
        self.edges = np.concatenate([[0], np.cumsum(sizes)])
        self.columns = [slice(*edges) for edges in pairwise(self.edges)]
        self.widths = np.array([group.width for group in groups], np.float32)
        self.gains = np.array([group.gain for group in groups], np.float32)
        self.value_widths = self.widths[self.group_of_value]
        self.value_jitters = self.value_widths * np.repeat([group.jitter for group in groups], sizes).astype(np.float32)
        self._found: dict[tuple[Group, ...], tuple[Array, Array]] = {}
        self.heading_groups, self.headings = self.find(HEADING)

    def find(self, *wanted: Group) -> tuple[Array, Array]:
        """The numbers of these groups, and the columns of their values. The left hand's come first."""
        if wanted not in self._found:
            numbers = np.flatnonzero([group in wanted for group in self.groups])
            self._found[wanted] = numbers, np.flatnonzero(np.isin(self.group_of_value, numbers))
        return self._found[wanted]

    def magnitudes(self, values: Array, group: Group) -> Array:
        """Instants x hands: the length of a group that each hand has."""
        return np.linalg.norm(values[:, self.find(group)[1]].reshape(len(values), PAIR, -1), axis=2)


layout_for = cache(Layout)


def observe(rows: Array, kind: HandKind) -> Observations:
    """The features of packed frames."""
    hands, count = rows["hands"], len(rows)
    present, size = hands["state"] >= OCCLUDED, hands["size"][..., None]
    moving = present * np.where(hands["missed"], ESTIMATED, 1)
    shaped = present * np.where(is_sure(hands), 1, UNSURE)
    upright = rows["upright"].transpose(0, 2, 1)
    boxes = (hands["box"][..., :2] + hands["box"][..., 2:]) / 2 @ upright
    shapes, middles = kind.features(hands["shape"])
    centres, pair_size = boxes + middles * size, size.mean(axis=1)

    fingers, contact, working_end = [], [], middles
    if kind.has_key_points:
        points = kind.key_points(hands["shape"])
        fingers = [(points[:, :, :MOVING_POINTS] - middles[:, :, None]).reshape(count, PAIR, -1)]
        contact = [_contact((boxes[:, :, None] + points * size[..., None]) / pair_size[..., None, None])]
        working_end = WORKING_END @ points

    has_face = ~np.isnan(rows["face"][:, :1])
    corners = np.where(has_face, rows["face"], (0, 0, 1, 1)).reshape(count, 2, 2)
    face_size = (corners[:, 1:] - corners[:, :1]).sum(axis=2, keepdims=True) / 2
    face = (corners[:, :1] + corners[:, 1:]) / 2 @ upright
    # The further from the chin, or from each other, the less exactly people repeat where the hands are.
    place = _compressed((boxes + working_end * size - face) / face_size - CHIN, 1) * has_face[..., None]
    offset = _compressed((centres[:, LEFT] - centres[:, RIGHT]) / pair_size, 2)
    speed = lengths(hands["velocity"])

    each_hand = np.concatenate([*shapes, hands["velocity"] / (speed + PACE), place, working_end, *fingers], axis=2)
    hand_weights = np.stack([*[shaped] * len(shapes), moving, moving * has_face, moving, *[shaped] * len(fingers)], 2)
    pair_weights = np.stack([*[shaped.prod(axis=1)] * len(contact), moving.prod(axis=1)], axis=1)
    touching = ~np.isnan(rows["occlusion"][:, :1])
    raised = has_face * (1 - _ramp(((centres - face) / face_size)[..., 1], HANGING))
    engaged = present * np.maximum(raised, _ramp(speed[..., 0], STIRRING))
    engaged = np.maximum(engaged, present * touching * engaged[:, ::-1])
    columns = (
        (each_hand, [*contact, offset]),
        (hand_weights, [pair_weights]),
        (present, [present[:, :1] & present[:, 1:]]),
        (engaged, [touching]),
    )
    values, weights, there, active = (
        np.concatenate([both.reshape(count, -1), *pair], axis=1, dtype=np.float32) for both, pair in columns
    )
    return Observations(values, weights, there, active, hands["appearance"])


def is_brisk(hand: HandTrack) -> bool:
    """Whether its speed alone makes a hand more engaged than not."""
    return hand.state != "hidden" and math.hypot(*hand.velocity) > sum(STIRRING) / 2


def is_sure(hands: Array) -> Array:
    """Of packed hands: whether the detector really saw each."""
    return (hands["state"] >= OCCLUDED) & ~hands["missed"] & (hands["score"] >= SURE_SCORE)


def _contact(points: Array) -> Array:
    """How near each key point is to the other hand's nearest: 1 when they touch. `points` are in hand sizes."""
    distances = lengths(points[:, LEFT, :, None] - points[:, RIGHT, None])[..., 0]
    return np.exp(np.concatenate([distances.min(axis=1), distances.min(axis=2)], axis=1) / -CONTACT_REACH)


def _compressed(vectors: Array, reach: float) -> Array:
    return vectors / np.sqrt(1 + lengths(vectors) / reach)


def _ramp(values: Array, span: tuple[float, float]) -> Array:
    return np.minimum(np.maximum((values - span[0]) / (span[1] - span[0]), 0), 1)
