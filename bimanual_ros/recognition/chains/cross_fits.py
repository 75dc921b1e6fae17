"""How well a gesture's takes predict one another. Both the fitting and the review start from this."""

from collections.abc import Collection, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from bimanual_ros.features.observations import Layout, layout_for
from bimanual_ros.recognition.chains.chains import Chains
from bimanual_ros.recognition.chains.estimation import chain_of
from bimanual_ros.recognition.chains.matching import best_fits
from bimanual_ros.recognition.chains.takes import Take, cut_takes
from bimanual_ros.recognition.lessons import Lessons


class CrossFits:
    def __init__(self, takes: Sequence[Take], layout: Layout) -> None:
        self.takes = takes
        self.chains = [chain_of(take, layout) for take in takes]
        self.fits = best_fits(Chains.of(self.chains), [take.ticks for take in takes], layout)  # takes x chains

    def typical(self, most: int, required: Collection[int] = ()) -> list[int]:
        """The takes whose chains together fit all takes best. Each adds more to that than any after it.

        Then, beyond `most`, come the best take of each `required` example that has none among them.
        """
        chosen: list[int] = []
        reached = np.full(len(self.takes), -1.0)
        usable = np.ones(len(self.takes), bool)
        if self.takes[0].cycles:  # a cycle that is unlike most others is on the way from or to rest
            likeness = np.percentile(self.fits, 75, axis=0)
            usable = likeness >= np.median(likeness)
        while len(chosen) < min(most, usable.sum()):
            gains = np.where(usable, np.maximum(self.fits, reached[:, None]).sum(axis=0), -np.inf)
            gains[chosen] = -np.inf
            chosen.append(int(gains.argmax()))
            reached = np.maximum(reached, self.fits[:, chosen[-1]])
        sources = np.array([take.source for take in self.takes])
        for source in sorted(set(required).intersection(sources.tolist()).difference(sources[chosen].tolist())):
            own = np.flatnonzero(sources == source)
            chosen.append(int(own[self.fits[np.ix_(own, own)].sum(axis=0).argmax()]))
        return chosen

    def held_out(self) -> dict[int, float]:
        """For each example, how well the other examples' chains fit it."""
        sources = np.array([take.source for take in self.takes])
        others = np.where(sources[:, None] != sources, self.fits, -np.inf).max(axis=1)
        return {int(each): float(np.median(others[sources == each])) for each in set(sources) if np.ptp(sources)}


_CROSS_FITS: WeakKeyDictionary[Lessons, list[CrossFits]] = WeakKeyDictionary()


def cross_fits(lessons: Lessons) -> list[CrossFits]:
    """One a gesture. They are made once, since they take most of the time that teaching does."""
    if lessons not in _CROSS_FITS:
        layout = layout_for(lessons.kind)
        _CROSS_FITS[lessons] = [CrossFits(cut_takes(examples), layout) for examples in lessons.gestures]
    return _CROSS_FITS[lessons]
