"""Fuse the segmenter's likelihoods into belief, and announce each gesture once."""

from dataclasses import dataclass

import numpy as np

from bimanual_ros.fusion.networks import Marginals, likelihoods, loopy, normalised, tree
from bimanual_ros.fusion.outcomes import Belief, Gesture, Outcome, Reason, Rejection
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.geometry import Array, Box
from bimanual_ros.segments.events import SegmentEvent

SETTLE = 0.15
REPEAT_GAP = 0.4


@dataclass(frozen=True)
class _Candidate:
    gesture: int
    odds: float
    confidence: float
    start: float
    end: float
    hands: Box


class Fusion:
    def __init__(self, settings: FusionSettings | None = None, prior: Array | None = None) -> None:
        self._settings = settings or FusionSettings()
        self._prior = prior
        self._key: tuple[int, str] | None = None

    def step(self, event: SegmentEvent) -> Outcome:
        moment, now = event.moment, event.moment.time
        count = len(event.labels)
        if self._key != (moment.stream, event.model_id):
            self._key = (moment.stream, event.model_id)
            rest = np.eye(count + 1)[-1]
            self._belief = Marginals(rest, rest, rest)
            self._candidate: _Candidate | None = None
            self._said: _Candidate | None = None
            self._since = now if moment.sequence else -1.0
            self._said_until, self._repetitions, self._armed_until, self._hands = -1.0, 0, -1.0, (0.0, 0.0, 0.0, 0.0)
        self._hands = event.hands or self._hands
        if len(event.left):
            prior = normalised(np.ones(count + 1)) if self._prior is None else self._prior
            evidence = np.stack([event.left, event.right, event.pair])
            network = loopy if self._settings.network == "loopy" else tree
            self._belief = network(prior, likelihoods(evidence), event.link_noise)
            best = int(self._belief.root[:-1].argmax())
            start, odds = now - float(event.duration[best]), float(evidence[:, best].sum())
            confidence = float(self._belief.root[best])
            strictness = self._settings.strictness_by_label().get(event.labels[best], self._settings.strictness)
            if confidence > strictness / (1 + strictness) and start > self._since + 0.1:
                if self._said and self._said.gesture == best and start < self._said_until + REPEAT_GAP:
                    self._repetitions += start > self._said.end
                    self._said_until = now
                elif (start + now) / 2 > self._said_until and (not self._candidate or odds > self._candidate.odds):
                    self._candidate = _Candidate(best, odds, confidence, start, now, self._hands)
        gesture = rejection = None
        found = self._candidate
        if found and (moment.last or (len(event.left) and now - found.end >= SETTLE)):
            alive = (event.unfinished > found.odds) & (now - event.unfinished_duration < (found.start + found.end) / 2)
            if moment.last or not np.delete(alive, found.gesture).any():
                label, settings = event.labels[found.gesture], self._settings
                self._candidate, self._said, self._said_until, self._repetitions = None, found, now, 1
                if label == settings.wake_gesture:
                    self._armed_until = now + settings.armed_time
                if settings.wake_gesture and found.start > self._armed_until and label not in settings.always_armed:
                    reason: Reason = "not armed"
                    rejection = Rejection(moment, label, found.confidence, reason, found.start, found.end)
                else:
                    event_id = f"{moment.stream:x}-{moment.sequence}"
                    gesture = Gesture(moment, event_id, label, found.confidence, found.start, found.end, found.hands)
        vectors = (each.astype(np.float32) for each in (self._belief.root, self._belief.left, self._belief.right))
        root, left, right = vectors
        return Outcome(Belief(moment, event.labels, root, left, right, self._repetitions), gesture, rejection)
