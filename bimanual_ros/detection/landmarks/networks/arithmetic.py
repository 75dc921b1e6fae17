"""Whether 8-bit or float arithmetic is faster on this processor. 8 bits win where it has dot-product instructions."""

import hashlib
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import ai_edge_litert

from bimanual_ros.detection.landmarks.networks.files import cache_folder

ROUNDS = 8  # each arithmetic's quickest run counts, since other programs can only slow one down
PROCESSORS = Path("/proc/cpuinfo")
_TELLING = re.compile(r"^(?:model name|flags|Features|CPU implementer|CPU part)\s*:.*", re.MULTILINE)


def faster_arithmetic(trial: Callable[[str], Callable[[], object]], names: Sequence[str]) -> str:
    """`trial` sets up a run in the named one. The answer is kept, so that a near tie does not vary the tracks."""
    with suppress(OSError, RuntimeError, ValueError):
        if (name := _answer_file().read_text()) in names:
            return name
    name = _quickest({name: trial(name) for name in names})
    with suppress(OSError, RuntimeError):  # a robot's user may have a read-only home, or none
        _answer_file().parent.mkdir(parents=True, exist_ok=True)
        _answer_file().write_text(name)
    return name


def _answer_file() -> Path:
    """A home folder or a container's image may move to another processor."""
    traits = sorted(set(_TELLING.findall(PROCESSORS.read_text()))) if PROCESSORS.exists() else []
    machine = hashlib.sha256(repr((traits, ai_edge_litert.__version__)).encode()).hexdigest()[:16]
    return cache_folder() / f"arithmetic-{machine}"


def _quickest(runs: Mapping[str, Callable[[], object]]) -> str:
    times = []
    for name, run in [*runs.items()] * ROUNDS:
        started = time.thread_time()
        run()
        times.append((time.thread_time() - started, name))
    return min(times)[1]
