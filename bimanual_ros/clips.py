"""From a folder of `<label>/<video, bag or photo>` to tracked examples."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from bimanual_ros.config import Config
from bimanual_ros.detection.detector import Detector
from bimanual_ros.errors import InputError, check_utf8, naming, printable
from bimanual_ros.features.packed import PackedTracks
from bimanual_ros.parallel import on_all_cores
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import IGNORED_LABEL, POSTURE_PREFIX, Example
from bimanual_ros.sources.opening import bag_files, holds_tracks, natural_order
from bimanual_ros.teaching.origins import ClipExample, Origin
from bimanual_ros.teaching.review import example_problem, length_problem

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "@eadir")  # what file managers leave behind
_NOTE_SUFFIXES = (".txt", ".md", ".csv", ".json", ".yaml", ".yml", ".xmp", ".aae")


@dataclass(frozen=True)
class Clip:
    label: str
    path: Path

    @property
    def name(self) -> str:
        return printable(self.path.name)


def find_clips(folder: str | Path) -> list[Clip]:
    """Hidden files and notes are passed over; everything else in a label's folder must be a recording."""
    with naming(folder):
        labels = _folders(Path(folder))
        if not labels:
            raise InputError("has no label folders; examples go in <label>/<video or bag>")
    clips = []
    for path in labels:
        label = _label(path)
        if f"{label.lower()}/" != POSTURE_PREFIX:
            clips += _label_clips(path, IGNORED_LABEL if label.lower() == IGNORED_LABEL else label)
            continue
        with naming(path):
            if not (postures := _folders(path)):
                raise InputError("has no label folders; postures go in _postures/<label>/<video or photo>")
        clips += [clip for posture in postures for clip in _label_clips(posture, POSTURE_PREFIX + _label(posture))]
    return clips


def track_examples(
    clips: Sequence[Clip], config: Config | None = None, *, detector: Detector | None = None
) -> Iterator[Example]:
    """After the last clip, an InputError names every one that cannot be taught from.

    It tracks on all cores, but with a `detector` of your own in this process, since that may not survive pickling.
    """
    config = config or Config()
    config.teaching.check()
    settings = tuple(config.given.items())
    examples: Iterable[tuple[Example, str]]
    if detector:
        examples = map(partial(_tracked, Pipeline(config=config, detector=detector)), clips)
    else:
        if not all(holds_tracks(clip.path, config.camera) for clip in clips):
            _pipeline(settings).load_detector()  # before the workers start: it fetches the networks, or says why not
        examples = on_all_cores(partial(_tracked_in_worker, settings), clips)
    problems, hints = [], set()
    for clip, (example, hint) in zip(clips, examples, strict=True):
        if problem := example_problem(example):
            problems.append(f"{clip.path}: {problem}")
            hints.add(hint)
        yield example
    if problems:
        raise InputError("; ".join([*problems, *filter(None, sorted(hints))]))


def _visible(folder: Path) -> list[Path]:
    shown = (path for path in folder.iterdir() if not path.name.startswith(".") and path.name.lower() not in _CLUTTER)
    return sorted(shown, key=natural_order)


def _folders(folder: Path) -> list[Path]:
    return [path for path in _visible(folder) if path.is_dir()]


def _label(folder: Path) -> str:
    with naming(folder):
        check_utf8(folder.name, "a label")
    return unicodedata.normalize("NFC", folder.name)  # macOS stores accents apart from their letters


def _label_clips(folder: Path, label: str) -> list[Clip]:
    with naming(folder):
        if (folder / "metadata.yaml").exists() and bag_files(folder):
            raise InputError("is a bag, not a label's folder; examples go in <label>/<video or bag>")
        paths = [path for path in _visible(folder) if path.suffix.lower() not in _NOTE_SUFFIXES]
        if not paths:
            raise InputError("holds no example")
    return [Clip(label, path) for path in paths]


@lru_cache(maxsize=1)
def _pipeline(settings: tuple[tuple[str, Any], ...]) -> Pipeline:
    return Pipeline(config=Config(**dict(settings)))


def _tracked_in_worker(settings: tuple[tuple[str, Any], ...], clip: Clip) -> tuple[Example, str]:
    return _tracked(_pipeline(settings), clip)


def _tracked(pipeline: Pipeline, clip: Clip) -> tuple[Example, str]:
    """With the detector's last hint, if it gave one."""
    tracks, hint = [], ""
    with pipeline.open(clip.path) as source:
        for result in pipeline.run(source):
            if result.origin:
                raise InputError(f"{clip.path}: its time jumps at {result.time:.1f} s; an example must be unbroken")
            if problem := length_problem(clip.label, result.time):
                raise InputError(f"{clip.path}: {problem}")
            tracks.append(result.tracks)
            hint = "" if source.recorded_view else pipeline.hint or hint
    packed = PackedTracks.of(tracks)
    return ClipExample(clip.label, clip.name, packed, Origin.of(clip.path)), hint
