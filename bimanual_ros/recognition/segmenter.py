"""The segmenter stage: has the model's scorer follow the tracks, and reports every frame."""

from dataclasses import fields

import numpy as np

from bimanual_ros.features.observations import observe
from bimanual_ros.features.packed import SIDES, pack
from bimanual_ros.geometry import Array, enclosing
from bimanual_ros.recognition.hypotheses import NO_HYPOTHESES, SURELY_MOVED, Hypotheses, Scorer
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.rest import LEAD_IN, RestWatch
from bimanual_ros.recognition.scorers import scoring_of
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.segments import PARTS, Part, SegmentEvent
from bimanual_ros.records.tracks import HandTrack, HandTracks, Side

IN_THE_RUNNING = -6.0  # evidence; hands that keep still with more may be holding a pose


class Segmenter:
    def __init__(self, model: Model | None) -> None:
        self.model = model

    @property
    def model(self) -> Model | None:
        return self._model

    @model.setter
    def model(self, model: Model | None) -> None:
        self._model = model
        self._load(model)
        self.restart()

    @property
    def labels(self) -> tuple[str, ...]:
        return self._model.labels if self._model else ()

    def _load(self, model: Model | None) -> None:
        if model and model.labels:
            self._scorer: Scorer = scoring_of(model.options.scorer).scorer(model.fitted, model.kind)

    def restart(self) -> None:
        """The next frame follows nothing."""
        self._part: Part = "rest"
        self._part_start = 0.0
        self._waiting: list[HandTracks] = []  # for the scorer's next step
        self._engaged: list[Side] = []  # as of its last
        self._view: View | None = None
        self._last: Moment | None = None
        self._watch, self._resting = RestWatch(), False

    def step(self, tracks: HandTracks) -> SegmentEvent:
        model, moment = self._model, tracks.moment
        hypotheses, engaged = self._follow(tracks, model) if model and model.labels else (NO_HYPOTHESES, [])
        closed = hypotheses is not None and hypotheses.part != self._part
        if hypotheses and (closed or self._part_start > moment.time):
            self._part, self._part_start = hypotheses.part, moment.time
        return SegmentEvent(
            moment=moment,
            view=tracks.view,
            model_id=model.id if model else "",
            labels=model.labels if model else (),
            part=self._part,
            part_start=self._part_start,
            closed=closed,
            hands=enclosing(*(hand.box for hand in engaged)) if engaged else None,
            hand_size=min((hand.size for hand in engaged), default=0.0),
            hand_lost=any(hand.state == "hidden" for hand in tracks.hands),
            **(_arrays(hypotheses) if hypotheses and hypotheses is not NO_HYPOTHESES else _NO_ARRAYS),
        )

    def _follow(self, tracks: HandTracks, model: Model) -> tuple[Hypotheses | None, list[HandTrack]]:
        """The hypotheses, and the hands that take part."""
        model.check_detector(tracks.view.detector, tracks.view.hand_kind)
        last, moment = self._last, tracks.moment
        handed_over = tracks.view.is_handed_over_from(self._view)
        self._last, self._view = moment, tracks.view
        if handed_over or not moment.follows(last):
            self._scorer.clear()
            self._waiting = []
            self._watch.stir(tracks)
        self._waiting.append(tracks)
        was_resting, self._resting = self._resting, self._watch.is_at_rest(tracks)
        if self._resting:
            while self._waiting[0].moment.time < moment.time - LEAD_IN:
                del self._waiting[0]
            return NO_HYPOTHESES, []
        if was_resting:
            self._scorer.clear()
        hypotheses = None
        if moment.last or moment.time >= self._scorer.due:
            rows, self._waiting = pack(self._waiting), []
            seen = observe(rows, model.kind)
            self._engaged = [side for side, engaged in zip(SIDES, seen.engaged[-1], strict=False) if engaged > 0.5]
            hypotheses = self._scorer.step(rows, seen, moment.last)
            if hypotheses and (hypotheses.evidence.sum(axis=0) > IN_THE_RUNNING).any():
                self._watch.stir(tracks)
        return hypotheses, [hand for hand in tracks.hands if hand.side in self._engaged]


def _arrays(hypotheses: Hypotheses) -> dict[str, Array]:
    """In single precision, as the message has them, so that five processes decide as one does."""
    channels, count = hypotheses.evidence.shape
    arrays = dict(zip(("left", "right", "pair"), hypotheses.evidence, strict=True))
    arrays |= {field.name: getattr(hypotheses, field.name) for field in fields(Hypotheses)[2:]}
    by_part = channels * len(PARTS) * count
    for name, size, value in (
        ("cycles", count, 0),
        ("held", count, 0),
        ("motion", count, SURELY_MOVED),
        ("part_evidence", by_part, 0),
        ("part_shares", by_part, 0),
    ):
        if not arrays[name].size:
            arrays[name] = np.full(size, value)
    return {name: array.astype(np.float32, copy=False).ravel() for name, array in arrays.items()}


_NO_ARRAYS = _arrays(NO_HYPOTHESES)
