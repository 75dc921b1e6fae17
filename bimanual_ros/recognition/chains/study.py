"""How well a gesture's takes predict one another. Both the fitting and the review start from this."""

from collections.abc import Sequence

from bimanual_ros.features.observations import Layout
from bimanual_ros.recognition.chains.estimation import best_fits, chain_of
from bimanual_ros.recognition.chains.takes import Take
from bimanual_ros.recognition.chains.thresholds import expected_fit


class Study:
    def __init__(self, takes: Sequence[Take], layout: Layout) -> None:
        self.takes = takes
        self.chains = [chain_of(take, layout) for take in takes]
        self.fits = best_fits(self.chains, [take.ticks for take in takes], layout)  # takes x chains
        self.expected = expected_fit(self.fits, takes)
