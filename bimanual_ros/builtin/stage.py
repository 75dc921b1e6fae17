"""The segmenter with built-in gestures: their evidence stands beside the taught ones', and fusion weighs them all."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from bimanual_ros.builtin.holds import Hold, Holds, shortfall
from bimanual_ros.builtin.look_alikes import LookAlikes
from bimanual_ros.builtin.rules import RULES
from bimanual_ros.errors import InputError
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.features.observations import HANGING, is_brisk
from bimanual_ros.fusion.stage import ODDS
from bimanual_ros.fusion.weighing import weighed
from bimanual_ros.geometry import Array, enclosing
from bimanual_ros.recognition.hypotheses import NO_EVIDENCE, SURELY_MOVED
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.segments import PARTS, SegmentEvent
from bimanual_ros.records.tracks import HandTracks

ENOUGH = math.log(ODDS)  # the evidence of a gesture that is just complete, which the default strictness asks for
GROWTH = 25.0  # evidence for each second that it is held longer
BARELY, PLAINLY = 2.0, 9.0  # the most evidence at a margin of 0 and of 1; the highest strictness asks for 7.6
UNSHOWN = -12.0  # evidence for a gesture that is not under way; its shortfall is taken off, to say which was nearest
FAR_OFF = 20.0  # the greatest shortfall
LONGEST_SPAN = 1.0  # s; a hypothesis covers only the end of a long hold, so that belief in it lasts
AFTER_TAUGHT = 0.5  # s that a hand may linger in the pose in which a taught gesture left it
DECIDING, WATCHING = 0.06, 0.3  # s between reports: while a gesture is near its decision, and otherwise
NEAR = 0.35  # s before and after a gesture's completion, in which it is near its decision
_FILLERS = dict.fromkeys(("left", "right", "pair"), NO_EVIDENCE / 3) | {
    "motion": SURELY_MOVED,
    "unfinished": NO_EVIDENCE,
}
_UNFINISHED = ("unfinished", "unfinished_duration", "completion")
_ARRAYS = tuple(field.name for field in fields(SegmentEvent) if field.type is Array)


def segmenter_for(model: Model | None, builtin: Sequence[str]) -> Segmenter:
    return BuiltinSegmenter(model, builtin) if builtin else Segmenter(model)


def in_force(model: Model | None, builtin: Sequence[str]) -> tuple[str, ...]:
    """A taught gesture takes the place of the built-in one of its name. Corrections only add to it."""
    taught = {example.label for example in model.examples if not example.is_correction} if model else set()
    return tuple(label for label in builtin if label not in taught)


def labels_of(model: Model | None, builtin: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*(model.labels if model else ()), *builtin)))


def require_landmarks(detector: str, kind: HandKind) -> None:
    if kind is not LANDMARKS and kind != LANDMARKS:
        raise InputError(f"setting builtin: needs the fingers' landmarks, which the {detector} detector does not give")


class BuiltinSegmenter(Segmenter):
    def __init__(self, model: Model | None, builtin: Sequence[str]) -> None:
        self._builtin = builtin
        super().__init__(model)

    def _load(self, model: Model | None) -> None:
        super()._load(model)
        builtin = self._builtin
        if model:
            require_landmarks(model.detector, model.kind)
        self._labels = labels_of(model, builtin)
        self._taught = len(model.labels) if model else 0
        self._columns = {label: self._labels.index(label) for label in in_force(model, builtin)}
        self._id = "+".join((model.id if model else "", *self._columns))
        self._look_alikes = LookAlikes(model)
        self._blank = {
            name: np.full((self._rows(name), len(self._labels)), _FILLERS.get(name, 0), np.float32) for name in _ARRAYS
        }

    @staticmethod
    def _rows(name: str) -> int:
        """Of that array of a SegmentEvent, which has a column a label."""
        return 3 * len(PARTS) if name.startswith("part_") else 1

    @property
    def labels(self) -> tuple[str, ...]:
        return self._labels

    def restart(self) -> None:
        super().restart()
        self._previous: HandTracks | None = None

    def step(self, tracks: HandTracks) -> SegmentEvent:
        event, previous, moment = super().step(tracks), self._previous, tracks.moment
        require_landmarks(tracks.view.detector, tracks.view.hand_kind)
        if not previous or not moment.follows(previous.moment) or tracks.view.is_handed_over_from(previous.view):
            self._holds, self._reported = Holds(), -math.inf
            self._taught_event: SegmentEvent | None = None
        self._previous = tracks
        holds = [hold for hold in self._holds.step(tracks) if hold.label in self._columns]
        changes: dict[str, Any] = {"model_id": self._id, "labels": self._labels}
        if not self._taught:
            changes |= self._engaged_hands(holds)
        if scored := bool(len(event.left)):
            self._taught_event = event
            self._yield_to_taught(holds, event)
        near = any(hold.completion > 0.5 and abs(hold.shown - hold.needed) < NEAR for hold in holds)
        watched = holds or changes.get("hands")
        due = moment.last or moment.time - self._reported >= (DECIDING if near else WATCHING)
        if scored or (watched and due):
            self._reported = moment.time
            changes |= self._arrays(event, self._leading(holds))
        return replace(event, **changes)

    def _engaged_hands(self, holds: list[Hold]) -> dict[str, Any]:
        """Those that are raised, moving or in a pose. By them, fusion notices a movement that came to nothing."""
        posed = [course for hold in holds for course in hold.courses]
        tracks = [
            hand.track
            for course in self._holds.courses.values()
            if (hand := course.hand).track.state != "hidden"
            and (course in posed or is_brisk(hand.track) or (hand.place and hand.place[1] < sum(HANGING) / 2))
        ]
        if not tracks:
            return {}
        return {"hands": enclosing(*(each.box for each in tracks)), "hand_size": min(each.size for each in tracks)}

    def _yield_to_taught(self, holds: list[Hold], event: SegmentEvent) -> None:
        """The time that a taught gesture explains does not count toward a built-in one."""
        for gesture in np.flatnonzero(weighed(event).totals > ENOUGH) if holds else ():
            end = event.moment.time - float(event.ago[gesture])
            for hold in holds:
                if hold.label != self._labels[gesture] and hold.start < end:
                    hold.needed = max(hold.needed, hold.shown + AFTER_TAUGHT + RULES[hold.label].hold)

    def _leading(self, holds: list[Hold]) -> Hold | None:
        """Hands that show two gestures give one: a stop, or else the one that came first."""
        for hold in holds:
            if hold.shown < hold.needed + NEAR or hold.completion < 1:
                hold.needed = max(hold.needed, self._look_alikes.wait(hold))
        return max(holds, key=_rank, default=None)

    def _arrays(self, event: SegmentEvent, hold: Hold | None) -> dict[str, Array]:
        arrays = {name: blank.copy() for name, blank in self._blank.items()}
        taught = self._taught_event
        for name in (_ARRAYS if taught is event else _UNFINISHED) if taught else ():
            if (values := getattr(taught, name)).size:
                arrays[name][:, : self._taught] = values.reshape(-1, self._taught)
        channels = arrays["left"][0], arrays["right"][0], arrays["pair"][0]
        for label, column in self._columns.items():
            if column >= self._taught:
                channels[2][column] = UNSHOWN - min([FAR_OFF, *map(shortfall, self._holds.readings(label))])
                channels[0][column] = channels[1][column] = 0
        if hold:
            self._enter(hold, arrays)
        # Some scorers report no unfinished hypotheses. With none at all, fusion waits for the hands to rest.
        if self._taught and not (taught and taught.unfinished.size):
            arrays |= {name: getattr(event, name) for name in _UNFINISHED}
        return {name: array.ravel() for name, array in arrays.items()}

    def _enter(self, hold: Hold, arrays: dict[str, Array]) -> None:
        column, fit = self._columns[hold.label], max(hold.fit, 0)
        evidence = max(min(ENOUGH + GROWTH * hold.surplus, BARELY + (PLAINLY - BARELY) * fit), UNSHOWN + 1 + fit)
        entries = {"completion": min(hold.completion, 1), "unfinished_duration": hold.shown}
        if hold.completion < 1:
            entries["unfinished"] = BARELY
        by_corrections = sum(arrays[name][0, column] for name in ("left", "right", "pair"))
        if evidence > by_corrections:
            channel = "pair" if len(hold.courses) == 2 else hold.hands[0].side
            duration = min(hold.seen - hold.start, LONGEST_SPAN)
            entries |= dict.fromkeys(("left", "right", "pair", "ago", "part_evidence", "part_shares"), 0.0)
            entries |= {channel: evidence, "duration": duration, "motion": SURELY_MOVED}
            periodic = hold.label == "wave" and hold.completion >= 1
            cycles = hold.swings / 2 * duration / (hold.seen - hold.start) if periodic else 0
            entries |= {"cycles": cycles, "held": not periodic}
        for name, value in entries.items():
            arrays[name][:, column] = value


def _rank(hold: Hold) -> tuple[bool, bool, float]:
    complete = hold.completion >= 1
    return complete, complete and hold.label == "stop", -hold.start if complete else hold.completion
