"""How the numeric libraries should behave in our own programs, and what to say when one is missing."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bimanual_ros.errors import InputError

# On work this small, thread pools cost more CPU than they save. The libraries' own messages repeat ours.
_DEFAULTS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
}


def set_library_defaults() -> None:
    """Call this before NumPy or OpenCV loads. What the user has set stays."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


def silence_old_ffmpeg(opencv_version: str) -> None:
    """Humble's OpenCV does not know OPENCV_FFMPEG_LOGLEVEL, so there FFmpeg is told directly."""
    level = "OPENCV_FFMPEG_LOGLEVEL"
    if sys.platform == "linux" and opencv_version.startswith("4.5.") and os.environ.get(level) == _DEFAULTS[level]:
        for library in set(re.findall(rb"/.*/libavutil\S*$", Path("/proc/self/maps").read_bytes(), re.MULTILINE)):
            ctypes.CDLL(os.fsdecode(library)).av_log_set_callback(None)


@contextmanager
def needing_libraries() -> Iterator[None]:
    """A plain `colcon build` names the system's Python, which lacks the libraries that come only from pip."""
    try:
        yield
    except ImportError as error:
        library = (error.name or "").partition(".")[0]
        if library in ("", "bimanual_ros"):
            raise
        raise InputError(
            f"{sys.executable} cannot import {error.name}: run scripts/setup in the clone, and build with the "
            "Python that it makes (colcon build --cmake-args -DPython3_EXECUTABLE=...), as docs/robot.md shows"
        ) from None
