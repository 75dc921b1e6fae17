"""What the models see of the hands: groups of features that are free of place, distance and frame rate."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import pairwise

import numpy as np

from bimanual_ros.features.packed import OCCLUDED
from bimanual_ros.geometry import Array, lengths
from bimanual_ros.records.hand_kind import Group, HandKind

LEFT, RIGHT, PAIR = range(3)  # the channels
PACE = 1.5  # hand sizes/s; well above this, only a movement's direction counts
STIRRING = (0.6, 2.0)  # hand sizes/s; from a resting hand to one that surely takes part
HANGING = (3.0, 4.0)  # face sizes below the face; from a raised hand to one at the person's side
SURE_SCORE = 0.4  # below this the detector doubts a hand's shape
UNSURE = 0.2  # the weight of such a shape, and of a missed hand's last
ESTIMATED = 0.4  # the weight of the movement of a hand that the other covers

MOVEMENT_GROUPS = (Group("heading", 2, 0.3, 0.6), Group("place", 2, 0.32, 1.0))
PAIR_GROUPS = (Group("offset", 2, 0.4, 0.7),)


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

    @classmethod
    def joined(cls, parts: Sequence["Observations"]) -> "Observations":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


class Layout:
    """Where each group stands in a row of values, and whose it is."""

    def __init__(self, hand_groups: tuple[Group, ...], exchangeable: bool) -> None:
        self.exchangeable = exchangeable  # the shape tells a left hand from a right, whatever the tracker calls it
        groups = (*hand_groups, *hand_groups, *PAIR_GROUPS)
        sizes = [group.length for group in groups]
        self.channels = np.repeat([LEFT, RIGHT, PAIR], [len(hand_groups), len(hand_groups), len(PAIR_GROUPS)])
        self.group_of_value = np.repeat(np.arange(len(groups)), sizes)
        self.edges = np.concatenate([[0], np.cumsum(sizes)])
        self.columns = [slice(*edges) for edges in pairwise(self.edges)]
        self.jitters = [group.jitter for group in groups]
        self.widths = np.array([group.width for group in groups], np.float32)
        self.gains = np.array([group.gain for group in groups], np.float32)
        shape_groups = np.flatnonzero([group not in (*MOVEMENT_GROUPS, *PAIR_GROUPS) for group in groups])
        self.shape_groups = shape_groups.reshape(PAIR, -1)  # this and the next have a row a hand
        self.shapes = np.flatnonzero(np.isin(self.group_of_value, self.shape_groups)).reshape(PAIR, -1)
        self.heading_groups = np.flatnonzero([group is MOVEMENT_GROUPS[0] for group in groups])
        self.headings = np.flatnonzero(np.isin(self.group_of_value, self.heading_groups))

    def exchanged(self, seen: Observations) -> Observations:
        """Each hand under the other's name. This is no mirror image."""

        def swapped(columns: Array, channels: Array, pair_sign: int = 1) -> Array:
            left, right, pair = (columns[:, channels == channel] for channel in (LEFT, RIGHT, PAIR))
            return np.concatenate([right, left, pair_sign * pair], axis=1)

        return Observations(
            swapped(seen.values, self.channels[self.group_of_value], pair_sign=-1),
            swapped(seen.weights, self.channels),
            seen.present[:, [RIGHT, LEFT, PAIR]],
            seen.engaged[:, [RIGHT, LEFT, PAIR]],
            seen.appearances[:, ::-1],
        )


@cache
def layout_for(kind: HandKind) -> Layout:
    return Layout((*kind.groups, *MOVEMENT_GROUPS), exchangeable=kind.tells_sides)


def observe(rows: Array, kind: HandKind) -> Observations:
    """The features of packed frames."""
    hands, count = rows["hands"], len(rows)
    present = hands["state"] >= OCCLUDED
    moving = present * np.where(hands["missed"], ESTIMATED, 1)
    shaped = present * np.where(~hands["missed"] & (hands["score"] >= SURE_SCORE), 1, UNSURE)
    upright = rows["upright"].transpose(0, 2, 1)
    centres = (hands["box"][..., :2] + hands["box"][..., 2:]) / 2 @ upright
    shapes, middles = kind.features(hands["shape"])
    centres = centres + middles * hands["size"][..., None]

    has_face = ~np.isnan(rows["face"][:, :1])
    corners = np.where(has_face, rows["face"], (0, 0, 1, 1)).reshape(count, 2, 2)
    face_size = (corners[:, 1:] - corners[:, :1]).sum(axis=2, keepdims=True) / 2
    place = (centres - (corners[:, :1] + corners[:, 1:]) / 2 @ upright) / face_size * has_face[..., None]
    speed = lengths(hands["velocity"])
    offset = 2 * (centres[:, LEFT] - centres[:, RIGHT]) / hands["size"].sum(axis=1, keepdims=True)
    offset /= np.sqrt(1 + lengths(offset) / 2)  # the further apart, the less exactly people repeat it

    each_hand = np.concatenate([*shapes, hands["velocity"] / (speed + PACE), place], axis=2)
    hand_weights = np.stack([*[shaped] * len(shapes), moving, moving * has_face], axis=2)
    touching = ~np.isnan(rows["occlusion"][:, :1])
    raised = has_face * (1 - _ramp(place[..., 1], HANGING))
    engaged = present * np.maximum(raised, _ramp(speed[..., 0], STIRRING))
    engaged = np.maximum(engaged, present * touching * engaged[:, ::-1])
    columns = (
        (each_hand, offset),
        (hand_weights, moving[:, :1] * moving[:, 1:]),
        (present, present[:, :1] & present[:, 1:]),
        (engaged, touching),
    )
    values, weights, there, active = (
        np.concatenate([both.reshape(count, -1), pair], axis=1, dtype=np.float32) for both, pair in columns
    )
    return Observations(values, weights, there, active, hands["appearance"])


def _ramp(values: Array, span: tuple[float, float]) -> Array:
    return np.minimum(np.maximum((values - span[0]) / (span[1] - span[0]), 0), 1)
