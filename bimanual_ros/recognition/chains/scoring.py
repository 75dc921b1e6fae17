"""The default scorer: follows a continuous stream with every gesture's chains of partial HMMs."""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from bimanual_ros.features.observations import PAIR, Observations, layout_for
from bimanual_ros.features.ticks import ROUNDING, TICK, Motion, resample, ticks_between
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.exemplars import Exemplars, ExemplarScorer
from bimanual_ros.recognition.chains.matching import LOOKAHEAD, Match, Matcher
from bimanual_ros.recognition.chains.runs import Run
from bimanual_ros.recognition.hypotheses import NO_EVIDENCE, SURELY_MOVED, Hypotheses
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.segments import PARTS, Part

PROMISE, EVEN_FIT = 14.0, 0.42  # the evidence that a path usually ends with, for each unit of fit above that
UNWEIGHED = -8.0  # the most evidence for a gesture that no path was weighed for; it only says which was nearest
SLOWEST = 2.0  # times the example's duration; a slower path is not waited for
CYCLE_IN_SIGHT = -3.0  # evidence; a quick cycle gets from here to its end within a few ticks
ASTRAY = 3  # ticks in a row that its state does not fit, after which a path is only lingering
LEAST_COMPLETION = 0.25  # for a path to count as under way
# A step costs hardly more for several ticks than for one, so ticks are gathered until a gesture is about to end.
GATHERED_AT_REST, GATHERED_UNDER_WAY = LOOKAHEAD + 1, 2


class ChainScorer:
    def __init__(self, fitted: Mapping[str, Array], kind: HandKind) -> None:
        self._chains = chains = Chains.from_arrays(fitted)
        self._layout, self._gestures = layout_for(kind), fitted["gestures"]
        self._motion, self._matcher = Motion(self._layout), Matcher(chains, self._layout)
        self._handicaps = fitted["handicaps"]
        under_way = (chains.completion > LEAST_COMPLETION) & (chains.completion < 1)
        self._patience = under_way * SLOWEST * chains.ticks[chains.chain_of_state] * chains.completion
        self._first_chains = np.flatnonzero(np.diff(self._gestures, prepend=-1))
        self._first_states = chains.firsts[self._first_chains]
        self._gesture_of_state = self._gestures[chains.chain_of_state]
        self._held = chains.held[self._first_chains].astype(np.float32)
        self._periodic = chains.cycles[self._first_chains] > 0
        self._entwined = ExemplarScorer(Exemplars.from_arrays(fitted)) if "exemplar_firsts" in fitted else None
        self.clear()

    def clear(self) -> None:
        self._motion.clear()
        self._matcher.clear()
        if self._entwined:
            self._entwined.clear()
        self._last: tuple[Array, Observations] | None = None
        self._runs = [Run() for _ in self._first_chains]
        self.due = -np.inf
        self._part: Part = "rest"
        self._next_part: Part = "rest"

    def step(self, rows: Array, seen: Observations, last: bool) -> Hypotheses | None:
        times = rows["time"]
        if self._last:
            times, seen = np.concatenate([self._last[0], times]), Observations.joined([self._last[1], seen])
        self._last = times[-1:], seen[-1:]
        now, matcher = float(times[-1]), self._matcher
        ticks = ticks_between(times[0], now)
        if not (len(ticks) or last):
            return None
        found = []
        if len(ticks):
            seen = self._motion.added(resample(seen, times, self._layout)[0])
            for time, _ in zip(ticks, matcher.follow(seen), strict=True):
                found += [(match, now - time) for match in matcher.matches()]
        if last:
            found += [(match, now % TICK) for match in matcher.matches(last=True)]
        hypotheses = self._hypotheses(found, now)
        if len(ticks):
            if self._entwined:
                hypotheses = self._entwined.amended(hypotheses, seen, now - ticks[-1])
            self.due = ticks[-1] + TICK * self._ticks_to_gather(hypotheses) - ROUNDING
        return hypotheses

    def _ticks_to_gather(self, hypotheses: Hypotheses) -> int:
        promising = self._matcher.end_fits[: LOOKAHEAD + 1].max() > EVEN_FIT
        if (promising and self._matcher.pending) or hypotheses.evidence.sum(axis=0).max() > 0:
            return 1
        if (hypotheses.unfinished[self._periodic] > CYCLE_IN_SIGHT).any():  # a cycle is announced as soon as it ends
            return 1
        return GATHERED_UNDER_WAY if hypotheses.unfinished.max() > 0 else GATHERED_AT_REST

    def _hypotheses(self, found: list[tuple[Match, float]], now: float) -> Hypotheses:
        """`found` are matches, each with how long ago the tick was that settled it. A gesture keeps its best."""
        count = len(self._first_chains)
        rough = _promise(np.maximum.reduceat(self._matcher.end_fits[0], self._first_chains))
        evidence = np.tile((rough + UNWEIGHED - PROMISE).clip(NO_EVIDENCE) / 3, (PAIR + 1, 1))
        duration, ago, cycles = np.zeros((3, count), np.float32)
        parts, shares = np.zeros((2, PAIR + 1, len(PARTS), count), np.float32)
        motion = np.full(count, SURELY_MOVED, np.float32)
        for match, since in sorted(found, key=lambda each: each[0].evidence.total - self._handicaps[each[0].chain]):
            gesture, weighed = self._gestures[match.chain], match.evidence
            handicap = self._handicaps[match.chain]
            duration[gesture], ago[gesture] = match.ticks * TICK, since + match.ago * TICK
            cycles[gesture], moved, carried = self._chains.cycles[match.chain], weighed.motion - handicap, 0.0
            if cycles[gesture] and moved > 0:  # hands that do not move so add nothing, however long they go on
                end = now - float(ago[gesture])
                carried = self._runs[gesture].extend(end - float(duration[gesture]), end, weighed.total - handicap)
            evidence[:, gesture] = weighed.parts.sum(axis=1) + (carried - handicap) / (PAIR + 1)
            parts[..., gesture], shares[..., gesture], motion[gesture] = weighed.parts, weighed.shares, moved + carried
        under_way = self._under_way()
        return Hypotheses(self._part, evidence, duration, ago, cycles, self._held, *under_way, parts, shares, motion)

    def _under_way(self) -> tuple[Array, Array, Array]:
        """Each gesture's best unfinished path: the evidence that it is heading for, its duration and its completion."""
        chains, paths = self._chains, self._matcher.paths
        promise = np.where(paths.ticks < self._patience, _promise(paths.fits()), NO_EVIDENCE)
        if recent := [step.terms.sum(axis=0) for step in islice(reversed(paths.steps), ASTRAY)]:
            promise[np.maximum.reduce(recent) < 0] = NO_EVIDENCE
        winners = np.flatnonzero(promise == np.maximum.reduceat(promise, self._first_states)[self._gesture_of_state])
        state = winners[winners.searchsorted(self._first_states)]

        leader = int((promise.clip(0) * chains.completion).argmax())
        part: Part = PARTS[chains.states.parts[leader]] if promise[leader] > 0 else "rest"
        # Parts follow each other at once, but one step is too little to begin or end a movement.
        self._part = part if part == self._next_part or "rest" not in (part, self._part) else self._part
        self._next_part = part
        return promise[state], paths.ticks[state] * TICK, chains.completion[state]


def _promise(fits: Array) -> Array:
    return np.maximum(PROMISE * (fits - EVEN_FIT), NO_EVIDENCE)


def scorer(fitted: Mapping[str, Array], kind: HandKind) -> ChainScorer:
    return ChainScorer(fitted, kind)
