"""The default scorer: follows a continuous stream with every gesture's chains of partial HMMs."""

from collections.abc import Mapping

import numpy as np

from bimanual_ros.features.observations import PAIR, Observations, layout_for
from bimanual_ros.features.ticks import ROUNDING, TICK, Motion, resample, ticks_between
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.exemplars import Exemplars, ExemplarScorer
from bimanual_ros.recognition.chains.matching import LOOKAHEAD, Match, Matcher, batches
from bimanual_ros.recognition.chains.runs import Run
from bimanual_ros.recognition.hypotheses import NO_EVIDENCE, SURELY_MOVED, Hypotheses
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.segments import PARTS, Part

PROMISE, EVEN_FIT = 14.0, 0.42  # the evidence that a path usually ends with, for each unit of fit above that
UNWEIGHED = -8.0  # the most evidence for a gesture that no path was weighed for; it only says which was nearest
SLOWEST = 2.0  # times the example's duration; a slower path is not waited for
ASTRAY = 3  # ticks in a row that its state does not fit, after which a path is only lingering
LEAST_COMPLETION = 0.25  # for a path to count as under way
# A step costs hardly more for several ticks than for one, so ticks are gathered until a decision may be due.
GATHERED, GATHERED_IN_DOUBT = LOOKAHEAD + 1, 2
POSE_IN_SIGHT, CYCLE_IN_SIGHT = 0.5, 0.3  # fits from which one that is nearly through is followed closely
FOUND = 0.7  # evidence from which a gesture is announced by default
LASTING = 0.8  # s without evidence, after which a gesture is found afresh
DOUBT = 0.3  # s after a gesture first has evidence, in which its rivals are followed closely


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
        # A pose or a cycle is announced as soon as it ends, so there is no lookahead in which to notice that.
        to_go = chains.lengths[chains.chain_of_state] - 1 - chains.places
        held, cyclic = chains.held[chains.chain_of_state], chains.cycles[chains.chain_of_state] > 0
        self._closing = np.flatnonzero((held | cyclic) & under_way & (to_go < LOOKAHEAD))
        self._closing_ticks = np.where(held, GATHERED_IN_DOUBT, to_go)[self._closing]
        self._in_sight = np.where(held, POSE_IN_SIGHT, CYCLE_IN_SIGHT)[self._closing]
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
        self._found_since = np.full(len(self._first_chains), np.inf)  # s; since when each gesture has had evidence
        self._found_at = -self._found_since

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
            for batch, to_come in batches(seen):
                matcher.advance(batch)
                found += [(match, now - ticks[-1 - to_come]) for match in matcher.matches()]
        if last:
            found += [(match, now % TICK) for match in matcher.matches(last=True)]
        hypotheses = self._hypotheses(found, now)
        if len(ticks):
            if self._entwined:
                hypotheses = self._entwined.amended(hypotheses, seen, now - ticks[-1])
            self.due = ticks[-1] + TICK * self._ticks_to_gather(hypotheses, now) - ROUNDING
        return hypotheses

    def _ticks_to_gather(self, hypotheses: Hypotheses, now: float) -> int:
        found = np.minimum(hypotheses.evidence.sum(axis=0), hypotheses.motion) > FOUND
        self._found_since[found & (now - self._found_at > LASTING)] = now
        self._found_at[found] = now
        fresh = (self._found_since <= now) & (now - self._found_since < DOUBT)
        fit, until_settled = max(self._matcher.pending, default=(0, 0))
        ticks = until_settled if fit > EVEN_FIT else GATHERED
        if fresh.any() and (hypotheses.unfinished.max() > 0 or self._held[fresh].any()):
            ticks = min(ticks, GATHERED_IN_DOUBT)
        if len(self._closing):
            awaited = (now - self._found_at > LASTING)[self._gesture_of_state[self._closing]]
            nearing = awaited & (self._matcher.paths.fits()[self._closing] > self._in_sight)
            ticks = int(self._closing_ticks.min(where=nearing, initial=ticks))
        return ticks

    def _hypotheses(self, found: list[tuple[Match, float]], now: float) -> Hypotheses:
        """`found` are matches, each with how long ago the tick was that settled it. A gesture keeps its best."""
        count = len(self._first_chains)
        rough = _promise(np.maximum.reduceat(self._matcher.end_fits[-1], self._first_chains))
        evidence = np.tile((rough + UNWEIGHED - PROMISE).clip(NO_EVIDENCE) / 3, (PAIR + 1, 1))
        duration, ago, cycles = np.zeros((3, count), np.float32)
        parts, shares = np.zeros((2, PAIR + 1, len(PARTS), count), np.float32)
        motion = np.full(count, SURELY_MOVED, np.float32)
        best: dict[int, tuple[float, float, float, Match]] = {}
        for match, since in sorted(found, key=lambda each: -each[1] - each[0].ago * TICK):
            gesture, handicap = self._gestures[match.chain], self._handicaps[match.chain]
            back = since + match.ago * TICK
            total, carried = match.evidence.total - handicap, 0.0
            # Hands that do not move so add nothing, however long they go on.
            if self._chains.cycles[match.chain] and match.evidence.motion > handicap:
                carried = self._runs[gesture].extend(now - back - match.ticks * TICK, now - back, total)
            if gesture not in best or total + carried >= best[gesture][0]:
                best[gesture] = total + carried, carried - handicap, back, match
        for gesture, (_, added, back, match) in best.items():
            weighed = match.evidence
            duration[gesture], ago[gesture] = match.ticks * TICK, back
            cycles[gesture] = self._chains.cycles[match.chain]
            evidence[:, gesture] = weighed.parts.sum(axis=1) + added / (PAIR + 1)
            parts[..., gesture], shares[..., gesture] = weighed.parts, weighed.shares
            motion[gesture] = weighed.motion + added
        under_way = self._under_way()
        return Hypotheses(self._part, evidence, duration, ago, cycles, self._held, *under_way, parts, shares, motion)

    def _under_way(self) -> tuple[Array, Array, Array]:
        """Each gesture's best unfinished path: the evidence that it is heading for, its duration and its completion."""
        chains, paths = self._chains, self._matcher.paths
        astray = self._matcher.recent_fits(ASTRAY).max(axis=0, initial=-np.inf) < 0
        promise = np.where((paths.ticks < self._patience) & ~astray, _promise(paths.fits()), NO_EVIDENCE)
        winners = np.flatnonzero(promise == np.maximum.reduceat(promise, self._first_states)[self._gesture_of_state])
        state = winners[winners.searchsorted(self._first_states)]

        leader = int((promise.clip(0) * chains.completion).argmax())
        self._part = PARTS[chains.states.parts[leader]] if promise[leader] > 0 else "rest"
        return promise[state], paths.ticks[state] * TICK, chains.completion[state]


def _promise(fits: Array) -> Array:
    return np.maximum(PROMISE * (fits - EVEN_FIT), NO_EVIDENCE)


def scorer(fitted: Mapping[str, Array], kind: HandKind) -> ChainScorer:
    return ChainScorer(fitted, kind)
