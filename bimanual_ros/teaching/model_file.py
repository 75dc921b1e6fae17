"""The model file: a NumPy archive with no pickle, replaced atomically."""

import json
import os
import tempfile
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from bimanual_ros.errors import InputError, naming
from bimanual_ros.segments.examples import Example
from bimanual_ros.segments.model import Model
from bimanual_ros.segments.packed import PackedTracks
from bimanual_ros.segments.settings import TeachingSettings

FORMAT = "bimanual_ros model"
FORMAT_VERSION = 1


def save_model(model: Model, path: Path | str) -> None:
    path = Path(path)
    header = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "detector": model.detector,
        "options": asdict(model.options),
        "examples": [[example.label, example.name] for example in model.examples],
    }
    arrays = {f"example{index}": example.packed.rows for index, example in enumerate(model.examples)}
    with naming(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch) / "model"
        with draft.open("wb") as file:
            np.savez_compressed(file, header=np.array(json.dumps(header)), **arrays)  # type: ignore[arg-type]
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def load_model(path: Path | str) -> Model:
    from bimanual_ros.teaching.training import teach

    with naming(path):
        try:
            with np.load(path, allow_pickle=False) as archive:
                header = json.loads(str(archive["header"]))
                if header["version"] > FORMAT_VERSION:
                    raise InputError("is from a newer release of bimanual_ros; upgrade to open it")
                examples = [
                    Example(label, name, PackedTracks(archive[f"example{index}"], header["detector"]))
                    for index, (label, name) in enumerate(header["examples"])
                ]
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError("is not a model file, or is truncated or damaged") from error
        return teach(examples, TeachingSettings(**header["options"]))
