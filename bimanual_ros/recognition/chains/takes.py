"""Takes: the stretches of a gesture's examples that chains are made of, each a stroke or one cycle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.features.observations import Observations, layout_for
from bimanual_ros.recognition.chains.periods import period
from bimanual_ros.recognition.examples import Example, thinned
from bimanual_ros.recognition.strokes import stroke, ticks_of

MOST_TAKES = 80  # of one gesture; more add time and little else
STROKE_MARGIN, CYCLE_MARGIN = 8, 1  # ticks around a take, in which another take's chain may look for it


@dataclass(frozen=True)
class Take:
    source: int  # takes of one example, or of its mirror image, share this
    ticks: Observations  # with the margins
    core: slice
    periodic: bool


def cut_takes(examples: Sequence[tuple[int, Example]]) -> list[Take]:
    """Of one gesture, from (source, example) pairs."""
    layout = layout_for(examples[0][1].packed.kind)
    strokes = []
    for source, example in examples:
        ticks, rows = ticks_of(example)
        strokes.append((source, ticks, stroke(ticks, rows)))
    periods, clarities = np.array([period(ticks[core], layout) for _, ticks, core in strokes]).T
    if np.median(clarities) <= 1:
        return _spread([_take(source, ticks, core, False) for source, ticks, core in strokes])
    cycles = []
    periods[clarities <= 1] = np.median(periods[clarities > 1])
    for (source, ticks, core), length in zip(strokes, periods, strict=True):
        for start in np.arange(core.start, max(core.stop - length, core.start) + 0.5, length / 2):
            cycles.append(_take(source, ticks, slice(round(start), min(round(start + length), len(ticks))), True))
    seen = np.array([take.ticks.present[take.core].max(axis=1).mean() for take in cycles])
    return _spread([take for take, share in zip(cycles, seen, strict=True) if share >= 0.75 * seen.max()])


def _take(source: int, ticks: Observations, core: slice, periodic: bool) -> Take:
    margin = CYCLE_MARGIN if periodic else STROKE_MARGIN
    start = max(core.start - margin, 0)
    return Take(source, ticks[start : core.stop + margin], slice(core.start - start, core.stop - start), periodic)


def _spread(takes: list[Take]) -> list[Take]:
    return [takes[index] for index in thinned(len(takes), MOST_TAKES)]
