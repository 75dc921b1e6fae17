"""Carries a pause across a crash: the launch starts the process again, which must not end the pause."""

from contextlib import suppress
from pathlib import Path

from bimanual_ros.ros.live_settings import launch_identity


class PauseMark:
    def __init__(self, folder: Path) -> None:
        self._path = folder / f"paused-under-{launch_identity()}"
        self.trouble = ""  # why a restart would not come back in the present state

    def is_set(self) -> bool:
        with suppress(OSError):
            return self._path.exists()
        return False

    def set(self, paused: bool) -> None:
        self.trouble = ""
        try:
            if paused:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.touch()
            elif self.is_set():
                self._path.unlink()
        except OSError as error:
            outcome = "the pause will not outlast a crash" if paused else "a crash will bring the pause back"
            self.trouble = f"{outcome}: {self._path}: {error.strerror}"
