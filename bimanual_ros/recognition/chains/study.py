"""How well a gesture's takes predict one another. Both the fitting and the review start from this."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from bimanual_ros.features.observations import Layout, layout_for
from bimanual_ros.recognition.chains.estimation import best_fits, chain_of
from bimanual_ros.recognition.chains.takes import Take, cut_takes
from bimanual_ros.recognition.chains.thresholds import expected_fit
from bimanual_ros.recognition.lessons import Lessons


class Study:
    def __init__(self, takes: Sequence[Take], layout: Layout) -> None:
        self.takes = takes
        self.chains = [chain_of(take, layout) for take in takes]
        self.fits = best_fits(self.chains, [take.ticks for take in takes], layout)  # takes x chains
        self.expected = expected_fit(self.fits, takes)


_STUDIES: WeakKeyDictionary[Lessons, list[Study]] = WeakKeyDictionary()


def studies_of(lessons: Lessons) -> list[Study]:
    """One a gesture. They are made once, since they take most of the time that teaching does."""
    if lessons not in _STUDIES:
        _STUDIES[lessons] = [Study(cut_takes(examples), layout_for(lessons.kind)) for examples in lessons.gestures]
    return _STUDIES[lessons]
