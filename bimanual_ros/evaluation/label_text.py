"""The lines, cells and times of a file of labels."""

import csv
import io
import re
from collections.abc import Sequence

from bimanual_ros.errors import InputError

TIME = re.compile(r"(?:(?:(\d+):)?(\d+):(?=[0-5]\d(?!\d)))?\+?((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d\d?)?)\s*(?:s|sec)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

Line = tuple[int, list[str]]  # its number, and its cells
Row = tuple[int, dict[str, str]]  # a line's number, and its label, start, end and, if known, source and offset


def lines_of(text: str, separator: str) -> list[Line]:
    """Without empty lines, comments, and the frequencies that Audacity may put under a label."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    return [(line, cells) for line, cells in lines if any(cells) and not re.match(r"#(\s|$)|\\$", cells[0])]


def cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def under(header: Sequence[str], lines: Sequence[Line]) -> list[Line]:
    """The lines as wide as their header, and without its repetitions."""
    for line, cells in lines:
        if any(cells[len(header) :]):
            raise InputError(f"line {line}: has more cells than the first row; quote a cell that holds the separator")
    return [(line, [cell(cells, at) for at in range(len(header))]) for line, cells in lines if cells != header]


def is_taught(label: str, taught: Sequence[str]) -> bool:
    return label.casefold() in map(str.casefold, taught)


def decimal_mark(times: Sequence[str], separator: str) -> str:
    """Empty where only times such as 1,250 hold a comma, which may then group thousands."""
    commas = [time for time in times if "," in time]
    if not commas:
        return "."
    return "," if separator == ";" or not all(map(_THOUSANDS.fullmatch, commas)) else ""


def seconds(column: str, text: str, mark: str) -> float:
    if (time := as_time(text)) is None:
        raise InputError(f"{column} {text!r} is not a time such as 75.5 or 1:15.5")
    if _THOUSANDS.fullmatch(text) and text[-4] != mark:
        raise InputError(f"{column} {text!r} may be grouped thousands; write all times like 1250.5")
    return time


def as_time(text: str) -> float | None:
    if not (found := TIME.fullmatch(text.lower())):
        return None
    hours, minutes, rest = found.groups("0")
    return 3600 * float(hours) + 60 * float(minutes) + float(rest.replace(",", "."))
