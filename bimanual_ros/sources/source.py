"""What cameras, videos, photos and bags have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

from bimanual_ros.errors import InputError
from bimanual_ros.records.frames import Frame


class Source(ABC):
    """Frames in capture order. Iterate once, inside `with`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.live = False
        self.frame_count: int | None = None  # a video's is its container's estimate
        self.frame_rate = 30.0  # Hz, nominal
        self.dropped = 0  # frames that were unusable, or that a slow reader missed
        self._resources = ExitStack()

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Recording(Source):
    """A source that ends, and marks its last frame."""

    @abstractmethod
    def _frames(self) -> Iterator[Frame]: ...

    def __iter__(self) -> Iterator[Frame]:
        frames = self._frames()
        held = next(frames, None)
        if held is None:
            raise InputError(f"{self.name}: holds no readable frame")
        for frame in frames:
            yield held
            held = frame
        yield Frame(replace(held.moment, last=True), held.image)
