"""The fusion stage: turns the segmenter's evidence into belief, and announces each gesture once."""

from collections.abc import Mapping

import numpy as np

from bimanual_ros.fusion.candidates import LONGER, WHOLE_OVER_PART, Candidates
from bimanual_ros.fusion.movements import Movements
from bimanual_ros.fusion.networks import likelihoods, loopy, normalised, remembered, tree
from bimanual_ros.fusion.repetitions import Ongoing
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.fusion.weighing import Weighed, weighed
from bimanual_ros.geometry import Array
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.outcomes import Belief, Gesture, Outcome, Rejection
from bimanual_ros.records.segments import SegmentEvent

LINK_NOISE = 1e-5  # the thesis's 0.2 would cap belief at 0.82 for a single gesture
ODDS = 2.0  # that a gesture needs against all else, at a strictness of 1
CLEAR_LEAD = 20.0  # odds that a periodic gesture needs against the other gestures
SETTLE = 0.09  # s without a better hypothesis, after which a gesture has ended
FALTERING = -2.0  # evidence below which only memory believes in a gesture, and that must not keep it going
AT_REST, REVIEW_GAP = 0.99, 0.3  # with less belief in "none", old evidence is dropped so often, in s, without news
NEGLIGIBLE = -8.0  # evidence that no strictness would accept, and that leaves a belief at rest
JOINING = 0.3  # s; a movement that starts this soon after joining a stream may have been under way


