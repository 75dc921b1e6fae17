"""Score entwined hands against every reading in a gesture's examples, in any order.

The network reads hands that rub each other erratically: now one, now the other, now a blend. A chain's states are means
of such readings, and like none of them. But a new reading is nearly always like some earlier one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from bimanual_ros.features.landmarks import APPEARANCE_LENGTH, LANDMARKS
from bimanual_ros.features.observations import PAIR, Observations, layout_for
from bimanual_ros.features.ticks import TICK
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.hypotheses import NO_EVIDENCE, SURELY_MOVED, Hypotheses
from bimanual_ros.records.hand_kind import Group

LAG = 3  # ticks; a reading has the heading now and so long ago, which tells one way round from the other
COURSE, APPEARANCE = Group("course", 4, 0.67, 0.4), Group("appearance", APPEARANCE_LENGTH, 45.0, 1.1)
POSE, FINGERS = Group("pose", 63, 0.19, 1.0), Group("fingers", 18, 0.14, 0.5)  # narrower than a state's: there are many
GROUPS = (POSE, FINGERS, COURSE, APPEARANCE)
BEST, WORST = 0.9, -1.5  # a group's log ratio at an exemplar, and far from it
EDGES = np.cumsum([0, *(group.length for group in GROUPS)])
FURTHEST = 1.3  # the length of the offset between hands that are still entwined: about 1.8 hand sizes
RIVALRY = 2.0  # the weight of the best gesture in the background, so that readings which many share count for little
EVIDENCE_A_TICK = 1.3  # for a log ratio of 1 in both hands
FIRST_COST = 4.0  # a glimpse proves little
MEMORY = 3.0  # s in which evidence fades to 1/e
MOST_EVIDENCE = 12.0  # so that a new movement soon overtakes a long one
ABSENT = -0.2  # the log ratio of a tick with no hand, or with hands apart
ALONE_TIME = 5.0  # s for which one hand may cover the other, in a gesture whose examples showed both
SWING_TIME = 0.5  # s over which the change of heading is averaged
LEAST_SWING = 0.25  # of the examples'; hands that are merely clasped, even on the move, show less
STILL_COST = 2.0  # for hands that show none

_LAYOUT = layout_for(LANDMARKS)
_POSE_GROUPS, _SHAPES = _LAYOUT.find(LANDMARKS.groups[0])[0], _LAYOUT.find(*LANDMARKS.groups[:2])[1].reshape(PAIR, -1)
_WIDTHS = np.repeat([group.width for group in GROUPS], np.diff(EDGES)).astype(np.float32)


@dataclass(frozen=True)
class Exemplars:
    readings: Array  # a row each, of either hand. The gestures lie end to end
    firsts: Array  # each gesture's first row. The arrays below have an entry for each gesture too
    gestures: Array
    thresholds: Array  # the log ratio above which a reading speaks for it
    periods: Array  # s
    swings: Array  # the examples' mean
    paired: Array  # whether every example showed both hands

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Exemplars":
        return cls(*(arrays[f"exemplar_{field.name}"] for field in fields(cls)))

    def arrays(self) -> dict[str, Array]:
        return {f"exemplar_{name}": array for name, array in vars(self).items()}


def readings(seen: Observations) -> tuple[Array, Array]:
    """Ticks x hands x values, in their groups' widths, and ticks x hands of weights. The first LAG ticks give none."""
    headings = seen.values[:, _LAYOUT.headings].reshape(-1, PAIR, 2)
    groups = seen.values[LAG:, _SHAPES], headings[LAG:], headings[:-LAG], seen.appearances[LAG:]
    return np.concatenate(groups, axis=2) / _WIDTHS, seen.weights[LAG:, _POSE_GROUPS]


def swings(values: Array, weights: Array) -> Array:
    """For each tick, how much the livelier hand changed its heading."""
    now, before = np.split(values[..., EDGES[-3] : EDGES[-2]], 2, axis=2)
    return (np.linalg.norm(now - before, axis=2) * (weights > 0)).max(axis=1)


def are_apart(seen: Observations) -> Array:
    return (np.hypot(*seen.values[:, _LAYOUT.columns[-1]].T) > FURTHEST) & (seen.present[:, PAIR] > 0.5)


