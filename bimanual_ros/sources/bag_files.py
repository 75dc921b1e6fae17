"""Open a bag's storage files. metadata.yaml is not read: it is often missing or stale, and the files say it all."""

import shutil
import struct
import sys
from contextlib import ExitStack
from pathlib import Path

from rosbags import rosbag1, rosbag2

from bimanual_ros.sources.plain_names import plain_name, scratch_folder

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Reader = rosbag1.Reader | rosbag2.Reader

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_RECORD = struct.Struct("<BQ")  # opcode, length
_MCAP_DATA_END = 0x0F
_MCAP_EMPTY_FOOTER = _MCAP_RECORD.pack(0x02, 20) + bytes(20) + _MCAP_MAGIC


def open_storage(path: Path, resources: ExitStack) -> Reader:
    if path.suffix == ".zstd":
        unpacked = scratch_folder(resources) / path.stem
        with zstd.open(path) as packed, unpacked.open("wb") as output:
            shutil.copyfileobj(packed, output)
        path = unpacked
    if path.suffix == ".mcap" and _is_unfinished(path):
        path = _finished_copy(path, scratch_folder(resources))
    if path.suffix == ".db3":
        path = Path(plain_name(path, resources, avoiding="#?%"))  # rosbags puts the path in a URI unquoted
    reader: Reader = rosbag1.Reader(path) if path.suffix == ".bag" else rosbag2.Reader(path)
    reader.open()
    resources.callback(reader.close)
    return reader


def unpacked_message(data: bytes) -> bytes:
    """rosbag2's per-message compression is marked only in metadata.yaml, but CDR never starts as zstd does."""
    return zstd.decompress(data) if data[:4] == _ZSTD_MAGIC else data


def _is_unfinished(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(len(_MCAP_MAGIC)) != _MCAP_MAGIC:
            return False
        file.seek(-len(_MCAP_MAGIC), 2)
        return file.read() != _MCAP_MAGIC


def _finished_copy(path: Path, folder: Path) -> Path:
    """A recorder that is killed leaves no footer. Keep the whole records, and add one."""
    copy, size = folder / path.name, path.stat().st_size
    with path.open("rb") as file, copy.open("wb") as output:
        output.write(file.read(len(_MCAP_MAGIC)))
        while len(head := file.read(_MCAP_RECORD.size)) == _MCAP_RECORD.size:
            opcode, length = _MCAP_RECORD.unpack(head)
            if opcode in (0, _MCAP_DATA_END) or length > size - file.tell():
                break
            output.write(head + file.read(length))
        output.write(_MCAP_EMPTY_FOOTER)
    return copy
