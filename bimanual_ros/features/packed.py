"""Tracks as one structured array, a row a frame: the form that is stored and computed on."""

from collections.abc import Sequence
from functools import cache
from typing import Any, overload

import numpy as np

from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.geometry import Array, Box
from bimanual_ros.records.detections import NO_APPEARANCE, View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.tracks import HandState, HandTrack, HandTracks, Side

SIDES: tuple[Side, ...] = ("left", "right")
ABSENT, HIDDEN, OCCLUDED, VISIBLE = range(4)
_STATE_CODES: dict[HandState, int] = {"hidden": HIDDEN, "occluded": OCCLUDED, "visible": VISIBLE}
_STATE_NAMES = {code: name for name, code in _STATE_CODES.items()}
_NO_BOX = (np.nan,) * 4


@cache
def _row_type(kind: HandKind) -> "np.dtype[Any]":
    hand = [
        ("id", "<i4"),
        ("state", "u1"),
        ("box", "<f4", 4),
        ("velocity", "<f4", 2),
        ("size", "<f4"),
        ("score", "<f4"),
        ("shape", "<f4", (kind.shape_length,)),
        ("silhouette", "u1", (kind.silhouette_length,)),
        ("appearance", "u1", (kind.appearance_length,)),  # zeros when unknown
        ("missed", "?"),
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


def pack(frames: Sequence[HandTracks]) -> Array:
    """Of at least one frame. A missing box is NaN; hands stand in the order of SIDES."""
    rows = []
    for frame in frames:
        hands: list[tuple[Any, ...]] = [(0, ABSENT, 0, 0, 1, 0, 0, 0, 0, True)] * 2
        for hand in frame.hands:
            appearance = hand.appearance if len(hand.appearance) else 0
            seen = (hand.box, hand.velocity, hand.size, hand.score, hand.shape, hand.silhouette, appearance)
            hands[SIDES.index(hand.side)] = (hand.id, _STATE_CODES[hand.state], *seen, hand.missed)
        view = frame.view
        scene = ((view.width, view.height), view.upright, view.camera_motion, view.face or _NO_BOX)
        rows.append((frame.moment.time, *scene, frame.occlusion_alarm, frame.occlusion or _NO_BOX, hands))
    return np.array(rows, _row_type(frames[0].view.hand_kind))


def upgraded(rows: Array, kind: HandKind) -> Array:
    """Rows that an earlier format stored. It had no `missed`, and no room for shapes in a clip without hands."""
    if rows.dtype == _row_type(kind):
        return rows
    current = np.zeros(len(rows), _row_type(kind))
    scene = [name for name in rows.dtype.names or () if name != "hands"]
    current[scene] = rows[scene]
    for name in rows["hands"].dtype.names or ():
        if rows["hands"][name].shape == current["hands"][name].shape:
            current["hands"][name] = rows["hands"][name]
    current["hands"]["missed"] = rows["hands"]["score"] == 0
    return current


def _box(sides: Array) -> Box | None:
    left, top, right, bottom = sides.tolist()
    return None if np.isnan(left) else (left, top, right, bottom)


class PackedTracks(Sequence[HandTracks]):
    """Packed rows that still read as tracks, so that opening a large model builds no objects."""

    def __init__(self, rows: Array, detector: str, kind: HandKind) -> None:
        self.rows, self.detector, self.kind = rows, detector, kind

    @staticmethod
    def of(frames: Sequence[HandTracks]) -> "PackedTracks":
        if isinstance(frames, PackedTracks):
            return frames
        if not frames:
            return PackedTracks(np.zeros(0, _row_type(LANDMARKS)), "", LANDMARKS)
        return PackedTracks(pack(frames), frames[0].view.detector, frames[0].view.hand_kind)

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> HandTracks: ...
    @overload
    def __getitem__(self, index: slice) -> "PackedTracks": ...
    def __getitem__(self, index: int | slice) -> "HandTracks | PackedTracks":
        if isinstance(index, slice):
            return PackedTracks(self.rows[index], self.detector, self.kind)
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
                missed=bool(hand["missed"]),
            )
            for side, hand in zip(SIDES, row["hands"], strict=True)
            if hand["state"] != ABSENT
        )
        return HandTracks(
            moment=Moment(stream=id(self), sequence=sequence, time=float(row["time"]), last=sequence == len(self) - 1),
            view=View(self.detector, width, height, row["upright"], row["camera_motion"], _box(row["face"]), self.kind),
            hands=hands,
            occlusion_alarm=bool(row["occlusion_alarm"]),
            occlusion=_box(row["occlusion"]),
        )