class Fusion:
    def __init__(self, settings: FusionSettings | None = None, prior: Mapping[str, float] | None = None) -> None:
        """`prior` weighs labels against "none of these"; a label that it lacks weighs 1, as "none" does."""
        self._settings = settings or FusionSettings()
        self._weights = prior or {}
        self._last: Moment | None = None
        self._view: View | None = None
        self._waker = 0  # the person who last made the wake gesture
        self._model_id = ""
        self._labels: tuple[str, ...] = ()
        self._movements = Movements(joined=-np.inf)
        self._announced: Ongoing | None = None
        self._joined = -np.inf  # s; a movement that starts before this may have begun unseen
        self._led_since = -np.inf
        self._period = np.inf  # s between the last two frames

    @property
    def settings(self) -> FusionSettings:
        return self._settings

    @settings.setter
    def settings(self, settings: FusionSettings) -> None:
        """They count from the next frame. A label that the running model lacks is refused, and nothing changes."""
        if self._labels:
            settings.check_labels(self._labels)
        if settings.wake_gesture != self._settings.wake_gesture:
            self._woken = -np.inf
        self._settings = settings
        self._needed = _belief_needed(settings, self._labels)
        self._leader: int | None = None  # it was chosen by the old strictness
        self._review_time = -np.inf

    def step(self, event: SegmentEvent) -> Outcome:
        moment = event.moment
        gesture = rejection = None
        if not moment.follows(self._last) or event.model_id != self._model_id:
            rejection = self._movements.interrupt(moment)
            self._restart(event)
        elif event.view.is_handed_over_from(self._view):
            rejection = self._movements.interrupt(moment)
            self._hand_over(event)
        elif self._last:
            usual, self._period = self._period, moment.time - self._last.time
            if self._announced and self._last.time < self._announced.until:
                self._announced.stalled = max(self._announced.stalled, self._period - usual)
        self._last, self._view = moment, event.view
        if event.labels:
            found = weighed(event) if len(event.left) else None
            if found or self._leader is not None or moment.time >= self._review_time:
                self._weigh(event, found)
            decided = self._decide(event)
            gesture = decided if isinstance(decided, Gesture) else None
            waiting = self._leader is not None or (event.part != "rest" and not len(event.left))
            ignored = self._movements.step(event, found, self._root, waiting)
            rejection = decided if isinstance(decided, Rejection) else rejection or ignored
        announced, (root, left, right, parts) = self._announced, self._vectors
        repetitions = announced.repetitions if announced and self._believed == announced.gesture else 0
        return Outcome(Belief(moment, event.labels, root, left, right, repetitions, parts), gesture, rejection)

    def _restart(self, event: SegmentEvent) -> None:
        moment, last = event.moment, self._last
        broken_off = last is not None and not last.last
        # After a gap this stage knows what it has announced. After its own start, a pause or a lesson, it does not.
        if last is None or last.last or event.model_id != self._model_id:
            self._cycles_are_news = False
        elif last.time > self._joined:  # a glimpse between two gaps changes nothing
            self._cycles_are_news = not (self._announced and last.time < self._announced.until)
        self._joined = moment.time + JOINING if moment.sequence else -np.inf
        self._period = np.inf
        self._movements = Movements(moment.time + JOINING if moment.sequence or broken_off else -np.inf)
        self._labels = labels = event.labels
        self._model_id = event.model_id
        self._prior = normalised(np.array([*(self._weights.get(label, 1.0) for label in labels), 1.0]))
        self._needed = _belief_needed(self._settings, labels)
        self._candidates = Candidates(len(labels))
        self._propagate(self._prior, event.moment.time)
        self._memory = self._prior
        self._leader = None
        self._announced = None
        self._earliest, self._spent = np.full((2, len(labels)), -np.inf)
        self._woken = -np.inf

    def _hand_over(self, event: SegmentEvent) -> None:
        """Someone else's movement begins here. Whoever is armed stays so."""
        woken = self._woken
        self._restart(event)
        self._woken, self._joined, self._movements = woken, -np.inf, Movements(joined=-np.inf)

    def _weigh(self, event: SegmentEvent, found: Weighed | None) -> None:
        now, candidates, announced = event.moment.time, self._candidates, self._announced
        candidates.expire(now, but=self._leader)
        if found:
            candidates.offer(event, found, self._earliest, self._spent)
        if self._review_time == np.inf and candidates.totals.max() < NEGLIGIBLE:
            return
        going_on = announced and announced.lasting and now < announced.until
        self._propagate(self._memory if going_on and self._settings.network == "memory" else self._prior, now)
        root = self._root
        best = int((root[:-1] - self._needed).argmax())
        # A movement that repeats will bring more evidence, so doubt about which one it is can wait.
        clear = not candidates.cycles[best] or root[best] > CLEAR_LEAD * (1 - root[best] - root[-1])
        if best != self._leader:
            self._led_since = now
        self._leader = best if clear and root[best] > self._needed[best] else None

    def _propagate(self, prior: Array, now: float) -> None:
        network = loopy if self._settings.network == "loopy" else tree
        marginals = network(prior, likelihoods(self._candidates.evidence), LINK_NOISE)
        self._root, self._believed = marginals.root, int(marginals.root.argmax())
        parts = (1 + np.tanh(self._candidates.parts.ravel().astype(np.float32) / 2)) / 2
        self._vectors = (*np.array([marginals.root, marginals.left, marginals.right], np.float32), parts)
        self._review_time = now + REVIEW_GAP if marginals.root[-1] < AT_REST else np.inf

    def _decide(self, event: SegmentEvent) -> Gesture | Rejection | None:
        if (leader := self._leader) is None:
            return None
        candidates, last, moment = self._candidates, self._announced, event.moment
        start, end = float(candidates.starts[leader]), float(candidates.ends[leader])
        cycles = float(candidates.cycles[leader])
        lasting = bool(cycles or candidates.held[leader])
        if last and last.gesture == leader and start < last.until:
            self._leader = None
            if candidates.totals[leader] > FALTERING:
                last.go_on(start, end, cycles)
                self._consume(last)
            return None
        # A pose fits better and better as the hands settle, so its time runs from when it first led.
        settled = cycles or moment.time - (self._led_since if lasting else end) >= SETTLE
        if not moment.last and (not settled or self._rival_is_alive(event, leader)):
            return None
        own_start = max(start, float(self._earliest[leader]))
        self._announced = Ongoing(leader, lasting, own_start, end)
        self._announced.go_on(start, end, cycles)
        self._consume(self._announced)
        if own_start < self._joined and not (lasting and self._cycles_are_news):
            return Rejection(moment, event.labels[leader], float(self._root[leader]), "start missed", start, end)
        return self._announce(event, leader, own_start, end)

    def _rival_is_alive(self, event: SegmentEvent, leader: int) -> bool:
        """Whether an unfinished hypothesis, of which this one may be the first part, is heading for more evidence."""
        if not len(event.unfinished):
            return event.part != "rest"
        start, end, total = (
            each[leader] for each in (self._candidates.starts, self._candidates.ends, self._candidates.totals)
        )
        covers = event.moment.time - event.unfinished_duration < (start + end) / 2
        longer = (event.unfinished_duration > LONGER * (end - start) * event.completion) & (event.cycles == 0)
        alive = (
            covers & (event.unfinished > np.where(longer, max(total - WHOLE_OVER_PART, 0), total)) & (event.held == 0)
        )
        alive[leader] = False
        return bool(alive.any())

    def _consume(self, announced: Ongoing) -> None:
        """What a gesture has explained is no evidence for another."""
        self._leader = None
        self._earliest[:] = announced.end
        self._earliest[announced.gesture] = -np.inf
        if not announced.lasting:  # or a path that lingers in this stroke would swallow the next gesture
            self._spent[announced.gesture] = (announced.start + announced.end) / 2
        if not self._candidates.cycles[announced.gesture]:
            self._candidates.drop(np.arange(len(self._earliest)) != announced.gesture)
        self._memory = remembered(self._root)
        self._movements.explain(announced.end)

    def _announce(self, event: SegmentEvent, gesture: int, start: float, end: float) -> Gesture | Rejection:
        moment, label, settings = event.moment, event.labels[gesture], self._settings
        confidence = float(self._root[gesture])
        armed = event.view.person == self._waker and start <= self._woken + settings.armed_time
        if label == settings.wake_gesture:
            self._woken, self._waker = moment.time, event.view.person
        elif settings.wake_gesture and not armed and label not in settings.always_armed:
            return Rejection(moment, label, confidence, "not armed", start, end)
        hands = self._movements.hands_between(start, end)
        return Gesture(moment, f"{moment.stream:x}-{moment.sequence}", label, confidence, start, end, hands)


def _belief_needed(settings: FusionSettings, labels: tuple[str, ...]) -> Array:
    """The textbook's loss matrix: announce when a false command is expected to cost less than a miss."""
    by_label = settings.strictness_by_label()
    odds = ODDS * np.array([by_label.get(label, settings.strictness) for label in labels])
    return odds / (1 + odds)
