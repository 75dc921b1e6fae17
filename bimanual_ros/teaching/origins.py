"""Where an example came from, to tell which ones exist only in a model."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bimanual_ros.errors import naming
from bimanual_ros.recognition.examples import Example

_SAMPLE = 1 << 16  # bytes read from the middle of each file; a bag may hold gigabytes


@dataclass(frozen=True)
class Origin:
    path: str  # absolute
    fingerprint: str  # finds the clip again once it is moved or renamed

    @classmethod
    def of(cls, clip: Path) -> "Origin":
        digest = hashlib.sha256()
        with naming(clip):
            for path in filter(Path.is_file, sorted(clip.iterdir()) if clip.is_dir() else [clip]):
                with path.open("rb") as file:
                    size = path.stat().st_size
                    file.seek(max(size - _SAMPLE, 0) // 2)
                    digest.update(str(size).encode() + file.read(_SAMPLE))
        return cls(os.path.realpath(clip), digest.hexdigest()[:16])


@dataclass(frozen=True)
class ClipExample(Example):
    """An example that was tracked from a video, a bag or a photo."""

    origin: Origin


def found_nowhere_else(examples: Iterable[Example], clips: Mapping[tuple[str, str], Origin]) -> list[Example]:
    """The examples whose clip is neither where it was nor among `clips`, which are given by label and name."""
    fingerprints = {origin.fingerprint for origin in clips.values()}

    def has_a_clip(example: Example) -> bool:
        if isinstance(example, ClipExample):
            return example.origin.fingerprint in fingerprints or os.access(example.origin.path, os.R_OK)
        return (example.label, example.name) in clips

    return [example for example in examples if not has_a_clip(example)]
