"""A bag's depth topic, read alongside its images."""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection
from rosbags.serde import SerdeError

from bimanual_ros.errors import InputError
from bimanual_ros.records.frames import Frame
from bimanual_ros.sources.bag import IMAGE_TYPES, Bag
from bimanual_ros.sources.clock import SECOND
from bimanual_ros.sources.depth import DepthBuffer

READ_AHEAD = SECOND // 4  # ns; aligning takes a driver a while, so depth is recorded later than its image

log = logging.getLogger(__name__)


class BagDepth:
    """It opens the bag again, since one reader cannot be in two places. Nothing that it meets stops the images."""

    def __init__(self, name: str, files: Sequence[Path], topic: str) -> None:
        self._name, self._files, self._buffer = name, files, DepthBuffer(topic)
        self._next: tuple[Any, int] | None = None

    def start(self, deserialize: Callable[[Connection, bytes], Any]) -> Callable[[], None]:
        """Returns a function that closes the bag."""
        self._messages = messages = self._read(deserialize)
        self._next = next(messages, None)
        return messages.close

    def attach(self, frame: Frame, recorded: int) -> Frame:
        while self._next and self._next[1] <= recorded + READ_AHEAD:
            self._buffer.add(*self._next)
            self._next = next(self._messages, None)
        return self._buffer.attach(frame)

    def _read(self, deserialize: Callable[[Connection, bytes], Any]) -> Generator[tuple[Any, int], None, None]:
        try:
            with closing(Bag(self._name, self._files, self._buffer.topic)) as bag:
                for connection, recorded, data in bag.messages(bag.topic):
                    if connection.msgtype not in IMAGE_TYPES:
                        raise InputError(f"{self._name}: {bag.topic} is {connection.msgtype}, not a depth image")
                    with suppress(SerdeError):
                        yield deserialize(connection, data), recorded
        except InputError as error:
            self._buffer.silence = "the bag has no readable image on it"
            log.warning("going on without depth: %s", error)
