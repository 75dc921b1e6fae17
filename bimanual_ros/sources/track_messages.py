"""HandTracks to and from the messages of a bag. The nodes' conversion needs rclpy's classes, and this does not."""

import math
from dataclasses import fields
from types import SimpleNamespace
from typing import Any, get_args

import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.features.kinds import kind_text, read_kind, unstated_kind
from bimanual_ros.geometry import Box
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.spatial import DepthReading
from bimanual_ros.records.tracks import HandState, HandTrack, HandTracks, Side
from bimanual_ros.sources.calibration import is_usable
from bimanual_ros.sources.clock import SECOND, to_stamp

_SIDES, _STATES = set(get_args(Side)), set(get_args(HandState))


def tracks_message(tracks: HandTracks) -> SimpleNamespace:
    moment, view, lens = tracks.moment, tracks.view, tracks.view.calibration
    stamp = SimpleNamespace(sec=moment.stamp // SECOND, nanosec=moment.stamp % SECOND)
    return _message(
        tracks,
        header=SimpleNamespace(stamp=stamp, frame_id=moment.frame_id),
        view=_message(
            view,
            upright=np.array(view.upright, float).ravel(),
            camera_motion=np.array(view.camera_motion, float).ravel(),
            face=[_box_message(view.face)] if view.face else [],
            hand_kind=kind_text(view.hand_kind),
            calibration=[_message(lens, distortion=np.array(lens.distortion, float))] if lens else [],
            depths=list(view.depths),
        ),
        hands=[
            _message(
                hand,
                box=_box_message(hand.box),
                velocity=np.array(hand.velocity, float),
                shape=np.array(hand.shape, np.float32),
                silhouette=np.array(hand.silhouette, np.uint8),
                appearance=np.array(hand.appearance, np.uint8),
            )
            for hand in tracks.hands
        ],
        occlusion=[_box_message(tracks.occlusion)] if tracks.occlusion else [],
    )


def read_tracks(message: Any) -> HandTracks:
    """Also from release 0.1.0, whose messages have no `hand_kind`, `person`, `missed`, calibration or depth."""
    header, moment, view = message.header, message.moment, message.view
    tracks = HandTracks(
        Moment(moment.stream, moment.sequence, moment.time, to_stamp(header.stamp), header.frame_id, moment.last),
        View(
            detector=view.detector,
            width=view.width,
            height=view.height,
            upright=view.upright.reshape(2, 2),
            camera_motion=view.camera_motion.reshape(2, 3),
            face=_box(view.face[0]) if view.face else None,
            hand_kind=read_kind(view.hand_kind) if hasattr(view, "hand_kind") else unstated_kind(view.detector),
            person=getattr(view, "person", 0),
            calibration=next(map(_calibration, getattr(view, "calibration", ())), None),
            depths=tuple(DepthReading(each.part, each.x, each.y, each.depth) for each in getattr(view, "depths", ())),
            depth_fault=getattr(view, "depth_fault", ""),
        ),
        tuple(map(_hand, message.hands)),
        message.occlusion_alarm,
        _box(message.occlusion[0]) if message.occlusion else None,
    )
    if fault := _fault(tracks):
        raise InputError(f"frame {moment.sequence} has {fault}")
    return tracks


def _calibration(lens: Any) -> Calibration | None:
    numbers = lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy
    calibration = Calibration(*numbers, tuple(lens.distortion.tolist()), lens.fisheye)
    return calibration if is_usable(calibration) else None


def _hand(hand: Any) -> HandTrack:
    return HandTrack(
        id=hand.id,
        side=hand.side,
        state=hand.state,
        box=_box(hand.box),
        velocity=tuple(hand.velocity.tolist()),
        size=hand.size,
        score=hand.score,
        shape=hand.shape,
        silhouette=hand.silhouette,
        appearance=hand.appearance,
        missed=getattr(hand, "missed", hand.score == 0),
    )


def _fault(tracks: HandTracks) -> str:
    """Any node may have published the topic, and one bad value would stay in a model for good."""
    view, kind = tracks.view, tracks.view.hand_kind
    if len(_SIDES.intersection(hand.side for hand in tracks.hands)) < len(tracks.hands):
        return f"hands of the sides {[hand.side for hand in tracks.hands]}, not at most one left and one right"
    if min(view.width, view.height) < 1:
        return f"a picture of {view.width}x{view.height} px"
    if (face := view.face) and (face[0] >= face[2] or face[1] >= face[3]):
        return f"a face that is no rectangle, {face}"
    numbers = [tracks.moment.time, *view.upright.flat, *view.camera_motion.flat, *(view.face or ())]
    for hand in tracks.hands:
        lengths = len(hand.shape), len(hand.silhouette), len(hand.appearance) or kind.appearance_length
        if lengths != (expected := (kind.shape_length, kind.silhouette_length, kind.appearance_length)):
            return f"a hand whose shape, silhouette and appearance have {lengths} values, not {expected}"
        if hand.state not in _STATES or hand.size <= 0:
            return f"a hand whose state is {hand.state!r} and whose size is {hand.size:g} px"
        numbers += [*hand.box, *hand.velocity, hand.size, hand.score, *hand.shape.tolist()]
    return "" if all(map(math.isfinite, numbers)) else "a value that is not finite"


def _message(record: Any, **converted: Any) -> SimpleNamespace:
    return SimpleNamespace(**{field.name: getattr(record, field.name) for field in fields(record)} | converted)


def _box_message(box: Box) -> SimpleNamespace:
    left, top, right, bottom = box
    return SimpleNamespace(x0=left, y0=top, x1=right, y1=bottom)


def _box(box: Any) -> Box:
    return box.x0, box.y0, box.x1, box.y1
