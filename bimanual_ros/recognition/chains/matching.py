"""Spot chains in a stream of ticks. Where a path ends well, go back over it and weigh it part by part."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bimanual_ros.features.observations import PAIR, Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.details import deviations
from bimanual_ros.recognition.chains.emissions import Emissions
from bimanual_ros.recognition.chains.evidence import Evidence, Measures, Weigher
from bimanual_ros.recognition.chains.lost_hands import with_lost_hands
from bimanual_ros.recognition.chains.motion import Aligned, carried_on, compare
from bimanual_ros.recognition.chains.viterbi import Paths

LOOKAHEAD = 4  # ticks for which a path must stay the best into its chain's end; they also show what the hands do next
LEAST_FIT = 0.2  # no motion makes up for less
NEAREST_FIT = -0.2  # below this, not even a part of the gesture was seen
MOST_WEIGHED = 6  # paths a tick, the best fitting
BATCH = 32  # the most ticks that are taken in at once


@dataclass(frozen=True)
class Match:
    chain: int
    ago: int  # ticks from its end to the last one
    ticks: float  # that it spans
    evidence: Evidence


class Matcher:
    def __init__(self, chains: Chains, layout: Layout) -> None:
        self._chains, self._layout, self._weigher = chains, layout, Weigher(chains, layout)
        self._emissions, self.paths = Emissions(chains, layout), Paths(chains, BATCH)
        self._means = chains.states.means / layout.value_widths
        # Rings of the ticks that a path may reach back to.
        self._terms = np.zeros((self.paths.memory, PAIR + 1, len(self._means)), np.float32)
        self._values = np.zeros((self.paths.memory, len(layout.value_widths)), np.float32)
        self._weights = np.zeros((self.paths.memory, len(layout.groups)), np.float32)
        self._in_sight = np.zeros((self.paths.memory, PAIR), np.float32)
        paired = self._weigher.hands[chains.chain_of_state].all(axis=1, keepdims=True)
        self._needed = chains.states.weights[:, layout.heading_groups] * paired
        self._apart = chains.states.weights[:, -1] * ~chains.states.together(layout)
        # A pose is weighed while it is held. A cycle is followed by the next, which says nothing about it.
        self._lookaheads = np.where(chains.held, 0, np.where(chains.cycles, 1, LOOKAHEAD))
        self._out_of_sight = np.where(np.arange(LOOKAHEAD)[:, None] < self._lookaheads, 0, -np.inf)
        self._unknown = np.full((LOOKAHEAD + 1, len(chains.lengths)), -np.inf)
        self.clear()

    def clear(self) -> None:
        self.paths.clear()
        self._now, self._new = -1, 0  # the last tick's number, and how many came with it
        self.end_fits = self._unknown  # ticks x chains: the new ticks, after those that they may settle
        self.pending: list[tuple[float, int]] = []  # paths that ended well: the fit, and ticks until it is settled

    def advance(self, ticks: Observations) -> None:
        """By one batch."""
        values = ticks.values / self._layout.value_widths
        terms = self._emissions.terms(values, ticks)
        self._now, self._new = self._now + len(ticks), len(ticks)
        rows = self._rows(np.arange(len(ticks))[::-1])
        self._terms[rows], self._values[rows], self._weights[rows] = terms, values, ticks.weights
        self._in_sight[rows] = ticks.in_sight(self._layout)
        self.end_fits = np.concatenate([self.end_fits[-LOOKAHEAD - 1 :], self.paths.advance(terms.sum(axis=1))])

    def recent_fits(self, ticks: int) -> Array:
        """Ticks x states."""
        return self._terms[self._rows(np.arange(min(ticks, self._now + 1)))].sum(axis=1)

    def matches(self, last: bool = False) -> list[Match]:
        """Those that the last batch has settled, each once. The stream's `last` tick allows no lookahead."""
        ends, new, self._new = self._ends(), self._new, 0
        self.pending = [(fit, -settled) for fit, _, _, settled in ends if settled < 0]
        counts: Counter[int] = Counter()
        chosen = []
        for _, chain, ago, settled in ends:
            if settled < new and (last or settled >= 0) and counts[settled] < MOST_WEIGHED:
                counts[settled] += 1
                chosen.append((chain, ago, max(settled, 0)))
        matches = self._weighed(chosen)
        return self._countered(matches) if matches and self._chains.ignored.any() else [match for match, _ in matches]

    def _ends(self) -> list[tuple[float, int, int, int]]:
        """Where paths end best, the best first: the fit, the chain, and ticks since its end and its settling."""
        fits = self.end_fits[1:]
        if (best := fits.max()) <= NEAREST_FIT:
            return []
        following = np.arange(len(fits))[:, None] + np.arange(1, LOOKAHEAD + 1)
        later = (np.concatenate([fits, self._unknown])[following] + self._out_of_sight).max(axis=1)
        peaks = (fits > np.maximum(later, self.end_fits[:-1])) | self._chains.held
        # The nearest is weighed in any case, so that a rejection can say what it lacked.
        ticks, chains = np.nonzero(peaks & (fits >= min(best, LEAST_FIT)) & ~self._chains.ignored)
        agos = len(fits) - 1 - ticks
        columns = fits[ticks, chains], chains, agos, agos - self._lookaheads[chains]
        return sorted(zip(*(column.tolist() for column in columns), strict=True), reverse=True)

    def _countered(self, matches: list[tuple[Match, int]]) -> list[Match]:
        """Each is set against the counter-examples that end about when it is settled."""
        ends = []
        for settled in {settled for _, settled in matches}:
            for chain in np.flatnonzero(self._chains.ignored).tolist():
                fits = self.end_fits[::-1][settled : settled + self._lookaheads[chain] + 1, chain]
                if fits.max() > LEAST_FIT:
                    ends.append((chain, settled + int(fits.argmax()), settled))
        rivals, countered = self._weighed(ends), []
        for match, settled in matches:
            against = [match.evidence.against(rival.evidence) for rival, when in rivals if when == settled]
            countered.append(
                replace(match, evidence=min(against, key=lambda each: each.motion, default=match.evidence))
            )
        return countered

    def _weighed(self, ends: list[tuple[int, int, int]]) -> list[tuple[Match, int]]:
        """From the chain of each path, and the ticks since its end and its settling. The last is handed back."""
        traced = [(*end, entered) for end in ends if (entered := self.paths.trace(*end[:2]))]
        if not traced:
            return []
        chains, agos, settled, entries = zip(*traced, strict=True)
        longest = max(map(len, entries))
        padded = [entered + entered[-1:] * (longest - len(entered)) for entered in entries]
        measures = self._measures(np.array(chains), np.array(padded), np.array(settled))
        matches = map(Match, chains, agos, measures.ticks.tolist(), self._weigher.weigh(measures))
        return list(zip(matches, settled, strict=True))

    def _measures(self, own: Array, entered: Array, settled: Array) -> Measures:
        """`own` are the paths' chains. `entered` is paths x states, in ticks back."""
        chains, layout, longest, ago = self._chains, self._layout, entered.shape[1], entered[:, -1]
        states, real, count = chains.padded[own, :longest], chains.unpadded[own, :longest, None], chains.lengths[own]
        rows, later = self._rows(entered), self._rows(settled)
        fits = self._terms[rows, :, states] * real
        values = np.array([self._values[rows], self._means[states]])
        aligned = Aligned(values, self._weights[rows] * chains.states.weights[states] * real)
        change = self._values[later] - values[0, :, -1]
        going_on = carried_on(change, self._weights[later], self._weigher.hands[own], layout) * (
            chains.cycles[own] == 0
        )
        detours = fits.sum(axis=(1, 2)) / count - self.end_fits[-1 - ago, own]
        fits = with_lost_hands(fits, self._in_sight[rows], self._needed[states] * real, self._apart[states])
        ticks = entered[:, 0] - ago + chains.ticks[own] / count
        motion = compare(aligned, layout)
        details = deviations(motion.offsets, aligned.weights.sum(axis=1) / count[:, None], layout)
        return Measures(own, fits, motion, details, ticks, detours, going_on)

    def _rows(self, agos: Array) -> Array:
        return (self._now - agos) % len(self._terms)


