"""Lay a movement beside the example that it is most like, and find in what the two differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bimanual_ros.features.observations import HEADING, OFFSET, PAIR, PLACE, Layout, Observations, layout_for
from bimanual_ros.features.packed import PackedTracks
from bimanual_ros.features.ticks import TICK
from bimanual_ros.geometry import Array
from bimanual_ros.history.entries import Entry
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.estimation import chain_of
from bimanual_ros.recognition.chains.matching import best_fits, matches_in
from bimanual_ros.recognition.chains.takes import cut_takes, ticks_with_motion
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.records.segments import PARTS

UNLIKE = 1.0  # in a group's widths, which are how far apart two people usually lie
MISSED = 2.0  # the misfit of a group that was not seen: as for one that is 2.5 widths off
WARP_COST = 2.0  # for the squared share of the whole by which a tick is early or late; keeps like poses in step
SEEN = 0.5  # of a part's time, for which a group must be known on both sides


@dataclass(frozen=True)
class Stretch:
    """A tick a row."""

    rows: Array  # packed frames
    seen: Observations
    kind: HandKind

    @property
    def duration(self) -> float:
        return len(self.rows) * TICK


@dataclass(frozen=True)
class Comparison:
    movement: Stretch
    example: Stretch
    name: str  # of the example
    hands: Array  # whether the example's left and right take part
    parts: Array  # indices into PARTS, evenly spread over the example

    @cached_property
    def matched(self) -> Array:
        """For each of the example's ticks, the movement's that is most like it, in order. People's paces differ."""
        layout, own, taught = layout_for(self.movement.kind), self.movement.seen, self.example.seen
        places, costs, totals = np.linspace(0, 1, len(own)), [], np.zeros(len(own))
        for tick, place in enumerate(np.linspace(0, 1, len(taught))):
            squares = np.square((own.values - taught.values[tick]) / layout.value_widths)
            distances = np.where(own.weights > 0, np.log1p(np.add.reduceat(squares, layout.edges[:-1], axis=1)), MISSED)
            gains = layout.gains * taught.weights[tick]
            misfits = distances @ gains / (gains.sum() + 1e-6) + WARP_COST * (places - place) ** 2
            costs.append(totals := misfits + np.minimum.accumulate(totals))
        path = [len(own) - 1]
        for totals in reversed(costs):
            path.append(int(totals[: path[-1] + 1].argmin()))
        return np.array(path[:0:-1])

    @property
    def part_of_tick(self) -> Array:
        """Of the example."""
        count = len(self.example.rows)
        return self.parts[np.arange(count) * len(self.parts) // count]

    def differences(self, channel: int, part: str, *, failed: bool = False) -> list[str]:
        """The aspects in which a hand, or the pair, was unlike the example's during that part; the worst first.

        A hand that `failed` the part gives its worst in any case.
        """
        layout, found = layout_for(self.movement.kind), []
        during = self.part_of_tick == PARTS.index(part)
        if not during.any():
            return []
        # Ticks that match nothing count for the part before them. They are where the movement went astray.
        edges = [0, *self.matched[1:], len(self.movement.rows)]
        ticks = [np.arange(edges[tick], max(edges[tick + 1], edges[tick] + 1)) for tick in np.flatnonzero(during)]
        own, taught = self.movement.seen[np.concatenate(ticks)], self.example.seen[during]
        if channel != PAIR and own.present[:, channel].mean() < SEEN <= taught.present[:, channel].mean():
            return ["visibility"]
        known = np.minimum(own.weights.mean(axis=0), taught.weights.mean(axis=0)) > SEEN
        aspects = {"shape": layout.kind.groups[0], "place": PLACE, "direction": HEADING, "spacing": OFFSET}
        for aspect, group in aspects.items():
            for number in layout.find(group)[0]:
                if layout.channels[number] == channel and known[number]:
                    apart = _mean(own, number, layout) - _mean(taught, number, layout)
                    found.append((float(np.linalg.norm(apart)) / group.width, aspect))
        count = max(sum(distance > UNLIKE for distance, _ in found), failed and channel != PAIR)
        return [aspect for _, aspect in sorted(found, reverse=True)[:count]]


def stretch_of(tracks: PackedTracks, start: float, end: float) -> Stretch:
    seen, rows = ticks_with_motion(Example("", "", tracks))
    first = min(int(rows["time"].searchsorted(start)), len(rows) - 1)
    own = slice(first, max(int(rows["time"].searchsorted(end, "right")), first + 1))
    return Stretch(rows[own], seen[own], tracks.kind)


def nearest(entry: Entry, tracks: PackedTracks, examples: Sequence[Example], options: TeachingSettings) -> Comparison:
    """Among examples of one gesture. Where none matches anywhere, the best fitting stands beside the entry's span."""
    layout, ways = layout_for(tracks.kind), Lessons.of(examples, tracks.kind, options).gestures[0]
    takes = cut_takes([(number, way) for number, (_, way) in enumerate(ways)])
    chains = [chain_of(take, layout) for take in takes]
    seen, rows = ticks_with_motion(Example("", "", tracks))
    whole = stretch_of(tracks, *entry.span).seen
    fits = best_fits(Chains.of(chains), [whole], layout)[0]
    best, span, most = int(fits.argmax()), entry.span, (-np.inf, -np.inf)
    for _, last, match in matches_in(Chains.of(chains), [seen], layout):
        start, end = rows["time"][[max(last + 1 - round(match.ticks), 0), last]].tolist()
        likeness = fits[match.chain], match.evidence.total  # evidence saturates, so the fit chooses the example
        if entry.span[0] <= (start + end) / 2 <= entry.span[1] and likeness > most:
            best, span, most = match.chain, (start, end), likeness
    take = takes[best]
    number, way = ways[take.source]
    core, (taught, taught_rows) = take.ticks[take.core], ticks_with_motion(way)
    first = int(np.abs(taught.values - core.values[0]).sum(axis=1).argmin())  # a take does not say where it was cut
    example = Stretch(taught_rows[first : first + len(core)], core, tracks.kind)
    name = way.name if way is examples[number] else f"{way.name}, mirrored"
    return Comparison(stretch_of(tracks, *span), example, name, take.hands, chains[best].states.parts)


def _mean(seen: Observations, group: int, layout: Layout) -> Array:
    return np.average(seen.values[:, layout.columns[group]], axis=0, weights=seen.weights[:, group])
