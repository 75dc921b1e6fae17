"""Takes: the stretches of a gesture's examples that chains are made of. Each is a stroke, some cycles, or a pose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bimanual_ros.features.observations import HEADING, PAIR, TRAJECTORY, Layout, Observations, layout_for
from bimanual_ros.features.ticks import TICK, Motion
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.periods import period
from bimanual_ros.recognition.examples import Example, thinned
from bimanual_ros.recognition.strokes import longest_run, stroke, ticks_of

MOST_TAKES = 80  # of one gesture; more add time and little else
STROKE_MARGIN, CYCLE_MARGIN = 8, 1  # ticks around a take, in which another take's chain may look for it
SHORTEST_CYCLES = 12  # ticks; a take has several cycles that are quicker, since a glimpse proves little
# Hands that rub each other are read erratically, which hides much of their period.
RUBBING_GAIN, RUBBING_SHARE, LONGEST_CONTACT = 2.0, 0.25, 2.5  # times its clarity; of the time that they touch; s
TAKES_PART = 0.35  # of a take's time that a hand must be engaged
POSE_DRIFT, POSE_HEADING = 0.35, 0.3  # how far a held hand may stray, in widths, and how fast
SHORTEST_HOLD, TREMOR = 8, 0.1  # ticks; and s for which it may seem to stray
HOLD_SHARES = 0.75, 0.45  # of the stroke, for one hand and for two. Two take longer to find each other


@dataclass(frozen=True)
class Take:
    source: int  # takes of one example, or of its mirror image, share this
    ticks: Observations  # with the margins
    core: slice
    hands: Array  # whether the left and the right take part
    cycles: int = 0
    held: bool = False


def cut_takes(examples: Sequence[tuple[int, Example]]) -> list[Take]:
    """Of one gesture, from (source, example) pairs. Most of the examples decide its kind."""
    layout = layout_for(examples[0][1].packed.kind)
    strokes = []
    for source, example in examples:
        ticks, rows = ticks_with_motion(example)
        strokes.append((source, ticks, stroke(ticks, rows)))
    periods, clarities = np.array([period(ticks[core], layout) for _, ticks, core in strokes]).T
    clarities *= [RUBBING_GAIN if _rubs(ticks[core], layout) else 1 for _, ticks, core in strokes]
    if np.median(clarities) > 1:
        periods[clarities <= 1] = np.median(periods[clarities > 1])
        return _spread(_cycles(strokes, periods, layout))
    holds, lengths = zip(*(_hold(ticks, core, layout) for _, ticks, core in strokes), strict=True)
    if np.median(lengths) >= 1:
        poses = zip(strokes, holds, strict=True)
        return _spread([_take(source, ticks, hold, layout, held=True) for (source, ticks, _), hold in poses if hold])
    return _spread([_take(source, ticks, core, layout) for source, ticks, core in strokes])


def ticks_with_motion(example: Example) -> tuple[Observations, Array]:
    ticks, rows = ticks_of(example)
    return Motion(layout_for(example.packed.kind)).added(ticks), rows


def _rubs(stroke: Observations, layout: Layout) -> bool:
    """Whether hands that are read one by one stay on each other for longer than any single stroke takes."""
    together = stroke.engaged[:, PAIR].mean() > RUBBING_SHARE
    return layout.kind.has_key_points and together and len(stroke) * TICK > LONGEST_CONTACT


def _taking_part(ticks: Observations, core: slice, layout: Layout) -> Array:
    # A hand that is only guessed to be behind the other has nothing to show.
    engaged = ticks.engaged[:, :PAIR] * ticks.weights[:, layout.find(layout.kind.groups[0])[0]]
    busy = engaged[core].mean(axis=0)
    if busy.max() <= TAKES_PART:  # with no face to measure by, only the way there tells a held hand from a resting one
        busy = engaged[max(core.start - STROKE_MARGIN, 0) : core.stop + STROKE_MARGIN].mean(axis=0)
    in_view = ticks.present[core, :PAIR].any(axis=0)
    return in_view & (busy >= min(TAKES_PART, busy[in_view].max(initial=0) / 2))


def _cycles(strokes: Sequence[tuple[int, Observations, slice]], periods: Array, layout: Layout) -> list[Take]:
    """One starts every half cycle, so that the movement is known wherever in its cycle it is joined."""
    takes, count = [], math.ceil(SHORTEST_CYCLES / np.median(periods))
    for (source, ticks, core), cycle in zip(strokes, periods, strict=True):
        for start in np.arange(core.start, max(core.stop - count * cycle, core.start) + 0.5, cycle / 2):
            stop = min(round(start + count * cycle), len(ticks))
            takes.append(_take(source, ticks, slice(round(start), stop), layout, cycles=count))
    seen = np.array([take.ticks.present[take.core].max(axis=1).mean() for take in takes])
    return [take for take, share in zip(takes, seen, strict=True) if share >= 0.75 * seen.max()]


def _hold(ticks: Observations, core: slice, layout: Layout) -> tuple[slice | None, float]:
    """The stroke's longest stretch with the hands still, and its length: from 1 on, the gesture is that pose."""
    seen, hands = ticks[core], _taking_part(ticks, core, layout)
    columns = layout.find(layout.kind.groups[0], TRAJECTORY)[1]
    values = (seen.values / layout.value_widths)[:, columns].reshape(len(seen), PAIR, -1)
    drift = np.linalg.norm(values - np.median(values, axis=0), axis=2)
    speed = layout.magnitudes(seen.values, HEADING)
    steady = drift < max(POSE_DRIFT, layout.kind.groups[0].jitter)
    still = (steady & (speed < POSE_HEADING) & (seen.present[:, :PAIR] > 0))[:, hands].all(axis=1)
    if not still.any():
        return None, 0.0
    run = longest_run(still, TREMOR)
    needed = max(SHORTEST_HOLD, HOLD_SHARES[int(hands.all())] * len(seen))
    return slice(core.start + run.start, core.start + run.stop), (run.stop - run.start) / needed


def _take(source: int, ticks: Observations, core: slice, layout: Layout, cycles: int = 0, held: bool = False) -> Take:
    margin = CYCLE_MARGIN if cycles else STROKE_MARGIN
    start = max(core.start - margin, 0)
    own, hands = slice(core.start - start, core.stop - start), _taking_part(ticks, core, layout)
    return Take(source, ticks[start : core.stop + margin], own, hands, cycles, held)


def _spread(takes: list[Take]) -> list[Take]:
    return [takes[index] for index in thinned(len(takes), MOST_TAKES)]
