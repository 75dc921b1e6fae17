"""Tell from what a user typed which kind of source it is."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from bimanual_ros.errors import InputError, check_utf8, naming
from bimanual_ros.sources.animated_webp import AnimatedWebp, is_animated_webp
from bimanual_ros.sources.camera import Camera, is_camera
from bimanual_ros.sources.encodings import PNG_START
from bimanual_ros.sources.settings import CameraSettings
from bimanual_ros.sources.source import Source
from bimanual_ros.sources.video import PHOTO_SUFFIXES, Photo, Video

BAG_SUFFIXES = (".mcap", ".db3", ".bag", ".mcap.zstd", ".db3.zstd")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"mif2", b"msf1", b"avif", b"avis")


def open_source(source: str | Path, settings: CameraSettings | None = None, *, patient: bool = False) -> Source:
    """A camera, video, photo or bag. `patient` waits for a camera that is not there yet."""
    name, settings = str(source), settings or CameraSettings()
    path = Path(name)
    if isinstance(source, str) and is_camera(name):
        check_utf8(name, "a camera's name")
        return Camera(name, settings, patient=patient)
    with naming(name):
        files = bag_files(path)
    if files:
        from bimanual_ros.sources import bag, bag_depth, image_bag, track_bag  # rosbags takes a while to load

        opened = bag.Bag(name, files, settings.bag_topic, settings.depth_topic)
        depth = bag_depth.BagDepth(name, files, settings.depth_topic) if settings.depth_topic else None
        return track_bag.TrackBag(opened) if opened.holds_tracks else image_bag.ImageBag(opened, depth)
    with naming(name):
        kind = _kind_of_file(path)
    return kind(name)


def holds_tracks(source: str | Path, settings: CameraSettings) -> bool:
    """Whether it is a bag of recorded tracks, which needs no detector. Opening a bad source says what is wrong."""
    with suppress(InputError, OSError):
        if is_bag(source):
            with open_source(source, settings) as opened:
                return opened.recorded_view is not None
    return False


def is_bag(source: str | Path) -> bool:
    with suppress(OSError):
        return not (isinstance(source, str) and is_camera(source)) and bool(bag_files(Path(source)))
    return False


def bag_files(path: Path) -> list[Path]:
    """The storage files of the bag at `path`, in the order they were recorded; none if it is not a bag."""
    if path.name == "metadata.yaml":
        path = path.parent
    candidates = set(path.iterdir()) if path.is_dir() else {path}
    files = [
        file
        for file in candidates
        if file.name.endswith(BAG_SUFFIXES)
        and file.is_file()
        and (file == path or not file.name.startswith("."))
        and file.with_suffix("") not in candidates  # compression that was interrupted leaves both
    ]
    return sorted(files, key=natural_order)


def natural_order(path: Path) -> list[str | int]:
    """Sorts take_2 before take_10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path))]


def _kind_of_file(path: Path) -> type[Video | Photo | AnimatedWebp]:
    """OpenCV does not say why it cannot open a file, and reads only a part of some."""
    if path.is_dir():
        raise InputError("is a folder with no .mcap, .db3 or .bag file, so not a bag")
    with path.open("rb") as file:
        if not (start := file.read(32)):
            raise InputError("is empty")
        if start[4:8] == b"ftyp" and start[8:12] in _HEIF_BRANDS:  # FFmpeg would give one of its tiles
            raise InputError("is a HEIC or AVIF picture, which cannot be read; convert it to JPEG")
        if is_animated_webp(start):
            return AnimatedWebp
        is_video = start[4:8] == b"ftyp" or (start.startswith(PNG_START) and _is_animated_png(file))
    return Photo if path.suffix.lower() in PHOTO_SUFFIXES and not is_video else Video


def _is_animated_png(file: BinaryIO) -> bool:
    """If so, a chunk before the pixels counts its frames."""
    file.seek(len(PNG_START))
    while (chunk := file.read(8))[4:] not in (b"IDAT", b""):
        if chunk[4:] == b"acTL":
            return int.from_bytes(file.read(4), "big") > 1
        file.seek(int.from_bytes(chunk[:4], "big") + 4, os.SEEK_CUR)
    return False
