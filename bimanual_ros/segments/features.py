"""What the models see of the hands: groups of features that are free of place, distance and frame rate."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.segments.packed import OCCLUDED

LEFT, RIGHT, PAIR = range(3)  # the channels
PACE = 1.5  # hand sizes/s; well above this, only a movement's direction counts
STIRRING = (0.6, 2.0)  # hand sizes/s; from a resting hand to one that surely takes part
HANGING = (3.0, 4.0)  # face sizes below the face; from a raised hand to one at the person's side
ESTIMATED = 0.4  # the weight of a hand that the other covers


@dataclass(frozen=True)
class Group:
    """Features that fail together, and so share one heavy tail."""

    name: str
    length: int
    neutral: float  # the distance at which a match speaks neither for a state nor against it
    gain: float


_SHAPE_GROUPS = {
    "learned": (Group("shape", 63, 0.6, 1.0),),
    "classical": (Group("shape", 14, 0.45, 1.0),),
}
_HAND_GROUPS = (Group("velocity", 2, 0.6, 0.5), Group("place", 2, 0.8, 0.5))
_PAIR_GROUPS = (Group("offset", 2, 0.7, 0.7), Group("contact", 1, 0.7, 0.15))


class Layout:
    """Where each group stands in a row of values, and whose it is."""

    def __init__(self, hand_groups: tuple[Group, ...]) -> None:
        self.groups = (*hand_groups, *hand_groups, *_PAIR_GROUPS)
        self.channels = np.repeat([LEFT, RIGHT, PAIR], [len(hand_groups), len(hand_groups), len(_PAIR_GROUPS)])
        lengths = [group.length for group in self.groups]
        self.group_of_value = np.repeat(np.arange(len(lengths)), lengths)
        self.edges = np.concatenate([[0], np.cumsum(lengths)])
        self.neutrals = np.array([group.neutral for group in self.groups], np.float32)
        self.gains = np.array([group.gain for group in self.groups], np.float32)
        self.velocity_groups = [index for index, group in enumerate(self.groups) if group.name == "velocity"]


@cache
def layout_for(detector: str) -> Layout:
    return Layout((*_SHAPE_GROUPS["learned" if detector == "learned" else "classical"], *_HAND_GROUPS))


@dataclass(frozen=True, slots=True)
class Observations:
    """A row an instant."""

    values: Array
    weights: Array  # a column a group: 1 when it was seen, 0 when it is missing
    engaged: Array  # a column a hand: 0 when it is away or idle, 1 when it is raised or moves

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Array) -> "Observations":
        return Observations(self.values[rows], self.weights[rows], self.engaged[rows])


def ramp(values: Array, span: tuple[float, float]) -> Array:
    return np.minimum(np.maximum((values - span[0]) / (span[1] - span[0]), 0), 1)


def _length(vectors: Array) -> Array:
    return np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))


def _landmark_shape(shape: Array) -> Array:
    points = shape.reshape(len(shape), 2, 21, 3)
    centred = (points - points.mean(axis=2, keepdims=True)).reshape(shape.shape)
    return centred / (_length(centred) + 1e-6)


def observe(rows: Array, detector: str) -> Observations:
    """The features of packed frames."""
    hands, count = rows["hands"], len(rows)
    present = hands["state"] >= OCCLUDED
    seen = present * np.where(hands["score"] > 0, np.float32(1), np.float32(ESTIMATED))
    upright = rows["upright"].transpose(0, 2, 1)
    centres = (hands["box"][..., :2] + hands["box"][..., 2:]) / 2 @ upright

    face = rows["face"]
    has_face = ~np.isnan(face[:, :1])
    face_size = (face[:, 2:] - face[:, :2]).mean(axis=1)[:, None, None]
    place = np.where(
        has_face[..., None], (centres - (face[:, None, :2] + face[:, None, 2:]) / 2 @ upright) / face_size, 0
    )

    speed = _length(hands["velocity"])
    heading = hands["velocity"] / (speed + PACE)
    shape = _landmark_shape(hands["shape"]) if detector == "learned" else hands["shape"]
    offset = (centres[:, 0] - centres[:, 1]) / hands["size"].mean(axis=1, keepdims=True)
    offset = offset / np.sqrt(1 + _length(offset) / 2)  # the further apart, the less exactly people repeat it
    touching = ~np.isnan(rows["occlusion"][:, :1])

    each_hand = np.concatenate([shape, heading, place], axis=2).reshape(count, -1)
    hand_weights = np.stack([seen, seen, seen * has_face], axis=2).reshape(count, -1)
    both = seen.min(axis=1, keepdims=True)
    raised = has_face * (1 - ramp(place[..., 1], HANGING))
    return Observations(
        np.concatenate([each_hand, offset, touching], axis=1, dtype=np.float32),
        np.concatenate([hand_weights, both, both], axis=1, dtype=np.float32),
        (present * np.maximum(np.maximum(raised, touching), ramp(speed[..., 0], STIRRING))).astype(np.float32),
    )
