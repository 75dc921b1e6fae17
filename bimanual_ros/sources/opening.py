"""Tell from what a user typed which kind of source it is."""

import re
from contextlib import suppress
from pathlib import Path

from bimanual_ros.errors import InputError, naming
from bimanual_ros.sources.camera import Camera, is_camera
from bimanual_ros.sources.settings import CameraSettings
from bimanual_ros.sources.source import Source
from bimanual_ros.sources.video import PHOTO_SUFFIXES, Photo, Video

BAG_SUFFIXES = (".mcap", ".db3", ".bag", ".mcap.zstd", ".db3.zstd")


def open_source(source: str | Path, settings: CameraSettings | None = None, *, patient: bool = False) -> Source:
    """A camera, video, photo or bag. `patient` waits for a camera that is not there yet."""
    name, settings = str(source), settings or CameraSettings()
    path = Path(name)
    if isinstance(source, str) and is_camera(name):
        return Camera(name, settings, patient=patient)
    with naming(name):
        if not (files := bag_files(path)):
            _check_readable(path)
    if files:
        from bimanual_ros.sources import bag, image_bag, track_bag  # rosbags takes a while to load

        opened = bag.Bag(name, files, settings.bag_topic)
        return track_bag.TrackBag(opened) if opened.holds_tracks else image_bag.ImageBag(opened)
    return Photo(name) if path.suffix.lower() in PHOTO_SUFFIXES else Video(name)


def holds_tracks(source: str | Path, settings: CameraSettings) -> bool:
    """Whether it is a bag of recorded tracks, which needs no detector. Opening a bad source says what is wrong."""
    with suppress(InputError, OSError):
        if not (isinstance(source, str) and is_camera(source)) and bag_files(Path(source)):
            with open_source(source, settings) as opened:
                return opened.recorded_view is not None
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


def _check_readable(path: Path) -> None:
    """OpenCV does not say why it cannot open a file."""
    if path.is_dir():
        raise InputError("is a folder with no .mcap, .db3 or .bag file, so not a bag")
    with path.open("rb") as file:
        if not file.read(1):
            raise InputError("is empty")
