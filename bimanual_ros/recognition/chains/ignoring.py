"""Keep other movement out: what was filed under `_none`, and what the other gestures' examples show."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from bimanual_ros.features.observations import Layout, Observations, layout_for
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chain, Chains
from bimanual_ros.recognition.chains.cross_fits import cross_fits
from bimanual_ros.recognition.chains.estimation import chain_of
from bimanual_ros.recognition.chains.matching import best_evidence, matches_in
from bimanual_ros.recognition.chains.takes import Take, ticks_with_motion
from bimanual_ros.recognition.lessons import Lessons

WORTH_IGNORING = -1.5  # evidence for a gesture, from which a movement to ignore could pass for it
EVER_ANNOUNCED = -4.5  # the same, at the lowest strictness
MOST_COUNTERS = 8  # of one gesture
CROWDING = 2.5  # evidence from which a movement to ignore leaves the gesture little room
LEAK_HANDICAP, HARMLESS_LEAK, MOST_LEAK_HANDICAP = 0.5, -1.0, 1.5  # of the evidence above so little, and at most
COMPARED_TAKES, MOST_OTHERS = 3, 60  # of each gesture, and in all


def counter_examples(
    chains: Sequence[Chain], unwanted: list[Observations], corrected: Collection[int], layout: Layout
) -> list[Chain]:
    """The stretches of the unwanted movements that are most like these chains of one gesture, as chains themselves.

    Each of the `corrected` movements has given a false event, so its likest stretch is taken whatever the limits.
    """
    found = sorted(matches_in(Chains.of(chains), unwanted, layout), key=lambda each: -each[2].evidence.total)
    counters: list[Chain] = []
    used: list[tuple[int, range]] = []
    for recording, end, match in found:
        owed = recording in corrected and all(recording != other for other, _ in used)
        if match.evidence.total < (EVER_ANNOUNCED if owed else WORTH_IGNORING):
            continue
        if len(counters) >= MOST_COUNTERS and recording not in corrected:
            continue
        start, like = max(end + 1 - round(match.ticks), 0), chains[match.chain]
        if not any(recording == other and (start + end) // 2 in ticks for other, ticks in used):
            used.append((recording, range(start, end + 1)))
            take = Take(
                recording, unwanted[recording], slice(start, end + 1), like.hands(layout), like.cycles, like.held
            )
            counters.append(replace(chain_of(take, layout), ignored=True))
    return counters


def leak_handicaps(chains: Chains, gestures: Array, takes: Sequence[Sequence[Take]], layout: Layout) -> Array:
    """The evidence that each chain gives up for fitting other gestures' examples. It will fit untaught movement too."""
    turns = [
        (number, each[turn]) for turn in range(COMPARED_TAKES) for number, each in enumerate(takes) if turn < len(each)
    ]
    owners, others = zip(*turns[:MOST_OTHERS], strict=True)
    evidence = best_evidence(chains, [take.ticks for take in others], layout)
    evidence[np.array(owners)[:, None] == gestures] = -np.inf
    return (LEAK_HANDICAP * (evidence.max(axis=0) - HARMLESS_LEAK)).clip(0, MOST_LEAK_HANDICAP)


def crowded_out(lessons: Lessons) -> list[tuple[str, int]]:
    """Each movement to ignore that leaves a gesture no room: its name, and the gesture's number."""
    if not (lessons.ignored and lessons.labels):
        return []
    typical = [
        (n, each.chains[take]) for n, each in enumerate(cross_fits(lessons)) for take in each.typical(COMPARED_TAKES)
    ]
    recordings = [ticks_with_motion(example)[0] for example in lessons.ignored]
    evidence = best_evidence(Chains.of([chain for _, chain in typical]), recordings, layout_for(lessons.kind))
    return sorted(
        {(lessons.ignored[clip].name, typical[chain][0]) for clip, chain in np.argwhere(evidence > CROWDING).tolist()}
    )