class Likeness:
    def __init__(self, known: Array, firsts: Array) -> None:
        self._firsts, self._with_appearance = firsts, _has_appearance(known)
        self._groups = [(-2 * each.T, 1 + (each**2).sum(axis=1)) for each in np.split(known, EDGES[1:-1], axis=1)]

    def ratios(self, values: Array) -> Array:
        """The log ratio of the nearest reading in each gesture, which becomes the last axis."""
        parts = zip(GROUPS, np.split(values, EDGES[1:-1], axis=-1), self._groups, strict=True)
        pose, fingers, course, appearance = (
            group.gain * _log_ratios(part @ cross + offsets + (part**2).sum(axis=-1, keepdims=True))
            for group, part, (cross, offsets) in parts
        )
        shape, shape_gain = pose + fingers, POSE.gain + FINGERS.gain
        # Where both readings have an appearance, it takes its gain from the landmarks.
        comparable = _has_appearance(values)[..., None] & self._with_appearance
        total = shape + course + comparable * (appearance - shape * (APPEARANCE.gain / shape_gain))
        return np.maximum.reduceat(total, self._firsts, axis=-1) / (shape_gain + COURSE.gain)


def _log_ratios(spread: Array) -> Array:
    """Of a group, from 1 plus its squared distance in widths."""
    return np.maximum(BEST - np.log(spread), WORST)


def _has_appearance(values: Array) -> Array:
    return np.count_nonzero(values[..., EDGES[-2] :], axis=-1) > 0


class ExemplarScorer:
    """Sums each gesture's evidence from the last tick at which it had none."""

    def __init__(self, exemplars: Exemplars) -> None:
        self._taught, self._likeness = exemplars, Likeness(exemplars.readings, exemplars.firsts)
        self._with_appearance = np.logical_or.reduceat(_has_appearance(exemplars.readings), exemplars.firsts)
        self.clear()

    def clear(self) -> None:
        self._recent: Observations | None = None
        self._evidence, self._duration = np.zeros((2, len(self._taught.firsts)), np.float32)
        self._swing = 0.0
        self._alone = np.inf  # s since both hands were seen together

    def amended(self, hypotheses: Hypotheses, ticks: Observations, ago: float) -> Hypotheses:
        """The chains' hypotheses, with this scorer's in their place. The last tick lies `ago` seconds back."""
        self._take_in(ticks)
        taught, changed = self._taught, {}
        totals = np.where(self._evidence > 0, self._evidence - FIRST_COST, NO_EVIDENCE)
        cycles = np.maximum(self._duration // taught.periods, 1)
        own = {"evidence": totals / 3, "duration": self._duration, "ago": ago, "cycles": cycles}
        for name, values in (
            own | {"unfinished": NO_EVIDENCE, "part_evidence": 0, "part_shares": 0, "motion": SURELY_MOVED}
        ).items():
            changed[name] = getattr(hypotheses, name).copy()
            changed[name][..., taught.gestures] = values
        return replace(hypotheses, part="occlusion" if totals.max() > 0 else hypotheses.part, **changed)

    def _take_in(self, ticks: Observations) -> None:
        taught, seen = self._taught, Observations.joined([self._recent or ticks[np.zeros(LAG, int)], ticks])
        self._recent = seen[-LAG:]
        values, weights = readings(seen)
        ratios = self._likeness.ratios(values)
        ratios += RIVALRY * (ratios - ratios.max(axis=2, keepdims=True)) - taught.thresholds
        rates = (ratios * weights[..., None]).mean(axis=1)
        # The appearance of a lone hand tells whether the other is behind it.
        blind = taught.paired & ~np.outer(_has_appearance(values).any(axis=1), self._with_appearance)
        moments = zip(rates, swings(values, weights), are_apart(ticks), ticks.present.tolist(), blind, strict=True)
        for rate, swing, apart, present, needs_both in moments:
            self._swing += (swing - self._swing) * TICK / SWING_TIME
            parted = apart or not any(present)
            self._alone = np.inf if parted else 0.0 if present[PAIR] > 0.5 else self._alone + TICK
            absent = parted | (needs_both & (self._alone > ALONE_TIME))
            still = STILL_COST * np.maximum(1 - self._swing / (LEAST_SWING * taught.swings), 0)
            gained = EVIDENCE_A_TICK * (np.where(absent, np.minimum(rate, 0) + ABSENT, rate) - still)
            evidence = self._evidence * np.exp(-TICK / MEMORY) + gained
            self._evidence = np.maximum(evidence - max(evidence.max() - MOST_EVIDENCE, 0), 0)
            self._duration = (self._duration + TICK) * (self._evidence > 0)
