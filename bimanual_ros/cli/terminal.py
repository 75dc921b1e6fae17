"""Progress bars on standard error, and results on standard output."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bimanual_ros.errors import printable

if TYPE_CHECKING:  # `doctor` uses this module without NumPy
    from bimanual_ros.sources.source import Source

Item = TypeVar("Item")


def progress(items: Iterable[Item], doing: str, unit: str, total: int | None = None) -> Iterable[Item]:
    """Shown only on a terminal, so that logs stay clean."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, doing, total, leave=False, unit=f" {unit}", dynamic_ncols=True)


def watched(source: "Source") -> Iterable[Any]:
    return progress(source, printable(Path(source.name).name), "frames", source.frame_count)


def say(line: str, *, flush: bool = True) -> None:
    line = printable(line)
    if sys.stdout.isatty():
        from tqdm import tqdm

        tqdm.write(line)  # clears the bar first
    else:
        print(line, flush=flush)


def say_json(record: dict[str, Any], *, flush: bool = True) -> None:
    say(json.dumps(_printable_throughout(record)), flush=flush)


def _printable_throughout(value: Any) -> Any:
    """Strict parsers refuse the lone surrogates that a name which is not UTF-8 would give."""
    if isinstance(value, dict):
        return {_printable_throughout(key): _printable_throughout(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_printable_throughout, value))
    return printable(value) if isinstance(value, str) else value


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
