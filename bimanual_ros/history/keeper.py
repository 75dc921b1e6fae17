"""Writes the history on a thread of its own, so that no disk can hold up or stop the stream."""

import logging
import queue
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from bimanual_ros.errors import InputError
from bimanual_ros.history.episodes import Episode, Episodes, entry_of
from bimanual_ros.history.store import History
from bimanual_ros.records.outcomes import Outcome
from bimanual_ros.records.segments import SegmentEvent
from bimanual_ros.records.tracks import HandTracks

log = logging.getLogger(__name__)
MOST_WAITING = 32  # episodes; about a minute of constant movement, for which a disk may stall
LAST_WORDS = 2.0  # s that the disk gets at the end; launch waits 5 s for a process


class Keeper:
    def __init__(self, history: History, size: int, model: Path, builtin: Sequence[str], replayed: bool) -> None:
        self.size = size
        self.trouble = ""  # why the last entry was not kept
        self._history, self._model, self._builtin, self._replayed = history, str(model), builtin, replayed
        self._episodes = Episodes()
        self._waiting: queue.SimpleQueue[Episode | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def add_tracks(self, tracks: HandTracks) -> None:
        self._episodes.tracks.append(tracks)

    def step(self, segment: SegmentEvent, outcome: Outcome) -> None:
        self._hand_over(self._episodes.step(segment, outcome))

    def flush(self) -> None:
        """No frames are coming, so no entry waits for them."""
        self._hand_over(self._episodes.finish())

    def close(self, patience: float = LAST_WORDS) -> None:
        self.flush()
        self._waiting.put(None)
        self._writer.join(patience)

    def _hand_over(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            if self._waiting.qsize() < MOST_WAITING:
                self._waiting.put(episode)
            else:
                self._note(f"{self._history.folder}: does not answer")

    def _write(self) -> None:
        while episode := self._waiting.get():
            try:
                if made := entry_of(episode, model=self._model, builtin=self._builtin, replayed=self._replayed):
                    self._history.add(*made, self.size)
                    self.trouble = ""
            except InputError as error:
                self._note(str(error))

    def _note(self, cause: str) -> None:
        if (trouble := f"the history is not being kept: {cause}") != self.trouble:
            log.warning(trouble)
        self.trouble = trouble
