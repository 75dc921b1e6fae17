"""The one exception that stands for a user's input, not for a bug."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

LOG_FORMAT = "bimanual: %(message)s"


class InputError(Exception):
    """A file, device or setting cannot be used. The message is one line naming it and the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())

    @property
    def line(self) -> str:
        """What a program says as it ends."""
        return LOG_FORMAT % {"message": " ".join(str(self).splitlines())}


def printable(text: str) -> str:
    r"""Python holds a name's bytes that are not UTF-8 as surrogates, which no output takes. Write them like \xe9."""
    return re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", text)


def check_utf8(name: str, what: str) -> None:
    if printable(name) != name:
        raise InputError(f"{what} must be UTF-8, and {name} is not; rename it")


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
