"""A lesson's takes, kept in a file of their own until the model holds them."""

import glob
import hashlib
import os
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bimanual_ros.errors import InputError
from bimanual_ros.recognition.examples import Example
from bimanual_ros.teaching.model_file import examples_archive, load_examples
from bimanual_ros.teaching.safe_writing import real_path

# Folders to fall back on when the model's disk is full. The first one is held in memory.
SPARE_FOLDERS = (Path("/dev/shm"), Path(os.environ.get("TMPDIR") or "/tmp"))


def set_aside(model: Path, takes: Sequence[Example]) -> Path | None:
    """The file in which these takes of one label now wait. None if no folder has room."""
    content = examples_archive(takes)
    for folder in _folders(model):
        with suppress(OSError), tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
            (draft := Path(scratch) / "takes").touch(0o600)
            draft.write_bytes(content)
            return draft.replace(folder / f"{_stem(model, takes[0].label)}{secrets.token_hex(4)}.takes")
    return None


def waiting(model: Path, label: str) -> dict[Path, Sequence[Example]]:
    found: dict[Path, Sequence[Example]] = {}
    for folder in _folders(model):
        for path in folder.glob(f"{glob.escape(_stem(model, label))}*.takes"):
            with suppress(OSError, InputError):  # another try has just taught them, or a power cut emptied the file
                if path.lstat().st_uid == os.geteuid():  # anyone can put a file into the spare folders
                    found[path] = load_examples(path)
    return found


def _folders(model: Path) -> list[Path]:
    return list(dict.fromkeys([real_path(model).parent, *SPARE_FOLDERS]))


def _stem(model: Path, label: str) -> str:
    digest = hashlib.sha256(os.fsencode(real_path(model)) + b"\0" + label.encode())
    return f"{real_path(model).name}.{digest.hexdigest()[:8]}-"
