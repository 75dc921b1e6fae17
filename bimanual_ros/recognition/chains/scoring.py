"""The default scorer: follows a continuous stream with every gesture's chains of partial HMMs."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Any, cast

import numpy as np

from bimanual_ros.features.observations import Observations, layout_for
from bimanual_ros.features.ticks import ROUNDING, TICK, resample, ticks_between
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.accounts import NO_ACCOUNT, Accounts
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.cycles import CYCLES, LENGTH, Runs
from bimanual_ros.recognition.chains.emissions import ALONG, Emissions
from bimanual_ros.recognition.chains.repertoires import Repertoires, RepertoireScorer
from bimanual_ros.recognition.chains.viterbi import TICKS, Paths
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.segments import Part

EVIDENCE_A_TICK = 0.6  # for a fit of 1 and the root of the number of groups: neither ticks nor groups are independent
FIRST_CYCLE_COST = 2.0  # a glimpse of one quick cycle proves less than a whole gesture
ASTRAY = -0.3  # a path that fits a tick worse than this is only lingering
LONGEST = 1.4  # times the examples' duration; taking longer brings no more evidence
SLOWEST = 2.0  # times the examples' duration; a slower path is not waited for
LEAST_COMPLETION = 0.25  # for a path to count as under way
# A step costs hardly more for several ticks than for one, so ticks are gathered until a gesture is about to end.
GATHERED_AT_REST, GATHERED_UNDER_WAY = 5, 2
CYCLE_IN_SIGHT = -15.0  # evidence; a quick cycle gets from here to its end within a few ticks


class ChainScorer:
    def __init__(self, fitted: Mapping[str, Array], kind: HandKind) -> None:
        self._chains = chains = Chains.from_arrays(fitted)
        self._layout = layout_for(kind)
        self._emissions = Emissions(chains, self._layout)
        self._paths = Paths(chains, self._emissions.gains)
        self._parts = cast(list[Part], chains.parts())
        gains = chains.chain_means(self._emissions.gains)
        self._shares = (gains / gains.sum(axis=0)).astype(np.float32)
        self._thresholds = fitted["thresholds"][chains.chain_of_state]
        self._worth = EVIDENCE_A_TICK * np.sqrt(self._paths.gains)
        self._usual_ticks = chains.ticks[chains.chain_of_state]
        self._most_ticks = LONGEST * chains.ticks
        under_way = (chains.completion > LEAST_COMPLETION) & (chains.completion < 1)
        self._patience = under_way * SLOWEST * self._usual_ticks * chains.completion
        self._chains_of = _Rivals(fitted["gestures"])
        self._states_of = _Rivals(fitted["gestures"][chains.chain_of_state])
        self._periodic = np.flatnonzero(chains.periodic[self._chains_of.firsts])
        self._runs = Runs(len(self._periodic))
        self._entwined = RepertoireScorer(Repertoires.from_arrays(fitted)) if "repertoire_firsts" in fitted else None
        self.clear()

    def clear(self) -> None:
        self._paths.clear()
        self._runs.clear()
        if self._entwined:
            self._entwined.clear()
        self._last: tuple[Array, Observations] | None = None
        self.due = -np.inf
        self._part: Part = "rest"
        self._next_part: Part = "rest"

    def step(self, rows: Array, seen: Observations, last: bool) -> Accounts | None:
        times = rows["time"]
        if self._last:
            times, seen = np.concatenate([self._last[0], times]), Observations.joined([self._last[1], seen])
        self._last = times[-1:], seen[-1:]
        now = float(times[-1])
        if not len(ticks := ticks_between(times[0], now)):
            return None
        seen, _ = resample(seen, times, self._layout)
        accounts = reduce(_better_of, map(self._advance, self._emissions.terms(seen), now - ticks))
        if self._entwined:
            accounts = self._entwined.amended(accounts, seen, now - ticks[-1])
        self.due = ticks[-1] + TICK * self._ticks_to_gather(accounts) - ROUNDING
        return accounts

    def _ticks_to_gather(self, accounts: Accounts) -> int:
        """Fusion lets a stroke settle, but announces a periodic gesture as soon as its cycle ends."""
        if (accounts.unfinished[self._periodic] > CYCLE_IN_SIGHT).any() or accounts.evidence.sum(axis=0).max() > 0:
            return 1
        return GATHERED_UNDER_WAY if accounts.unfinished.max() > 0 else GATHERED_AT_REST

    def _advance(self, terms: Array, ago: float) -> Accounts:
        """Take in one tick, which lies `ago` seconds before the frame."""
        chains, paths = self._chains, self._paths
        paths.step(terms)
        ticks = paths.sums[TICKS]
        rates = (paths.fits() - self._thresholds) * self._worth

        totals = np.maximum(rates[chains.lasts] * np.minimum(ticks[chains.lasts], self._most_ticks), NO_ACCOUNT)
        # Cycles differ in length, and a poor one must not win by being short.
        chain = self._chains_of.best(np.where(chains.periodic, rates[chains.lasts], totals))
        ends = chains.lasts[chain]
        evidence = paths.sums[:ALONG, ends] * (self._worth[ends] / paths.gains[ends])
        evidence += self._shares[:, chain] * (totals[chain] - evidence.sum(axis=0))
        lengths, cycles = ticks[ends], np.zeros(len(ends), np.float32)
        if len(periodic := self._periodic):
            runs = self._runs.extend(evidence[:, periodic], lengths[periodic])
            evidence[:, periodic] = runs[:LENGTH] - FIRST_CYCLE_COST * self._shares[:, chain[periodic]]
            lengths[periodic], cycles[periodic] = runs[LENGTH], runs[CYCLES]

        promise = np.where(ticks < self._patience, np.maximum(rates * self._usual_ticks, NO_ACCOUNT), NO_ACCOUNT)
        state = self._states_of.best(promise)
        leader = state[(promise[state] * chains.completion[state]).argmax()]
        leads = promise[leader] > 0 and terms[:ALONG, leader].sum() > ASTRAY * paths.gains[leader]
        part: Part = self._parts[leader] if leads else "rest"
        self._part, self._next_part = part if part == self._next_part else self._part, part  # one tick is no segment
        unfinished = promise[state], ticks[state] * TICK, chains.completion[state]
        return Accounts(self._part, evidence, lengths * TICK, np.full_like(lengths, ago), cycles, *unfinished)


scorer = ChainScorer


class _Rivals:
    """Finds each gesture's best among entries that are sorted by gesture."""

    def __init__(self, gestures: Array) -> None:
        self._gestures = gestures
        self.firsts = np.flatnonzero(np.diff(gestures, prepend=-1))

    def best(self, values: Array) -> Array:
        winners = np.flatnonzero(values == np.maximum.reduceat(values, self.firsts)[self._gestures])
        return winners[winners.searchsorted(self.firsts)]


def _better_of(older: Accounts, newer: Accounts) -> Accounts:
    """A gesture may have ended at any tick of a step."""
    keep = older.evidence.sum(axis=0) > newer.evidence.sum(axis=0)
    names = ("evidence", "duration", "ago", "cycles")
    complete: dict[str, Any] = {name: np.where(keep, getattr(older, name), getattr(newer, name)) for name in names}
    return replace(newer, **complete)
