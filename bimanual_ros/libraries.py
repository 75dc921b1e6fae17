"""How the numeric libraries should behave in our own programs."""

import os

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
