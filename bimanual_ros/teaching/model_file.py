"""The model file: a NumPy archive with no pickle.

It holds a JSON header, each example's packed tracks, and what the scorer fitted to them.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, astuple, replace
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from bimanual_ros.errors import InputError, naming, printable
from bimanual_ros.features.kinds import kind_text, read_kind, unstated_kind
from bimanual_ros.features.packed import PackedTracks, upgraded
from bimanual_ros.features.ticks import TICK
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.model import Model
from bimanual_ros.recognition.scorers import scoring_of
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.hand_kind import HandKind
from bimanual_ros.teaching import safe_writing
from bimanual_ros.teaching.model_archive import EXAMPLES, LARGEST_EXAMPLES, check_size, check_sizes, open_archive
from bimanual_ros.teaching.origins import ClipExample, Origin
from bimanual_ros.teaching.review import LONGEST_OTHER
from bimanual_ros.teaching.training import teach

FORMAT = "bimanual_ros model"
FORMAT_VERSION = 3  # of the header and the examples
FITTING_VERSION = 5  # raise it when fitted arrays change their meaning: older models are then taught again as they open
FITTED = "fitted/"
LONGEST_SHAPE = 10_000  # values that describe a hand; a large image embedding has 4,096
DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, EOFError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, TokenError),
)


class _StoredTracks(PackedTracks):
    """Stays compressed until it is read: recognising needs none of the examples."""

    def __init__(
        self, path: Path | str, archive: Mapping[str, Array], name: str, detector: str, kind: HandKind
    ) -> None:
        if name not in archive:
            raise KeyError(name)
        self._path, self._archive, self._name, self.detector, self.kind = path, archive, name, detector, kind

    @cached_property
    def rows(self) -> Array:  # type: ignore[override]
        with _refusing_damage(self._path):
            if (rows := self._archive[self._name]).ndim != 1:
                raise ValueError
            return upgraded(rows, self.kind)

    def __reduce__(self) -> tuple[type[PackedTracks], tuple[Array, str, HandKind]]:
        return PackedTracks, (self.rows, self.detector, self.kind)


def save_model(model: Model, path: Path | str) -> None:
    """What the file held becomes its previous version."""
    content = _archive(model, FITTING_VERSION)
    with naming(path):
        check_sizes(zipfile.ZipFile(io.BytesIO(content)))  # or it could not be opened again
        _check_kind(model.kind)
    safe_writing.write(path, content)


def load_model(path: Path | str) -> Model:
    model, fitting = _read(path)
    if fitting != FITTING_VERSION:
        for example in model.examples:
            len(example.tracks)  # unpacks them, or names the file and its damage
        with _refusing_damage(path):
            return replace(teach(model.examples, model.options), id=model.id)
    with _refusing_damage(path):
        _check_fitted(model)
    return model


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
    arrays: dict[str, Any] = {f"{EXAMPLES}{index}": example.packed.rows for index, example in enumerate(model.examples)}
    arrays |= {FITTED + name: array for name, array in model.fitted.items()}
    np.savez_compressed(content := io.BytesIO(), header=np.array(json.dumps(header)), **arrays)
    return content.getvalue()


def _read(path: Path | str) -> tuple[Model, int | None]:
    with _refusing_damage(path):
        archive, frames = open_archive(path)
        header = json.loads(str(archive["header"]))
        if header["format"] != FORMAT:
            raise KeyError(FORMAT)
        if header["version"] > FORMAT_VERSION:
            raise InputError(f"has format {header['version']}, from a newer release; upgrade bimanual_ros")
        detector, options = header["detector"], TeachingSettings(**header["options"])
        kind = read_kind(header["hand_kind"]) if header["version"] > 2 else unstated_kind(detector)
        _check_kind(kind)
        # Rows of an earlier format grow as they are read.
        check_size(frames * upgraded(PackedTracks.of([]).rows, kind).itemsize, LARGEST_EXAMPLES)
        origins = header.get("origins") or [None] * len(header["examples"])
        examples = tuple(
            _example(label, name, _StoredTracks(path, archive, f"{EXAMPLES}{index}", detector, kind), origins[index])
            for index, (label, name) in enumerate(header["examples"])
        )
        fitted = {name.removeprefix(FITTED): archive[name] for name in archive if name.startswith(FITTED)}
        labels = tuple(map(printable, header["labels"]))
        return Model(header["id"], labels, detector, kind, options, examples, fitted), header["fitting"]


@contextmanager
def _refusing_damage(path: Path | str) -> Iterator[None]:
    with naming(path):
        try:
            yield
        except MemoryError:
            raise InputError("needs more memory than there is; is it damaged?") from None
        except DAMAGE:
            raise InputError("is not a model file, or is truncated or damaged") from None


def _check_kind(kind: HandKind) -> None:
    if kind.shape_length > LONGEST_SHAPE:
        raise InputError(f"describes a hand by {kind.shape_length} values, where {LONGEST_SHAPE} are allowed")


def _check_fitted(model: Model) -> None:
    """Scorers size their tables by fitted counts and indices, so none may exceed what there is to count."""
    most = max(sum(array.size for array in model.fitted.values()), LONGEST_OTHER / TICK)
    for array in model.fitted.values():
        if array.dtype.kind in "iu" and array.max(initial=0) > most:
            raise ValueError
    if model.labels:
        scoring_of(model.options.scorer).scorer(model.fitted, model.kind)  # fails now, if its arrays do not agree


def _example(label: str, name: str, tracks: PackedTracks, origin: Sequence[str] | None) -> Example:
    label, name = printable(label), printable(name)
    return ClipExample(label, name, tracks, Origin(*map(str, origin))) if origin else Example(label, name, tracks)
