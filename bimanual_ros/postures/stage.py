"""From tracked hands to held postures and the gesture mouse."""

from dataclasses import dataclass, replace

from bimanual_ros.errors import InputError
from bimanual_ros.postures.classifier import PostureClassifier
from bimanual_ros.postures.features import shows_shape
from bimanual_ros.postures.mouse import GestureMouse
from bimanual_ros.postures.settings import PostureSettings
from bimanual_ros.recognition.model import Model
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.postures import Pointer, Posture, Postures
from bimanual_ros.records.tracks import HandTrack, HandTracks, Side

BLINK = 0.15  # s; a shape that is missed for less is still being shown
STAMP_JITTER = 0.005  # s of slack, without which jitter would delay every other posture by a frame
LINGER = 0.1  # s beyond posture_time, so that one posture can hand over to the next with no gap


@dataclass
class _Hand:
    """Holds a posture only after it has been seen steadily, and lets go only after it has been missing a while."""

    held: Posture | None = None
    held_seen: float = 0.0  # s; when it was last seen
    candidate: str | None = None
    candidate_since: float = 0.0
    candidate_seen: float = 0.0

    def step(self, seen: Posture | None, moment: Moment, hold_time: float) -> list[Posture]:
        label = seen.label if seen else None
        if seen:
            if label != self.candidate or moment.time - self.candidate_seen > BLINK:
                self.candidate, self.candidate_since = label, moment.time
            self.candidate_seen = moment.time
        if self.held and label == self.held.label:
            self.held, self.held_seen = seen, moment.time
        elif seen and moment.time - self.candidate_since >= hold_time - STAMP_JITTER:
            changes = [*self.leave(moment), seen]
            self.held, self.held_seen = seen, moment.time
            return changes
        elif moment.time - self.held_seen > hold_time + LINGER:
            return self.leave(moment)
        return []

    def leave(self, moment: Moment) -> list[Posture]:
        held, self.held = self.held, None
        return [replace(held, moment=moment, held=False)] if held else []


class PostureStage:
    """Knows the postures taught to `model`, which can be assigned, and the built-in ones."""

    def __init__(self, model: Model | None = None, settings: PostureSettings | None = None) -> None:
        self._settings = settings or PostureSettings()
        self._hands: dict[Side, _Hand] = {"left": _Hand(), "right": _Hand()}
        self._sides: dict[int, Side] = {}
        self._mouse = GestureMouse(self._settings)
        self._moment: Moment | None = None
        self._view: View | None = None
        self.model = model
        unknown = set(self._settings.pointer_postures) - set(self._classifier.labels)
        if model and self._settings.pointer and unknown:
            raise InputError(f"setting pointer_postures: the model has no posture {', '.join(sorted(unknown))}")

    @property
    def model(self) -> Model | None:
        return self._model

    @model.setter
    def model(self, model: Model | None) -> None:
        self._model = model
        self._classifier = PostureClassifier(model.examples if model else ())

    def step(self, tracks: HandTracks) -> Postures:
        moment = tracks.moment
        unbroken = moment.follows(self._moment) and not tracks.view.is_handed_over_from(self._view)
        changes = list(self.lost().changes) if self._moment and not unbroken else []
        self._moment, self._view = moment, tracks.view
        for each in tracks.hands:
            if (before := self._sides.get(each.id, each.side)) != each.side:  # the tracker has corrected itself
                changes += self._hands[before].leave(moment)
            self._sides[each.id] = each.side
        seen = {
            hand.side: hand for hand in tracks.hands if hand.state == "visible" and tracks.view.hand_kind.shows_fingers
        }
        for side, hand in self._hands.items():
            changes += hand.step(self._shown(seen.get(side), hand.held, moment), moment, self._settings.posture_time)
        if moment.last:
            ending = self.lost()
            return replace(ending, changes=(*changes, *ending.changes))
        pointer = None
        if self._settings.pointer:
            steering: Side = "left" if self._settings.pointer_hand == "left" else "right"
            track, held = seen.get(steering), self._hands[steering].held
            pointer = self._mouse.step(tracks, track, held.label if held and track and shows_shape(track) else None)
        return Postures(tuple(changes), tuple(hand.held for hand in self._hands.values() if hand.held), pointer)

    def lost(self) -> Postures:
        """The camera has stopped: every hand leaves its posture, and the pointer lets go."""
        moment = self._moment or Moment(0, 0, 0.0)
        changes = tuple(change for hand in self._hands.values() for change in hand.leave(moment))
        self._hands = {side: _Hand() for side in self._hands}
        self._mouse.release()
        return Postures(changes, (), Pointer(moment) if self._settings.pointer else None)

    def _shown(self, hand: HandTrack | None, held: Posture | None, moment: Moment) -> Posture | None:
        if hand and shows_shape(hand) and (label := self._classifier.classify(hand, held.label if held else None)):
            return Posture(moment, hand.side, label, True, hand.box)
        return None
