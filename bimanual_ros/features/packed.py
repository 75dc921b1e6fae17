"""Tracks as one structured array, a row a frame: the form that is stored and computed on."""

from collections.abc import Sequence
from functools import cache
from typing import Any, overload

import numpy as np

from bimanual_ros.detection.landmarks.networks.appearance import APPEARANCE_LENGTH, NO_APPEARANCE
from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.tracks import HandState, HandTrack, HandTracks, Side

SIDES: tuple[Side, ...] = ("left", "right")
ABSENT, HIDDEN, OCCLUDED, VISIBLE = range(4)
_STATE_CODES: dict[HandState, int] = {"hidden": HIDDEN, "occluded": OCCLUDED, "visible": VISIBLE}
_STATE_NAMES = {code: name for name, code in _STATE_CODES.items()}
_NO_BOX = (np.nan,) * 4


@cache
def _row_type(shape_length: int, silhouette_length: int) -> np.dtype[Any]:
    hand = [
        ("id", "<i4"),
        ("state", "u1"),
        ("box", "<f4", 4),
        ("velocity", "<f4", 2),
        ("size", "<f4"),
        ("score", "<f4"),
        ("shape", "<f4", (shape_length,)),
        ("silhouette", "u1", (silhouette_length,)),
        ("appearance", "u1", (0 if silhouette_length else APPEARANCE_LENGTH,)),  # zeros when unknown
    ]
    return np.dtype(
        [
            ("time", "<f8"),
            ("frame_size", "<i4", 2),
            ("upright", "<f4", (2, 2)),
            ("camera_motion", "<f4", (2, 3)),
            ("face", "<f4", 4),
            ("occlusion_alarm", "?"),
            ("occlusion", "<f4", 4),
            ("hands", hand, 2),
        ]
    )


def pack(frames: Sequence[HandTracks], like: Array | None = None) -> Array:
    """Rows of `like`'s type, if given. A missing box is NaN; hands stand in the order of SIDES."""
    if like is None:
        lengths = ((len(hand.shape), len(hand.silhouette)) for frame in frames for hand in frame.hands)
        row_type = _row_type(*next(lengths, (0, 0)))
    else:
        row_type = like.dtype
    rows = []
    for frame in frames:
        hands: list[tuple[Any, ...]] = [(0, ABSENT, 0, 0, 1, 0, 0, 0, 0)] * 2
        for hand in frame.hands:
            appearance = hand.appearance if len(hand.appearance) else 0
            seen = (hand.box, hand.velocity, hand.size, hand.score, hand.shape, hand.silhouette, appearance)
            hands[SIDES.index(hand.side)] = (hand.id, _STATE_CODES[hand.state], *seen)
        view = frame.view
        scene = ((view.width, view.height), view.upright, view.camera_motion, view.face or _NO_BOX)
        rows.append((frame.moment.time, *scene, frame.occlusion_alarm, frame.occlusion or _NO_BOX, hands))
    return np.array(rows, row_type)


def upgraded(rows: Array) -> Array:
    """Rows that an earlier release stored, with zeros in the fields that it lacked."""
    row_type = _row_type(*(rows["hands"][name].shape[-1] for name in ("shape", "silhouette")))
    if rows.dtype == row_type:
        return rows
    from numpy.lib.recfunctions import require_fields  # takes a while to load

    return require_fields(rows, row_type)


def _box(sides: Array) -> Box | None:
    left, top, right, bottom = sides.tolist()
    return None if np.isnan(left) else (left, top, right, bottom)


class PackedTracks(Sequence[HandTracks]):
    """Packed rows that still read as tracks, so that opening a large model builds no objects."""

    def __init__(self, rows: Array, detector: str) -> None:
        self.rows = rows
        self.detector = detector

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> HandTracks: ...
    @overload
    def __getitem__(self, index: slice) -> "PackedTracks": ...
    def __getitem__(self, index: int | slice) -> "HandTracks | PackedTracks":
        if isinstance(index, slice):
            return PackedTracks(self.rows[index], self.detector)
        row = self.rows[index]
        sequence = index % len(self)
        width, height = row["frame_size"].tolist()
        hands = tuple(
            HandTrack(
                id=int(hand["id"]),
                side=side,
                state=_STATE_NAMES[hand["state"]],
                box=tuple(hand["box"].tolist()),
                velocity=tuple(hand["velocity"].tolist()),
                size=float(hand["size"]),
                score=float(hand["score"]),
                shape=hand["shape"],
                silhouette=hand["silhouette"],
                appearance=hand["appearance"] if hand["appearance"].any() else NO_APPEARANCE,
            )
            for side, hand in zip(SIDES, row["hands"], strict=True)
            if hand["state"] != ABSENT
        )
        return HandTracks(
            moment=Moment(stream=id(self), sequence=sequence, time=float(row["time"]), last=sequence == len(self) - 1),
            view=View(self.detector, width, height, row["upright"], row["camera_motion"], _box(row["face"])),
            hands=hands,
            occlusion_alarm=bool(row["occlusion_alarm"]),
            occlusion=_box(row["occlusion"]),
        )
