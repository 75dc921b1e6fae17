"""The one way in which a model's file changes: locked, atomically, and keeping its mode, owner and last version."""

import fcntl
import logging
import os
import shutil
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bimanual_ros.errors import InputError, naming

log = logging.getLogger(__name__)
_ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_held: set[tuple[int, Path]] = set()  # thread and folder


@contextmanager
def locked(path: Path | str) -> Iterator[None]:
    """Hold this from reading a model until it is saved. A thread may take it again.

    The lock is on the folder, since saving replaces the file and a first model has none. It ends with its process.
    """
    folder = real_path(path).parent
    if (holder := (threading.get_ident(), folder)) in _held:
        yield
        return
    with ExitStack() as release:
        with naming(path):
            release.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if os.isatty(2):
                    log.warning("%s: waiting for another change in its folder", path)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        _held.add(holder)
        release.callback(_held.remove, holder)
        yield


def real_path(path: Path | str) -> Path:
    """A link keeps pointing at the model. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def previous_version(path: Path | str) -> Path:
    target = real_path(path)
    return target.with_name(f"{target.name}.previous")


def check_writable(path: Path | str) -> None:
    """Fail before the long work, not after it."""
    target = real_path(path)
    with locked(path), naming(path), _draft(target, b"", like=target):
        pass


def write(path: Path | str, content: bytes) -> None:
    target, previous = real_path(path), previous_version(path)
    with locked(path), naming(path), _draft(target, content, like=target) as draft:
        if target.exists():
            if (old := target.read_bytes()) == content:
                return  # the previous version is worth more than a copy of this one
            with _draft(previous, old, like=target) as copy:
                copy.replace(previous)
        draft.replace(target)
        _sync_folder(target.parent)


def remove(path: Path | str) -> None:
    with locked(path):
        check_writable(path)
        with naming(path):
            real_path(path).replace(previous_version(path))


def restore(path: Path | str) -> None:
    """The file and its previous version change places, so restoring again undoes it."""
    target, previous = real_path(path), previous_version(path)
    with locked(path):
        with naming(path):
            if not previous.is_file():
                raise InputError("has no previous version")
            if not target.exists():
                previous.replace(target)
                return
            content = previous.read_bytes()
        write(path, content)


@contextmanager
def _draft(target: Path, content: bytes, *, like: Path) -> Iterator[Path]:
    """A finished file beside `target`. Its name is fixed, so what a killed writer left is cleared by the next."""
    draft = target.with_name(f".{target.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            if like.exists():
                _inherit(draft, like)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _inherit(draft: Path, original: Path) -> None:
    old, new = original.stat(), draft.stat()
    if not stat.S_ISREG(old.st_mode):
        raise InputError("is not a regular file")
    if not (old.st_mode & _ANY_WRITE_BIT and os.access(original, os.W_OK, effective_ids=True)):  # root may write any
        raise InputError("is read-only")
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            raise InputError("belongs to another user or group, and saving would take it from them") from None
    shutil.copystat(original, draft)  # with the access control list


def _sync_folder(folder: Path) -> None:
    """A robot is often switched off at the battery, and a rename lasts only once its folder is on the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
