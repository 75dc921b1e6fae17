"""Progress bars on standard error, and results on standard output."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from bimanual_ros.sources.source import Source

Item = TypeVar("Item")


def progress(items: Iterable[Item], doing: str, unit: str, total: int | None = None) -> Iterable[Item]:
    """Shown only on a terminal, so that logs stay clean."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, doing, total, leave=False, unit=f" {unit}", dynamic_ncols=True)


def watched(source: Source) -> Iterable[Any]:
    return progress(source, Path(source.name).name, "frames", source.frame_count)


def say(line: str, *, flush: bool = True) -> None:
    if sys.stdout.isatty():
        from tqdm import tqdm

        tqdm.write(line)  # clears the bar first
    else:
        print(line, flush=flush)


def say_json(record: dict[str, Any], *, flush: bool = True) -> None:
    say(json.dumps(record), flush=flush)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
