"""The one exception that stands for a user's input, not for a bug."""

from collections.abc import Iterator
from contextlib import contextmanager

LOG_FORMAT = "bimanual: %(message)s"


class InputError(Exception):
    """A file, device or setting cannot be used. The message is one line naming it and the cause."""

    @property
    def line(self) -> str:
        """What a program says as it ends."""
        return LOG_FORMAT % {"message": " ".join(str(self).splitlines())}


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Put a file's name before the cause of whatever goes wrong with it."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{name}: is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
