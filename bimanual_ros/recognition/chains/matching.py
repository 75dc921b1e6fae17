"""Spot chains in a stream of ticks. Where a path ends well, go back over it and weigh it part by part."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bimanual_ros.features.observations import Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.emissions import Emissions
from bimanual_ros.recognition.chains.evidence import Evidence, Measures, weigh
from bimanual_ros.recognition.chains.motion import carried_on, compare
from bimanual_ros.recognition.chains.viterbi import Paths

LOOKAHEAD = 4  # ticks for which a path must stay the best into its chain's end; they also show what the hands do next
LEAST_FIT = 0.2  # no motion makes up for less
NEAREST_FIT = -0.2  # below this, not even a part of the gesture was seen
MOST_WEIGHED = 6  # paths a tick, the best fitting
CHUNK = 256  # ticks whose emissions are held at once


@dataclass(frozen=True)
class Match:
    chain: int
    ago: int  # ticks from its end to the last one
    ticks: float  # that it spans
    evidence: Evidence


class Matcher:
    def __init__(self, chains: Chains, layout: Layout) -> None:
        self._chains, self._layout = chains, layout
        self._emissions, self.paths = Emissions(chains, layout), Paths(chains)
        self._seen: deque[tuple[Observations, int]] = deque(maxlen=self.paths.steps.maxlen)
        # A pose is weighed while it is held. A cycle is followed by the next, which says nothing about it.
        self._lookaheads = np.where(chains.held, 0, np.where(chains.cycles, 1, LOOKAHEAD))
        self._in_sight = np.arange(LOOKAHEAD + 1)[:, None] <= self._lookaheads
        self.clear()

    def clear(self) -> None:
        self.paths.clear()
        self._seen.clear()
        self.end_fits = np.full((LOOKAHEAD + 2, len(self._chains.lengths)), -np.inf, np.float32)  # the newest first

    @property
    def pending(self) -> bool:
        """Whether a path has ended well, and will be weighed within the lookahead."""
        recent = self.end_fits[: LOOKAHEAD + 1]
        return bool(((recent[:-1] > LEAST_FIT) & (recent[:-1] > recent[1:])).any())

    def follow(self, ticks: Observations) -> Iterator[None]:
        """Yields after each tick."""
        for start in range(0, len(ticks), CHUNK):
            for index, terms in enumerate(self._emissions.terms(ticks[start : start + CHUNK]), start):
                self.paths.step(terms)
                self._seen.append((ticks, index))
                self.end_fits[1:] = self.end_fits[:-1]
                self.end_fits[0] = self.paths.end_fits()
                yield

    def matches(self, last: bool = False) -> list[Match]:
        """Those that the last tick has settled. The stream's `last` tick allows no lookahead."""
        fits = self.end_fits
        if fits.max() <= NEAREST_FIT:
            return []
        agos = np.where(self._in_sight, fits[:-1], -np.inf).argmax(axis=0)
        chains = np.arange(len(agos))
        best = fits[agos, chains]
        peaks = (best > fits[agos + 1, chains]) & ((agos == self._lookaheads) | last)
        fitting, ignored = best > LEAST_FIT, self._chains.ignored
        nearest = (
            (best == best.max()) & (best > NEAREST_FIT) & peaks
        )  # weighed only so that a rejection can say what it lacked
        found = np.flatnonzero(nearest & ~ignored | (peaks | self._chains.held) & fitting & ~ignored)
        found = found[np.argsort(-best[found], kind="stable")[:MOST_WEIGHED]]
        matches = [match for chain in found.tolist() if (match := self._match(chain, int(agos[chain])))]
        if matches and len(counters := np.flatnonzero(fitting & ignored)):
            rivals = [match for chain in counters.tolist() if (match := self._match(chain, int(agos[chain])))]
            for rival in rivals:
                matches = [replace(match, evidence=match.evidence.against(rival.evidence)) for match in matches]
        return matches

    def measure(self, number: int, ago: int) -> Measures | None:
        """Of the path that ended in that chain `ago` ticks back."""
        if (entered := self.paths.trace(number, ago)) is None:
            return None
        chain, first, steps = self._chains[number], self._chains.firsts[number], self.paths.steps
        fits = np.array([steps[-1 - back].terms[:, state] for state, back in enumerate(entered, first)])
        seen = self._ticks([*entered, 0])
        going_on = 0.0 if chain.cycles else carried_on(seen[-2:-1], seen[-1:], chain.states, self._layout)
        detours = float(fits.sum()) / len(fits) - float(self.end_fits[ago, number])
        ticks = entered[0] - entered[-1] + chain.ticks / len(entered)
        return Measures(fits, compare(seen[:-1], chain.states, self._layout), ticks, detours, going_on)

    def _match(self, number: int, ago: int) -> Match | None:
        if (measures := self.measure(number, ago)) is None:
            return None
        return Match(number, ago, measures.ticks, weigh(measures, self._chains[number], self._layout))

    def _ticks(self, agos: list[int]) -> Observations:
        """Only the values and weights are gathered."""
        rows = [self._seen[-1 - ago] for ago in agos]
        values = np.array([ticks.values[index] for ticks, index in rows])
        weights = np.array([ticks.weights[index] for ticks, index in rows])
        unused = weights[:, :0]
        return Observations(values, weights, unused, unused, unused)


def best_fits(chains: Chains, recordings: list[Observations], layout: Layout) -> Array:
    """Recordings x chains: how well each chain fits where it fits best, with no regard to motion."""
    matcher, best = Matcher(chains, layout), np.full((len(recordings), len(chains.lengths)), -1.0)
    for row, ticks in zip(best, recordings, strict=True):
        matcher.clear()
        for _ in matcher.follow(ticks):
            np.maximum(row, matcher.end_fits[0], out=row)
    return best


def matches_in(chains: Chains, recordings: list[Observations], layout: Layout) -> Iterator[tuple[int, int, Match]]:
    """Every match, with the number of its recording and of the tick at which it ends."""
    matcher = Matcher(chains, layout)
    for recording, ticks in enumerate(recordings):
        matcher.clear()
        for tick, _ in enumerate(matcher.follow(ticks)):
            for match in matcher.matches(last=tick == len(ticks) - 1):
                yield recording, tick - match.ago, match


def best_evidence(chains: Chains, recordings: list[Observations], layout: Layout) -> Array:
    """Recordings x chains: the most evidence that each chain finds anywhere; -inf where it finds none."""
    best = np.full((len(recordings), len(chains.lengths)), -np.inf)
    for recording, _, match in matches_in(chains, recordings, layout):
        best[recording, match.chain] = max(best[recording, match.chain], match.evidence.total)
    return best
