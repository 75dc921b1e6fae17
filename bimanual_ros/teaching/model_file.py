"""The model file: a NumPy archive with no pickle.

It holds a JSON header, each example's packed tracks, and what the scorer fitted to them.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bimanual_ros.errors import InputError, naming
from bimanual_ros.features.kinds import kind_text, read_kind, unstated_kind
from bimanual_ros.features.packed import PackedTracks, upgraded
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.teaching import safe_writing
from bimanual_ros.teaching.origins import ClipExample, Origin
from bimanual_ros.teaching.training import teach

FORMAT = "bimanual_ros model"
FORMAT_VERSION = 3  # of the header and the examples
FITTING_VERSION = 3  # raise it when fitted arrays change their meaning: older models are then taught again as they open
FITTED = "fitted/"
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


class _StoredTracks(PackedTracks):
    """Stays compressed until it is read: recognising needs none of the examples."""

    def __init__(self, archive: Mapping[str, Array], name: str, detector: str, kind: HandKind) -> None:
        if name not in archive:
            raise KeyError(name)
        self._archive, self._name, self.detector, self.kind = archive, name, detector, kind

    @cached_property
    def rows(self) -> Array:  # type: ignore[override]
        return upgraded(self._archive[self._name], self.kind)

    def __reduce__(self) -> tuple[type[PackedTracks], tuple[Array, str, HandKind]]:
        return PackedTracks, (self.rows, self.detector, self.kind)


def save_model(model: Model, path: Path | str) -> None:
    """What the file held becomes its previous version."""
    safe_writing.write(path, _archive(model, FITTING_VERSION))


def load_model(path: Path | str) -> Model:
    model, fitting = _read(path)
    with naming(path):
        return model if fitting == FITTING_VERSION else replace(teach(model.examples, model.options), id=model.id)


def stored_id(path: Path | str) -> str:
    return _read(path)[0].id


def load_examples(path: Path | str) -> tuple[Example, ...]:
    """Never retrains, as `load_model` may."""
    return _read(path)[0].examples


def examples_archive(examples: Sequence[Example]) -> bytes:
    """A model file's content, with nothing fitted yet."""
    first = examples[0].packed
    return _archive(Model("", (), first.detector, first.kind, TeachingSettings(), tuple(examples), {}), None)


def _archive(model: Model, fitting: int | None) -> bytes:
    header = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "fitting": fitting,
        "id": model.id,
        "labels": model.labels,
        "detector": model.detector,
        "hand_kind": kind_text(model.kind),
        "options": asdict(model.options),
        "examples": [(example.label, example.name) for example in model.examples],
        "origins": [astuple(each.origin) if isinstance(each, ClipExample) else None for each in model.examples],
    }
    arrays: dict[str, Any] = {f"examples/{index}": example.packed.rows for index, example in enumerate(model.examples)}
    arrays |= {FITTED + name: array for name, array in model.fitted.items()}
    np.savez_compressed(content := io.BytesIO(), header=np.array(json.dumps(header)), **arrays)
    return content.getvalue()


def _read(path: Path | str) -> tuple[Model, int | None]:
    with naming(path):
        content = io.BytesIO(Path(path).read_bytes())
        try:
            if zipfile.ZipFile(content).testzip():
                raise zipfile.BadZipFile
            archive = np.lib.npyio.NpzFile(content, allow_pickle=False)
            header = json.loads(str(archive["header"]))
            if header["format"] != FORMAT:
                raise KeyError(FORMAT)
            if header["version"] > FORMAT_VERSION:
                raise InputError(f"has format {header['version']}, from a newer release; upgrade bimanual_ros")
            detector, options = header["detector"], TeachingSettings(**header["options"])
            kind = read_kind(header["hand_kind"]) if header["version"] > 2 else unstated_kind(detector)
            origins = header.get("origins") or [None] * len(header["examples"])
            examples = tuple(
                _example(label, name, _StoredTracks(archive, f"examples/{index}", detector, kind), origins[index])
                for index, (label, name) in enumerate(header["examples"])
            )
            fitted = {name.removeprefix(FITTED): archive[name] for name in archive if name.startswith(FITTED)}
            model = Model(header["id"], tuple(header["labels"]), detector, kind, options, examples, fitted)
            return model, header["fitting"]
        except _DAMAGE:
            raise InputError("is not a model file, or is truncated or damaged") from None


def _example(label: str, name: str, tracks: PackedTracks, origin: Sequence[str] | None) -> Example:
    return ClipExample(label, name, tracks, Origin(*map(str, origin))) if origin else Example(label, name, tracks)
