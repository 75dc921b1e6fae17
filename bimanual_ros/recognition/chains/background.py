"""What hands ordinarily do: samples of each feature group from real signing.

A state that fits a tick says little where both are commonplace, such as an open hand that keeps still. The samples come
from Intel's `asl_gestures` videos (intel-iot-devkit/sample-videos, CC BY 4.0), through `scripts/write_background.py`.
"""

from functools import cache
from pathlib import Path

import numpy as np

from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.features.observations import Layout, layout_for
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.chains.distances import Points

BACKGROUND_FILE = Path(__file__).with_name("background.npy")  # samples x the values of LANDMARKS' layout
# The power of a group's commonness that divides its density. For the other groups, it made no difference.
DISCOUNTS = {"pose": 0.28, "normal": 0.2, "heading": 0.38, "change": 0.44, "offset": 0.17}
BANDWIDTH = 0.5  # widths
RAREST, USUAL = 0.01, 0.08  # shares of the samples that lie near


class Background:
    def __init__(self, layout: Layout) -> None:
        """A group that landmarks lack has no samples, and so a flat background."""
        sampled, samples = layout_for(LANDMARKS), np.load(BACKGROUND_FILE).astype(np.float32)
        known = dict(zip(zip(sampled.groups, sampled.channels, strict=True), sampled.columns, strict=True))
        self._layout = layout
        self._groups = [
            number
            for number, group in enumerate(layout.groups)
            if group.name in DISCOUNTS and (group, layout.channels[number]) in known
        ]
        self._discounts = np.array([DISCOUNTS[layout.groups[number].name] for number in self._groups], np.float32)
        scaled = np.zeros((len(samples), len(layout.value_widths)), np.float32)
        for number in self._groups:
            scaled[:, layout.columns[number]] = samples[:, known[layout.groups[number], layout.channels[number]]]
        scaled /= layout.value_widths * BANDWIDTH
        self._samples = Points(scaled, [layout.columns[number] for number in self._groups])

    def discounts(self, values: Array) -> Array:
        """Instants x groups: what a group's log density loses for being common. `values` are in widths."""
        nearness = np.reciprocal(self._samples.spreads(values / BANDWIDTH))
        common = np.einsum("gis,gis->ig", nearness, nearness) / nearness.shape[2]
        discounts = np.zeros((len(values), len(self._layout.groups)), np.float32)
        discounts[:, self._groups] = self._discounts * np.log((common + RAREST) / USUAL)
        return discounts


background_for = cache(Background)
