"""Follow a continuous stream of tracks with every gesture's chain of partial HMMs."""

import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.geometry import Array, enclosing
from bimanual_ros.segments.chains import PARTS
from bimanual_ros.segments.emissions import Emissions
from bimanual_ros.segments.events import Part, SegmentEvent
from bimanual_ros.segments.features import Observations, layout_for, observe
from bimanual_ros.segments.model import Model
from bimanual_ros.segments.packed import SIDES, pack
from bimanual_ros.segments.settings import SegmenterSettings
from bimanual_ros.segments.ticks import TICK, blend, ticks_between
from bimanual_ros.segments.viterbi import TICKS, Paths
from bimanual_ros.sources.frame import Moment
from bimanual_ros.tracking.tracks import HandTracks

NOTHING = np.zeros(0, np.float32)


class Segmenter:
    def __init__(self, model: Model | None, settings: SegmenterSettings | None = None) -> None:
        self._settings = settings or SegmenterSettings()
        self.model = model

    @property
    def model(self) -> Model | None:
        return self._model

    @model.setter
    def model(self, model: Model | None) -> None:
        self._model = model
        self._last: tuple[Moment, Observations] | None = None
        self._part: Part = "rest"
        self._part_start = 0.0
        if model and model.chains:
            self._layout = layout_for(model.detector)
            self._emissions = Emissions(model.chains.states, self._layout)
            self._like = next(example for example in model.examples if example.is_gesture).packed.rows

    def step(self, tracks: HandTracks) -> SegmentEvent:
        model, moment = self._model, tracks.moment
        arrays: tuple[Array, ...] = (NOTHING,) * 7
        part, hands = self._part, []
        if model and model.chains and model.calibration:
            if tracks.view.detector != model.detector:
                raise InputError(f"the model was taught with the {model.detector} detector, not {tracks.view.detector}")
            seen = observe(pack([tracks], self._like), model.detector)
            hands = [hand for hand in tracks.hands if seen.engaged[0, SIDES.index(hand.side)] > 0.5]
            last, self._last = self._last, (moment, seen)
            if (
                not last
                or last[0].stream != moment.stream
                or not 0 < moment.time - last[0].time <= self._settings.longest_gap
            ):
                self._paths, part = Paths(model.chains), "rest"
            elif len(ticks := ticks_between(last[0].time, moment.time)):
                shares = (ticks - last[0].time) / (moment.time - last[0].time)
                for log_ratios in self._emissions.log_ratios(blend(last[1], seen, shares, self._layout)):
                    self._paths.step(log_ratios)
                chains, calibration, paths = model.chains, model.calibration, self._paths
                means = paths.sums[:TICKS] / np.maximum(paths.sums[TICKS], 1)
                evidence = (means - calibration.thresholds[:, chains.chain_of_state]) / calibration.temperature
                evidence[:, np.isinf(paths.scores)] = -30
                total = evidence.sum(axis=0)
                rival = np.where((chains.completion < 1) & (chains.completion > 0.3), total, -90)
                of_state = chains.gestures[chains.chain_of_state]
                edges = np.searchsorted(chains.gestures, np.arange(len(model.labels)), "right") - 1
                done = chains.lasts[np.lexsort((total[chains.lasts], chains.gestures))[edges]]
                under_way = np.lexsort((rival, of_state))[chains.lasts[edges]]
                spans = paths.sums[TICKS] * TICK
                found = (
                    *evidence[:, done],
                    spans[done],
                    rival[under_way],
                    spans[under_way],
                    chains.completion[under_way],
                )
                arrays = tuple(each.astype(np.float32) for each in found)
                leader = rival.argmax()
                part = PARTS[chains.parts[leader]] if rival[leader] > 0 else "rest"  # type: ignore[assignment]
        closed = part != self._part
        if closed:
            self._part, self._part_start = part, moment.time
        return SegmentEvent(
            moment,
            tracks.view,
            model.id if model else "",
            model.labels if model else (),
            part,
            self._part_start,
            closed,
            *arrays,  # type: ignore[arg-type]
            link_noise=model.calibration.link_noise if model and model.calibration else 0.0,
            hands=enclosing(*(hand.box for hand in hands)) if hands else None,
            hand_size=min((hand.size for hand in hands), default=0.0),
            hand_lost=any(hand.state == "hidden" for hand in tracks.hands),
        )
