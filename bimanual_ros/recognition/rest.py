"""Notice that nothing is going on, without computing a feature: no hand is there, or none stirs."""

import math

import numpy as np

from bimanual_ros.geometry import centre
from bimanual_ros.records.tracks import HandTrack, HandTracks, Side

REST = 1.5  # s; longer than a hold within a gesture, and than a scorer waits for a movement's end
LEAD_IN = 0.5  # s before a hand stirs, from which it is followed, since a slow start is noticed late
MOVED = 0.25  # hand sizes
RESHAPED = 0.5  # of the width of the kind's first group


class RestWatch:
    def __init__(self) -> None:
        self._since = -math.inf
        self._anchors: dict[Side, HandTrack] = {}  # the hands as they were when one last stirred

    def stir(self, tracks: HandTracks) -> None:
        """Something is going on in this frame."""
        self._since, self._anchors = tracks.moment.time, {hand.side: hand for hand in tracks.hands}

    def is_at_rest(self, tracks: HandTracks) -> bool:
        reshaped = RESHAPED * tracks.view.hand_kind.groups[0].width
        for hand in tracks.hands:
            anchor = self._anchors.get(hand.side)
            if (
                anchor is None
                or math.dist(centre(hand.box), centre(anchor.box)) > MOVED * hand.size
                or np.dot(change := hand.shape - anchor.shape, change) > reshaped**2
            ):
                self.stir(tracks)
                break
        return tracks.moment.time - self._since > REST