def batches(ticks: Observations) -> Iterator[tuple[Observations, int]]:
    """Each with the number of ticks that come after it."""
    for start in range(0, len(ticks), BATCH):
        yield ticks[start : start + BATCH], max(len(ticks) - start - BATCH, 0)


def best_fits(chains: Chains, recordings: list[Observations], layout: Layout) -> Array:
    """Recordings x chains: how well each chain fits where it fits best, with no regard to motion."""
    matcher, best = Matcher(chains, layout), np.full((len(recordings), len(chains.lengths)), -1.0)
    for row, ticks in zip(best, recordings, strict=True):
        matcher.clear()
        for batch, _ in batches(ticks):
            matcher.advance(batch)
            np.maximum(row, matcher.end_fits.max(axis=0), out=row)
    return best


def matches_in(chains: Chains, recordings: list[Observations], layout: Layout) -> Iterator[tuple[int, int, Match]]:
    """Every match, with the number of its recording and of the tick at which it ends."""
    matcher = Matcher(chains, layout)
    for recording, ticks in enumerate(recordings):
        matcher.clear()
        for batch, to_come in batches(ticks):
            matcher.advance(batch)
            for match in matcher.matches(last=not to_come):
                yield recording, len(ticks) - 1 - to_come - match.ago, match


def best_evidence(chains: Chains, recordings: list[Observations], layout: Layout) -> Array:
    """Recordings x chains: the most evidence that each chain finds anywhere; -inf where it finds none."""
    best = np.full((len(recordings), len(chains.lengths)), -np.inf)
    for recording, _, match in matches_in(chains, recordings, layout):
        best[recording, match.chain] = max(best[recording, match.chain], match.evidence.total)
    return best
