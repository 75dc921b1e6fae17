"""Signs of which hand is which after an occlusion, beyond the thesis's rules.

Each is positive if `first` and `second` are the occlusion's hands in that order, and changes its sign when they
change places. Their weights are fitted, in `scenes.train_occlusion_models`.
"""

import math

import numpy as np

from bimanual_ros.records.detections import HandDetection
from bimanual_ros.tracking.blob_occlusion.occlusion import Occlusion
from bimanual_ros.tracking.rectangle import offset
from bimanual_ros.tracking.silhouettes import area, centre_of_gravity, unlikeness, variance_along

SURE_CONTINUITY = 4.0  # log odds at which that cue levels off
CLEAR_ORDER = 0.1  # hand sizes²: gap before times gap after, from which their order is clear
LANE_SPREAD = 0.12  # hand sizes by which the gap across the line of approach changes, if the paths are straight
WIDEST_GAP = 0.6  # hand sizes at which that cue levels off
STAYING_SPREAD = 0.2  # hand sizes by which even a still hand shifts
SAME_SHAPE, SIMILAR_SHAPE = 0.2, 0.35  # of unlikeness; beyond them the hands have changed shape, which says nothing
SHAPE_NOISE = 0.01


def shape_cues(occlusion: Occlusion, first: HandDetection, second: HandDetection) -> dict[str, float]:
    was_first, was_second = occlusion.before
    straight = (unlikeness(was_first, first) + unlikeness(was_second, second)) / 2
    crossed = (unlikeness(was_first, second) + unlikeness(was_second, first)) / 2
    finer = math.log((crossed + SHAPE_NOISE) / (straight + SHAPE_NOISE))
    return {
        "similar shapes": max(1 - straight / SIMILAR_SHAPE, 0) - max(1 - crossed / SIMILAR_SHAPE, 0),
        "same shapes": finer if min(straight, crossed) < SAME_SHAPE else 0.0,
    }


def motion_cues(occlusion: Occlusion, first: HandDetection, second: HandDetection) -> dict[str, float]:
    size = occlusion.size
    # Gaps as complex numbers, turned so that the real axis is the line along which the hands approached.
    turn = np.exp(-1j * occlusion.approach_direction) / size
    before, after = (
        turn * complex(*(centre_of_gravity(other) - centre_of_gravity(one)))
        for one, other in (occlusion.before, (first, second))
    )
    went_back = math.tanh(before.real * after.real / CLEAR_ORDER)
    # To pass, hands must overlap fully, unless that fell between two frames. Shapes may have changed meanwhile.
    missed = occlusion.approach_speed * occlusion.longest_step / 2
    bare = min(_bare_share(occlusion, *pair) for pair in (occlusion.before, (first, second)))
    closest = sum(_closest_gap(occlusion, *pair) for pair in (occlusion.before, (first, second))) / 2
    time_to_pass = (abs(before) + abs(after)) / max(occlusion.approach_speed, 1e-3)
    lingering = math.log(max(occlusion.duration / max(time_to_pass, 1e-3), 1))
    gaps = zip(occlusion.gaps, np.divide(offset(first.box, second.box), size), strict=True)
    continuity = sum(gap.log_likelihood(out) - gap.log_likelihood(-out) for gap, out in gaps)
    return {
        "smooth gap": math.tanh(continuity / SURE_CONTINUITY),
        "slow hand stayed": math.tanh(_staying(occlusion, first, second) - _staying(occlusion, second, first)),
        "kept their lanes": _alike(before.imag, after.imag) - _alike(before.imag, -after.imag),
        "same direction apart": math.cos(np.angle(before) - np.angle(after)),
        "went back": went_back,
        "went back without a full overlap": went_back * min(max(bare - missed, 0), 1),
        "went back without meeting": went_back * min(max(closest - missed, 0), WIDEST_GAP),
        "went back after lingering": went_back * min(lingering, 1),
    }


def _alike(one: float, other: float) -> float:
    return math.exp(-(((one - other) / LANE_SPREAD) ** 2) / 2)


def _bare_share(occlusion: Occlusion, one: HandDetection, other: HandDetection) -> float:
    """The share of the smaller hand that the larger did not cover even when the blob was smallest."""
    smaller, larger = sorted((area(one), area(other)))
    return (occlusion.least_area - larger) / max(smaller, 1)


def _closest_gap(occlusion: Occlusion, *hands: HandDetection) -> float:
    """In hand sizes. Two like shapes a gap apart have their own variance plus a quarter of its square."""
    own = sum(variance_along(hand, occlusion.approach_direction) for hand in hands) / 2
    return 2 * math.sqrt(max(occlusion.least_variance - own, 0)) / occlusion.size


def _staying(occlusion: Occlusion, *hands: HandDetection) -> float:
    """Log likelihood of the hands' displacements, given that a fast hand may be anywhere by now."""
    total = 0.0
    for start, velocity, hand in zip(occlusion.starts, occlusion.entry_velocities, hands, strict=True):
        spread = STAYING_SPREAD * occlusion.size + math.hypot(*velocity) * occlusion.duration / 2
        total -= math.log1p((math.hypot(*offset(start.box, hand.box)) / spread) ** 2 / 2)
    return total
