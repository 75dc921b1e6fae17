"""A scorer that waits for a movement's end, then has one of the thesis's methods weigh the whole of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

import numpy as np

from bimanual_ros.features.observations import Observations
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.hypotheses import NO_EVIDENCE, NO_HYPOTHESES, Hypotheses
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.recognition.thesis.pauses import PauseCutter
from bimanual_ros.recognition.thesis.prefilter import Prefilter

QUICKEST = 2.0  # times as quick as its quickest example; a shorter movement is rather a piece of something
BREVITY_COST = 2.0  # of fit, for each further factor of e
MOST_EVIDENCE = 9.0  # of the best gesture; fusion's links cannot tell apart gestures far beyond it


class Matcher(Protocol):
    def fits(self, movement: Movement, gestures: Array) -> Array:
        """Channels x these gestures, in logs. A sum is a mean over the ticks and the hands that take part."""


class PauseCutScorer:
    due = -np.inf

    def __init__(self, matcher: Matcher, fitted: Mapping[str, Array]) -> None:
        self._matcher, self._cutter = matcher, PauseCutter()
        self._prefilter = Prefilter(fitted) if "starters" in fitted else None
        self._labelled = int(fitted["labelled"])  # the gestures beyond these are movements to ignore
        self._thresholds = fitted["thresholds"]  # Movement.roles x gestures
        self._shortest = fitted["shortest"]  # ticks, of each gesture's examples
        self._sharpness = fitted["sharpness"]  # evidence for each unit of fit

    def clear(self) -> None:
        self._cutter.clear()

    def step(self, rows: Array, seen: Observations, last: bool) -> Hypotheses:
        for earlier in range(len(rows) - 1):  # only the lead-in after a rest comes at once, and it ends no movement
            self._cutter.step(rows[earlier : earlier + 1], seen[earlier : earlier + 1], False)
        row, seen = rows[-1:], seen[-1:]
        if (movement := self._cutter.step(row, seen, last)) is None:
            return replace(NO_HYPOTHESES, part=self._cutter.part)
        evidence = self.evidence(movement)
        timing = (movement.end - movement.start, row["time"][0] - movement.end, 0)
        duration, ago, cycles = (np.full(evidence.shape[1], value, np.float32) for value in timing)
        return replace(NO_HYPOTHESES, evidence=evidence, duration=duration, ago=ago, cycles=cycles)

    def evidence(self, movement: Movement) -> Array:
        """Channels x gestures: log likelihood ratios against "none of these"."""
        thresholds = self._thresholds[movement.roles]
        gestures = self._prefilter.forwarded(movement) if self._prefilter else np.arange(len(thresholds))
        fits = self._matcher.fits(movement, gestures)
        too_short = BREVITY_COST * np.log(self._shortest[gestures] / QUICKEST / len(movement)).clip(0)
        totals = self._sharpness * (fits.sum(axis=0) - thresholds[gestures] - too_short)
        totals -= totals[gestures >= self._labelled].max(initial=0)
        totals = np.maximum(totals - max(totals.max() - MOST_EVIDENCE, 0), NO_EVIDENCE)
        # The channels keep their differences, bounded: else fusion would write one off as its link's noise.
        leanings = np.tanh(fits - fits.mean(axis=0))
        evidence = np.full((3, len(thresholds)), NO_EVIDENCE / 3, np.float32)
        evidence[:, gestures] = totals / 3 + leanings - leanings.mean(axis=0)
        return evidence[:, : self._labelled]
