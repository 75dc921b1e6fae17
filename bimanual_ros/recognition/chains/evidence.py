"""From a path through a chain to the evidence for each of its parts.

The weights come from a logistic regression through the network, on the development sets of docs/measurements.md; the
bases were then set on the yardstick. The prior of a taught gesture is in them, so that a belief is a probability.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bimanual_ros.features.observations import Layout
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chain
from bimanual_ros.recognition.chains.motion import Comparison
from bimanual_ros.recognition.parts import against_near_miss, part_messages
from bimanual_ros.records.segments import PARTS


class Scale(NamedTuple):
    fit: float  # evidence for a fit of 1
    base: float


# For one hand and for two. A pose has no motion to go by, so it must fit more closely.
MOVING = Scale(9.3, -2.9), Scale(10.0, -2.3)
HELD = Scale(20.0, -12.5), Scale(32.6, -18.8)
AGREEMENT = np.array([2.1, 1.7, 0.0, 0.0])  # this and the next are by aspect of motion
MISMATCH = np.array([0.0, 1.1, 0.0, 2.2])
USUAL_LENGTH = 8  # states
LENGTH_COST = 0.9  # for the log of the states over that: the more there are, the more a path can pick and choose
POOR_FIT, POOR_FIT_COST = 0.3, 20.0  # where a part fits worse than that, motion soon stops making up for it
DETOUR_COST = 10.0  # for each unit of fit that the path lost on its way
CYCLE_COST = 0.9  # one cycle of a movement that repeats proves less than a whole gesture
CARRYING_ON_COST = 2.8  # for hands that go straight on to something else, as in talking or signing
CONTACT_ALLOWANCE = 2.5  # for hands that are together throughout, since those are read less well
PAIR_SHARE = 0.5  # of a hand's

# Against a near miss: the gesture's hand shapes, withdrawn, held, backwards or moved another way.
MOTION_BASE = 5.6
MOTION_AGREEMENT = np.array([0.9, 0.0, 0.0, 0.0])
MOTION_MISMATCH = np.array([0.0, 5.2, 2.5, 0.0])
MOTION_STILLNESS = np.array([0.8, 0.0, 1.6, 0.0])
TRANSIT_COST = 4.0  # for hands that are on their way to or from rest
DAWDLING_COST = 5.0  # for the squared log of the path's duration over the example's, where it is longer
HURRYING_COST = 2.2  # the same, where it is shorter
FADING_COST = 4.5  # for each unit by which the end fits worse than the begin: the gesture was broken off
STIRRING_COST, STILLEST = 30.0, 0.25  # a pose must be still instead: for each unit of heading, from so much
COUNTER_SHARPNESS = 4.0  # for each unit of evidence by which a gesture leads a movement that was filed to be ignored


@dataclass(frozen=True)
class Measures:
    """What a path shows."""

    fits: Array  # states x channels
    motion: Comparison
    ticks: float  # that it took
    detours: float  # the fit that it lost by hurrying, and by ticks between its states that fitted poorly
    carried_on: float


@dataclass(frozen=True)
class Evidence:
    parts: Array  # channels x PARTS: log ratios
    shares: Array  # the same; they add up to 1
    motion: float

    @property
    def total(self) -> float:
        """What the network makes of it."""
        return float(against_near_miss(part_messages(self.parts, self.shares).sum(), np.array(self.motion)))

    def against(self, counter: "Evidence") -> "Evidence":
        """A counter-example is one more near miss. The nearer of the two wins."""
        lead = float(self.parts.sum() - counter.parts.sum())
        return replace(self, motion=min(self.motion, COUNTER_SHARPNESS * lead))


def weigh(measures: Measures, chain: Chain, layout: Layout) -> Evidence:
    hands = chain.hands(layout)
    channels = np.append(hands, PAIR_SHARE * hands.all())
    in_part = chain.states.parts[:, None] == np.arange(len(PARTS))
    shares = np.outer(channels / channels.sum(), in_part.mean(axis=0))

    count, motion = len(in_part), measures.motion
    scale = (HELD if chain.held else MOVING)[int(hands.all())]
    by_state, common = measures.fits * (scale.fit / count), scale.base
    moved = STIRRING_COST * (STILLEST - motion.speed)
    if not chain.held:
        by_state = by_state + motion.agreement @ AGREEMENT - motion.mismatch @ MISMATCH
        common -= LENGTH_COST * np.log(count / USUAL_LENGTH) + CARRYING_ON_COST * measures.carried_on
        common -= CYCLE_COST * bool(chain.cycles) + DETOUR_COST * measures.detours
        common += CONTACT_ALLOWANCE * hands.all() * chain.states.together(layout).mean()
        moved = _motion_evidence(measures, chain)
    parts = by_state.T @ in_part
    part_shares = shares.sum(axis=0)
    shortfalls = np.maximum(POOR_FIT * part_shares - measures.fits.sum(axis=1) @ in_part / count, 0)
    parts -= POOR_FIT_COST * np.outer(channels / channels.sum(), shortfalls)
    # A hand that should keep out has no part of its own, so its intrusion counts against all the others.
    common += parts[channels == 0].sum()
    return Evidence(parts * (shares > 0) + common * shares, shares, moved)


def _motion_evidence(measures: Measures, chain: Chain) -> float:
    motion, fits = measures.motion, measures.fits.sum(axis=1)
    pace, third = np.log(measures.ticks / chain.ticks), len(fits) // 3
    costs = (
        motion.mismatch.sum(axis=(0, 1)) @ MOTION_MISMATCH
        + motion.stillness @ MOTION_STILLNESS
        + TRANSIT_COST * motion.transit
        + (DAWDLING_COST if pace > 0 else HURRYING_COST) * pace**2
        + FADING_COST * max(fits[:third].mean() - fits[-third:].mean(), 0)
    )
    return float(MOTION_BASE + motion.agreement.sum(axis=(0, 1)) @ MOTION_AGREEMENT - costs)
