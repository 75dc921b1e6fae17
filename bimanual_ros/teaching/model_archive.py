"""Open a model's archive. A few bytes can claim terabytes, so every size is checked before anything is unpacked."""

import io
import math
import zipfile
from pathlib import Path

import numpy as np

from bimanual_ros.errors import InputError

EXAMPLES = "examples/"
# Bytes, unpacked. The examples are read only to teach again, and the rest whenever a model is used.
LARGEST_EXAMPLES, LARGEST_REST = 1 << 30, 1 << 28
LARGEST_HEADER = 1 << 24  # its JSON takes many times its size once it is parsed
_HEADER_READERS = {(1, 0): np.lib.format.read_array_header_1_0, (2, 0): np.lib.format.read_array_header_2_0}


def open_archive(path: Path | str) -> tuple[np.lib.npyio.NpzFile, int]:
    """Also gives the number of the examples' frames. The archive is held in memory, since its file may be replaced."""
    with Path(path).open("rb") as file:
        if (start := file.read(2)) != b"PK":  # a video or a device must not be read whole
            raise zipfile.BadZipFile
        check_size(Path(path).stat().st_size, LARGEST_EXAMPLES + LARGEST_REST)
        content = io.BytesIO(start + file.read())
    archive = zipfile.ZipFile(content)
    check_sizes(archive)
    frames = 0
    for entry in archive.infolist():
        length = _stated_length(archive, entry)
        frames += length if entry.filename.startswith(EXAMPLES) else 0
    if archive.testzip():
        raise zipfile.BadZipFile
    return np.lib.npyio.NpzFile(content, allow_pickle=False), frames


def check_sizes(archive: zipfile.ZipFile) -> None:
    entries = archive.infolist()
    check_size(sum(each.file_size for each in entries if each.filename.startswith(EXAMPLES)), LARGEST_EXAMPLES)
    check_size(sum(each.file_size for each in entries if not each.filename.startswith(EXAMPLES)), LARGEST_REST)
    check_size(archive.getinfo("header.npy").file_size, LARGEST_HEADER)


def check_size(size: int, largest: int) -> None:
    if size > largest:
        raise InputError(f"is too large for a model: it needs {size >> 20} MB where {largest >> 20} MB are allowed")


def _stated_length(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> int:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile unpacks others without a limit
        raise zipfile.BadZipFile
    with archive.open(entry) as file:
        start = io.BytesIO(file.read(1 << 14))  # more than NumPy allows an array's header
    shape, _, kind = _HEADER_READERS[np.lib.format.read_magic(start)](start)
    if kind.hasobject:
        raise zipfile.BadZipFile
    is_as_stated = math.prod(shape) * kind.itemsize == entry.file_size - start.tell()
    # An array with one empty axis takes no room, whatever its others claim.
    if not is_as_stated or not kind.itemsize or math.prod(filter(None, shape)) > LARGEST_REST:
        raise InputError(f"is damaged: {entry.filename[:40]!r} claims an array of {shape} that it does not hold")
    return shape[0] if shape else 1
