"""Notices that a model's file no longer holds the model in use."""

from pathlib import Path

from bimanual_ros.errors import InputError
from bimanual_ros.recognition.model import Model
from bimanual_ros.teaching.model_file import stored_id


class ModelWatch:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._read: tuple[object, str] = (None, "")  # the file's state when it was last read, and its model's id

    def drift(self, in_use: Model | None) -> str:
        """How the file differs from the model, if it does. A valid file is read again only after it has changed."""
        try:
            status = self._path.stat()
            if (state := (status.st_ino, status.st_ctime_ns, status.st_size)) != self._read[0]:
                self._read = state, stored_id(self._path)
        except OSError as error:
            return f"{self._path}: {error.strerror}; only the running graph has its gestures" if in_use else ""
        except InputError as error:
            return str(error)
        if in_use and in_use.id == self._read[1]:
            return ""
        return f"{self._path}: is not the model in use; the reload_model service loads it"
