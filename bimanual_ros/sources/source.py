"""What cameras, videos, photos and bags have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Generic, TypeVar

from typing_extensions import Self

from bimanual_ros.errors import InputError
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Frame
from bimanual_ros.records.tracks import HandTracks

NOMINAL_RATE = 30.0  # Hz, of a source that states none

Item = TypeVar("Item", Frame, HandTracks)


class Source(ABC, Generic[Item]):
    """Frames, or their recorded tracks, in capture order. Iterate once, inside `with`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.live = False
        self.frame_count: int | None = None  # a video's is its container's estimate
        self.frame_rate = NOMINAL_RATE
        self.dropped = 0  # frames that were unusable, or that a slow reader missed
        self.recorded_view: View | None = None  # of the first frame, if the source gives tracks and no images
        self._resources = ExitStack()

    @abstractmethod
    def __iter__(self) -> Iterator[Item]: ...

    def check_detector(self, wanted: object) -> None:
        """Recorded tracks cannot be detected again. None takes those of any detector."""
        if (view := self.recorded_view) and wanted not in (None, view.detector):
            raise InputError(f"{self.name}: holds tracks from the {view.detector} detector, not from {wanted}")

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Recording(Source[Item]):
    """A source that ends, and marks its last frame."""

    @abstractmethod
    def _frames(self) -> Iterator[Item]: ...

    def __iter__(self) -> Iterator[Item]:
        frames = self._frames()
        held = next(frames, None)
        if held is None:
            raise InputError(f"{self.name}: holds no readable frame")
        for frame in frames:
            yield held
            held = frame
        yield replace(held, moment=replace(held.moment, last=True))
