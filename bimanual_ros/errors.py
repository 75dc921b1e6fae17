"""The one exception that stands for a user's input, not for a bug."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

LOG_FORMAT = "bimanual: %(message)s"
_NOT_UTF8 = r"\ud800-\udfff"  # Python holds such bytes of a name as surrogates, which cannot be encoded
_CONTROLS = r"\x00-\x06\x08\x0b-\x1f\x7f-\x9f"  # a terminal obeys them; bell, tab and newline do no harm
_UNPRINTABLE = re.compile(f"[{_NOT_UTF8}{_CONTROLS}]")


class InputError(Exception):
    """A file, device or setting cannot be used. The message is one line naming it and the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())

    @property
    def line(self) -> str:
        """What a program says as it ends."""
        return LOG_FORMAT % {"message": " ".join(str(self).splitlines())}


def printable(text: str) -> str:
    r"""Writes like \xe9 what no output should be given as it is. Names and labels come from files that others made."""
    return _UNPRINTABLE.sub(lambda letter: f"\\x{ord(letter[0]) & 0xFF:02x}", text)


def check_utf8(name: str, what: str) -> None:
    if re.search(f"[{_NOT_UTF8}]", name):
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
