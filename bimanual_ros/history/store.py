"""The history on disk: a folder that only its user can enter, with a file an entry."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from bimanual_ros.errors import InputError, naming
from bimanual_ros.features.kinds import read_kind
from bimanual_ros.features.packed import PackedTracks, upgraded
from bimanual_ros.geometry import Array
from bimanual_ros.graph_settings import absolute_namespace
from bimanual_ros.history.entries import Entry, Weights
from bimanual_ros.teaching.model_file import DAMAGE
from bimanual_ros.teaching.safe_writing import locked

FOLDER = "history.d"  # no namespace has a dot, so none can be named so
LAST = "last"
_CLEARED = "cleared"  # an empty file keeps the last id, so that no id ever means two movements
_FILE_NAME = re.compile(rf"([0-9]{{1,18}})\.((?:replayed-)?(?:event|rejection)|{_CLEARED})")
_HEADER, _TRACKS = "entry.json", "tracks.npy"
_LISTED_RUNS = 8  # of ids, in one line


class History:
    def __init__(self, graph_folder: Path) -> None:
        self.folder = graph_folder / FOLDER

    def add(self, entry: Entry, rows: Array, most: int) -> Entry:
        """Gives the entry its id. Events and rejections, live and replayed, each push out only their own kind."""
        with naming(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            if self.folder.stat().st_mode & 0o077:
                self.folder.chmod(self.folder.stat().st_mode & 0o700)
        with locked(draft := self.folder / "draft"):  # a replay may run beside the live graph
            files = self._files()
            entry = replace(entry, id=max(files, default=0) + 1)
            with naming(self.folder):
                draft.unlink(missing_ok=True)
                try:
                    with open_privately(draft) as file:
                        file.write(_archive(entry, rows))
                    draft.replace(self.folder / f"{entry.id}.{entry.shelf}")
                finally:
                    draft.unlink(missing_ok=True)
            own = [name for name in files.values() if name.partition(".")[2] == entry.shelf]
            for name in own[: max(len(own) + 1 - most, 0)]:
                with suppress(OSError):
                    (self.folder / name).unlink()
        return entry

    def entries(self) -> tuple[list[Entry], list[InputError]]:
        """The oldest first; and what is wrong with each file that cannot be read."""
        entries, faults = [], []
        for name in self._entry_files().values():
            try:
                entries.append(_entry(self.folder / name))
            except InputError as fault:
                if os.path.lexists(self.folder / name):  # else a newer one has just pushed it out
                    faults.append(fault)
        return entries, faults

    def find(self, wanted: str) -> Entry:
        """By its id, by the `event_id` of its message, or the last."""
        files = self._entry_files()
        if name := {str(number): name for number, name in files.items()}.get(wanted):
            return _entry(self.folder / name)
        for entry in reversed(self.entries()[0]):
            if wanted and wanted in (LAST, entry.event_id):
                return entry
        choices = f"its ids are {_runs(list(files))} and {LAST}" if files else "it is empty"
        raise InputError(f"the history has no entry {wanted!r}; {choices}")

    def tracks(self, entry: Entry) -> PackedTracks:
        with _opened(self.folder / f"{entry.id}.{entry.shelf}") as archive:
            kind = read_kind(entry.hand_kind)
            return PackedTracks(upgraded(np.load(io.BytesIO(archive.read(_TRACKS))), kind), entry.detector, kind)

    def clear(self) -> int:
        """How many entries there were."""
        if not self._entry_files():
            return 0
        with locked(draft := self.folder / "draft"):
            files, count = self._files(), len(self._entry_files())
            with naming(self.folder):
                for name in (draft.name, *files.values()):
                    (self.folder / name).unlink(missing_ok=True)
                (self.folder / f"{max(files, default=0)}.{_CLEARED}").touch(0o600)
        return count

    def _files(self) -> dict[int, str]:
        """Their names by id, in order."""
        with naming(self.folder), suppress(FileNotFoundError):
            matches = map(_FILE_NAME.fullmatch, os.listdir(self.folder))  # noqa: PTH208  # paths cost ten times as much
            return dict(sorted((int(match[1]), match[0]) for match in matches if match))
        return {}

    def _entry_files(self) -> dict[int, str]:
        return {number: name for number, name in self._files().items() if not name.endswith(_CLEARED)}


def graph_folder(namespace: str) -> Path:
    """Where the graph in that namespace keeps its files."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser().absolute()
    return home / "bimanual_ros" / namespace.strip("/")


def history_in(asked: str | None) -> History:
    """That of the namespace asked for, or the default's. Else the only one there is, as for `bimanual teach`."""
    wanted, root = absolute_namespace(asked), graph_folder("")
    with naming(root):
        kept = sorted("/" + "/".join(each.parent.relative_to(root).parts) for each in root.rglob(FOLDER))
    found = [wanted] if wanted in kept else [each for each in kept if asked is None or each.startswith(f"{wanted}/")]
    if len(found) > 1:
        raise InputError(f"histories are kept for {', '.join(found)}; choose one with --namespace")
    if not found and asked is not None:
        raise InputError(
            f"no history is kept for {wanted}, " + (f"only for {', '.join(kept)}" if kept else "nor any other")
        )
    return History(graph_folder(found[0] if found else wanted))


def open_privately(path: Path) -> BinaryIO:
    """To write. A new file is its user's alone."""
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


def _archive(entry: Entry, rows: Array) -> bytes:
    """Without silhouettes, which are small pictures, and without what the network made of the pixels."""
    rows = rows.copy()
    rows["hands"]["silhouette"] = rows["hands"]["appearance"] = 0
    np.save(tracks := io.BytesIO(), rows)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_HEADER, json.dumps(vars(entry), default=asdict))
        archive.writestr(_TRACKS, tracks.getvalue())
    return content.getvalue()


def _entry(path: Path) -> Entry:
    with _opened(path) as archive:
        header = json.loads(archive.read(_HEADER))
        return Entry(**header | {"weights": header["weights"] and Weights(**header["weights"])})


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """Each member has a checksum."""
    with naming(path):
        try:
            if not path.is_file():
                raise InputError("is no longer there, or is not a file")
            with zipfile.ZipFile(path) as archive:
                yield archive
        except DAMAGE:
            raise InputError("is damaged") from None


def _runs(numbers: list[int]) -> str:
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    texts = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(["..."] * (len(texts) > _LISTED_RUNS) + texts[-_LISTED_RUNS:])
