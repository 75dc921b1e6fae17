"""Make a chain from a take."""

import numpy as np

from bimanual_ros.features.observations import CHANGE, HEADING, PAIR, PLACE, Layout, Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.chains import Chain, States
from bimanual_ros.recognition.chains.takes import Take
from bimanual_ros.records.segments import PARTS

TICKS_A_STATE = 2
FEWEST_STATES, MOST_STATES = 4, 60
HOLD = 0.8  # a held hand gets this share of a moving one's states, since people hold for as long as they like
BRISK_HEADING, BRISK_CHANGE = 0.4, 0.5  # lengths of those groups at which a hand surely moves
POSE_TICKS = 6  # for which a pose must be held
POSE_PLACE = 0.3  # of the usual weight; people show a pose wherever suits them
SHORTEST_PART = 0.2  # of the states, for the begin and the end
BEGIN, OCCLUSION, MIDDLE, END = range(len(PARTS))


def chain_of(take: Take, layout: Layout) -> Chain:
    seen = take.ticks[take.core]
    if take.held:
        occupancy = np.ones((len(seen), POSE_TICKS))
        states = _states(seen, take.hands, occupancy, layout)
        states.weights[:, layout.find(PLACE)[0]] *= POSE_PLACE
        return Chain(states, POSE_TICKS, 0, held=True)
    progress = np.cumsum(_briskness(seen, take.hands, layout).clip(HOLD, 1))
    count = int(np.clip(round(progress[-1] / TICKS_A_STATE), FEWEST_STATES, MOST_STATES))
    edges = np.linspace(0, progress[-1], count + 1)
    overlap = np.minimum(progress[:, None], edges[1:]) - np.maximum(np.append(0, progress[:-1])[:, None], edges[:-1])
    return Chain(_states(seen, take.hands, overlap.clip(0), layout), len(seen), take.cycles, held=False)


def _states(seen: Observations, hands: Array, occupancy: Array, layout: Layout) -> States:
    """`occupancy` says how much each tick (a row) belongs to each state (a column)."""
    shares = (occupancy / occupancy.sum(axis=0)).T.astype(np.float32)
    weights, engaged = shares @ seen.weights, shares @ seen.engaged
    means = shares @ (seen.values * seen.weights[:, layout.group_of_value])
    return States(
        means / (weights[:, layout.group_of_value] + 1e-6),
        weights * np.append(hands, hands.all())[layout.channels],
        ~hands * (1 - engaged[:, :PAIR]),
        parts(engaged[:, PAIR] > 0.5),
    )


def parts(touching: Array) -> Array:
    """The part that each state belongs to, as in thesis 8.2.2.

    The begin lasts until the first contact, and the end from the last. Where that would leave either next to nothing,
    it is a third of the gesture. Between them lie occlusions, and middles in which the hands are apart.
    """

    def outer(flags: Array) -> int:
        before_contact = int(flags.argmax())
        return before_contact if before_contact >= SHORTEST_PART * len(flags) else round(len(flags) / 3)

    begin, end = outer(touching), outer(touching[::-1])
    named = np.where(touching, OCCLUSION, MIDDLE)
    named[:begin], named[len(named) - end :] = BEGIN, END
    return named


def _briskness(seen: Observations, hands: Array, layout: Layout) -> Array:
    """For each tick: 0 where the hands are held, 1 or more where one moves or changes its shape."""
    headings, changes = layout.magnitudes(seen.values, HEADING), layout.magnitudes(seen.values, CHANGE)
    return (np.maximum(headings / BRISK_HEADING, changes / BRISK_CHANGE) * hands * seen.present[:, :PAIR]).max(axis=1)
