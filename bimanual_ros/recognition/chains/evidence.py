"""From a path through a chain to the evidence for each of its parts.

The weights come from a logistic regression through the network, on the development sets of docs/measurements.md; the
bases were then set on the yardstick. The prior of a taught gesture is in them, so that a belief is a probability.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bimanual_ros.features.observations import HEADING, Layout
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.motion import Comparison
from bimanual_ros.recognition.parts import against_near_miss, part_messages
from bimanual_ros.records.segments import PARTS


class Scale(NamedTuple):
    fit: float  # evidence for a fit of 1
    base: float


# For one hand and for two. A pose has no motion to go by, so it must fit more closely.
MOVING = Scale(9.3, -2.7), Scale(10.0, -1.5)
HELD = Scale(20.0, -12.2), Scale(32.6, -20.0)
# Weights by aspect have an entry for each of motion.ASPECTS.
AGREEMENT = np.array([2.1, 1.7, 0.0, 0.0])
MISMATCH = np.array([0.0, 1.1, 0.0, 2.2])
USUAL_LENGTH = 8  # states
LENGTH_COST = 0.9  # for the log of the states over that: the more there are, the more a path can pick and choose
POOR_FIT, POOR_FIT_COST = 0.3, 20.0  # where a part fits worse than that, motion soon stops making up for it
DETOUR_COST = 10.0  # for each unit of fit that the path lost on its way
CYCLE_COST = 0.9  # one cycle of a movement that repeats proves less than a whole gesture
CARRYING_ON_COST = 2.8  # for hands that go straight on to something else, as in talking or signing
CONTACT_ALLOWANCE = 2.5  # for hands that are together throughout, since those are read less well
STILLNESS = np.array([0.0, 0.0, 0.0, 2.0])  # by aspect: fingers that should have moved
DETAIL_COSTS = np.array([[1.35, 0.0, 0.7, 0.0], [1.5, 5.0, 0.0, 0.8]])  # by DETAILS, for a movement and for a pose
LEADING = 0.5  # the share by which the hand that moves more counts more, and the supporting one less
LEAD_SHARPNESS = 8.0  # for the difference of the hands' speeds over their sum
PAIR_SHARE = 0.5  # of a hand's

# Against a near miss: the gesture's hand shapes, withdrawn, held, backwards or moved another way.
MOTION_BASE = 6.2
MOTION_AGREEMENT = np.array([0.9, 0.0, 0.0, 0.0])
MOTION_MISMATCH = np.array([0.0, 5.2, 2.5, 0.0])
MOTION_STILLNESS = np.array([0.8, 0.0, 1.6, 0.0])
MOTION_DETAILS = np.array([0.0, 0.0, 0.0, 1.2])  # a near miss keeps the very same contact, and another person does not
TRANSIT_COST = 4.0  # for hands that are on their way to or from rest
DAWDLING_COST = 5.0  # for the squared log of the path's duration over the example's, where it is longer
HURRYING_COST = 2.2  # the same, where it is shorter
FADING_COST = 4.5  # for each unit by which the end fits worse than the begin: the gesture was broken off
STIRRING_COST, STILLEST = 30.0, 0.25  # a pose must be still instead: for each unit of heading, from so much
COUNTER_SHARPNESS = 4.0  # for each unit of evidence by which a gesture leads a movement that was filed to be ignored


@dataclass(frozen=True)
class Measures:
    """What some paths show. Each array has a row a path."""

    chains: Array
    fits: Array  # states x channels; 0 in the padding
    motion: Comparison
    details: Array  # their deviations
    ticks: Array  # that it took
    detours: Array  # the fit that it lost by hurrying, and by ticks between its states that fitted poorly
    carried_on: Array


@dataclass(frozen=True)
class Evidence:
    parts: Array  # channels x PARTS: log ratios
    shares: Array  # the same; they add up to 1
    motion: float
    fitting: float  # what the network makes of the parts

    @property
    def total(self) -> float:
        return float(against_near_miss(self.fitting, self.motion))

    def against(self, counter: "Evidence") -> "Evidence":
        """A counter-example is one more near miss. The nearer of the two wins."""
        lead = float(self.parts.sum() - counter.parts.sum())
        return replace(self, motion=min(self.motion, COUNTER_SHARPNESS * lead))


class Weigher:
    """Holds what does not depend on the path: a row a chain, padded to the longest."""

    def __init__(self, chains: Chains, layout: Layout) -> None:
        self._chains, count, moving = chains, chains.lengths, ~chains.held
        self.hands = hands = chains.chain_means(chains.states.weights[:, layout.heading_groups].T).T > 0
        paired = hands.all(axis=1)
        channels = np.column_stack([hands, PAIR_SHARE * paired])
        self._channels = channels / (channels.sum(axis=1, keepdims=True) + 1e-9)
        in_part = chains.states.parts[chains.padded, None] == np.arange(len(PARTS))
        self._in_part = (in_part * chains.unpadded[..., None]).astype(np.float32)
        self._part_shares = self._in_part.sum(axis=1) / count[:, None]
        self._shares = self._channels[..., None] * self._part_shares[:, None]
        scales, self._bases = np.array([*MOVING, *HELD])[2 * chains.held + paired].T
        speeds = layout.magnitudes(chains.states.means, HEADING) * chains.states.weights[:, layout.heading_groups]
        left, right = chains.chain_means(speeds.T)
        lead = LEADING * paired * moving * np.tanh(LEAD_SHARPNESS * (left - right) / (left + right + 0.05))
        self._scales = (scales[:, None] * (1 + np.outer(lead, (1, -1, 0))))[..., None]
        self._detail_costs = DETAIL_COSTS[chains.held.astype(int)]
        self._bases += moving * (
            CONTACT_ALLOWANCE * paired * chains.chain_means(chains.states.together(layout).astype(float))
            - LENGTH_COST * np.log(count / USUAL_LENGTH)
            - CYCLE_COST * (chains.cycles > 0)
        )
        place, third = np.arange(count.max()), np.maximum(count // 3, 1)[:, None]
        self._fading = ((place < third) * 1.0 - (place >= count[:, None] - third)) / third

    def weigh(self, measures: Measures) -> list[Evidence]:
        own, motion, longest = measures.chains, measures.motion, measures.fits.shape[1]
        moving, count = ~self._chains.held[own], self._chains.lengths[own]
        in_part, shares, channels = self._in_part[own, :longest], self._shares[own], self._channels[own, :, None]
        fits = measures.fits.transpose(0, 2, 1) @ in_part / count[:, None, None]
        courses = (motion.agreement @ AGREEMENT - motion.mismatch @ MISMATCH).transpose(0, 2, 1) @ in_part
        shortfalls = np.maximum(POOR_FIT * self._part_shares[own] - fits.sum(axis=1), 0)
        parts = fits * self._scales[own] + courses * moving[:, None, None]
        parts -= POOR_FIT_COST * channels * shortfalls[:, None]
        costs = CARRYING_ON_COST * measures.carried_on + DETOUR_COST * measures.detours + motion.stillness @ STILLNESS
        common = self._bases[own] - moving * costs - (measures.details * self._detail_costs[own]).sum(axis=1)
        # A hand that should keep out has no part of its own, so its intrusion counts against all the others.
        common += (parts * (channels == 0)).sum(axis=(1, 2))
        parts = parts * (shares > 0) + common[:, None, None] * shares
        moved = np.where(moving, self._motion_evidence(measures), STIRRING_COST * (STILLEST - motion.speed / count))
        fitting = part_messages(parts, shares).sum(axis=(1, 2))
        return [Evidence(*each) for each in zip(parts, shares, moved.tolist(), fitting.tolist(), strict=True)]

    def _motion_evidence(self, measures: Measures) -> Array:
        own, motion, fits = measures.chains, measures.motion, measures.fits.sum(axis=2)
        pace = np.log(measures.ticks / self._chains.ticks[own])
        costs = (
            (motion.mismatch @ MOTION_MISMATCH - motion.agreement @ MOTION_AGREEMENT).sum(axis=(1, 2))
            + motion.stillness @ MOTION_STILLNESS
            + TRANSIT_COST * motion.transit
            + np.where(pace > 0, DAWDLING_COST, HURRYING_COST) * pace**2
            + FADING_COST * np.maximum((fits * self._fading[own, : fits.shape[1]]).sum(axis=1), 0)
        )
        return MOTION_BASE + measures.details @ MOTION_DETAILS - costs
