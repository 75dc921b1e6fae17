"""OpenCV and SQLite take a file's name as UTF-8, and OpenCV crashes on one that is not."""

import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory


def scratch_folder(resources: ExitStack) -> Path:
    return Path(resources.enter_context(TemporaryDirectory(prefix="bimanual-")))


def plain_name(path: str | Path, resources: ExitStack, avoiding: str = "") -> str:
    """The file's own name, or that of a link to it which lasts as long as `resources`. The file need not exist."""
    path = Path(path).absolute()  # or FFmpeg takes the start of "12:30.mp4" for a protocol
    if str(path).encode(errors="replace") == os.fsencode(path) and set(avoiding).isdisjoint(str(path)):
        return str(path)
    link = scratch_folder(resources) / f"link{path.suffix if path.suffix.isascii() else ''}"
    link.symlink_to(path)
    return str(link)
