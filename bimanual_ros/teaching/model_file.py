"""The model file: a NumPy archive with no pickle, replaced atomically.

It holds a JSON header, each example's packed tracks, and what the scorer fitted to them.
"""

import io
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bimanual_ros.errors import InputError, naming
from bimanual_ros.geometry import Array
from bimanual_ros.segments.examples import Example
from bimanual_ros.segments.model import Model
from bimanual_ros.segments.packed import PackedTracks, upgraded
from bimanual_ros.segments.settings import TeachingSettings
from bimanual_ros.teaching.training import teach

FORMAT = "bimanual_ros model"
FORMAT_VERSION = 2  # of the header and the examples
FITTING_VERSION = 3  # raise it when fitted arrays change their meaning: older models are then taught again as they open
FITTED = "fitted/"
_DAMAGE = (ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


class _StoredTracks(PackedTracks):
    """Stays compressed until it is read: recognising needs none of the examples."""

    def __init__(self, archive: Mapping[str, Array], name: str, detector: str) -> None:
        if name not in archive:
            raise KeyError(name)
        self._archive, self._name, self.detector = archive, name, detector

    @cached_property
    def rows(self) -> Array:  # type: ignore[override]
        return upgraded(self._archive[self._name])

    def __reduce__(self) -> tuple[type[PackedTracks], tuple[Array, str]]:
        return PackedTracks, (self.rows, self.detector)


def save_model(model: Model, path: Path | str) -> None:
    header = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "fitting": FITTING_VERSION,
        "id": model.id,
        "labels": model.labels,
        "detector": model.detector,
        "options": asdict(model.options),
        "examples": [(example.label, example.name) for example in model.examples],
    }
    arrays: dict[str, Any] = {f"examples/{index}": example.packed.rows for index, example in enumerate(model.examples)}
    arrays |= {FITTED + name: array for name, array in model.fitted.items()}
    target = Path(path).resolve()  # a link keeps pointing at the model
    with naming(path), tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        draft = Path(scratch) / "model"
        with draft.open("wb") as file:
            np.savez_compressed(file, header=np.array(json.dumps(header)), **arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def load_model(path: Path | str) -> Model:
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
            examples = tuple(
                Example(label, name, _StoredTracks(archive, f"examples/{index}", detector))
                for index, (label, name) in enumerate(header["examples"])
            )
            fitted = {name.removeprefix(FITTED): archive[name] for name in archive if name.startswith(FITTED)}
            model = Model(header["id"], tuple(header["labels"]), detector, options, examples, fitted)
            current = header["fitting"] == FITTING_VERSION
        except _DAMAGE:
            raise InputError("is not a model file, or is truncated or damaged") from None
        return model if current else teach(examples, options)
