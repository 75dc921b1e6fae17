"""Read a CSV of label, start and end, as people and spreadsheets save it."""

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from bimanual_ros.errors import InputError, naming
from bimanual_ros.evaluation.scoring import Truth

LARGEST_FILE = 20_000_000  # bytes
SEPARATORS = ",;\t|"
_COLUMNS = {
    "label": ("label", "gesture"),
    "start": ("start", "begin", "from"),
    "end": ("end", "stop", "to"),
    "source": ("source", "file", "filename", "recording", "video", "bag"),
}
_TOTALS = ("total", "totals", "sum")  # a spreadsheet's last row
_NEEDED = ("label", "start", "end")
_HEADING = re.compile(r"([a-z]+)(?:[\W_]*(?:time|name))?(?:[\W_]+(?:in )?(?:s|secs?|seconds))?[\W_]*")
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):(?=[0-5]\d(?!\d)))?\+?((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d\d?)?)\s*(?:s|sec)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

Row = tuple[int, dict[str, str]]  # a line's number, and its cells by column

log = logging.getLogger(__name__)


def read_labels(path: str | Path, sources: Sequence[str], taught: Sequence[str] = ()) -> dict[str, list[Truth]]:
    """Each source's labelled intervals. A label is spelled as in `taught` where it differs from that only in case."""
    with naming(path):
        if Path(path).stat().st_size > LARGEST_FILE:
            raise InputError(f"is larger than {LARGEST_FILE} bytes, so not a list of labels")
        rows, separator = _table(unicodedata.normalize("NFC", Path(path).read_text(encoding="utf-8-sig")))
        if rows and (last := rows[-1][1]["label"]).casefold() in _TOTALS and last not in taught:
            del rows[-1]
        times = [cells[column] for _, cells in rows for column in ("start", "end")]
        decimal_mark = _decimal_mark(times, separator)
        spelling = {label.casefold(): label for label in taught}
        truths: dict[str, list[Truth]] = {source: [] for source in sources}
        owners = {name: _owner(name, sources) for name in {cells.get("source", "") for _, cells in rows}}
        for line, cells in rows:
            with naming(f"line {line}"):
                label = cells["label"] if cells["label"] in taught else spelling.get(cells["label"].casefold())
                truth = _truth(label or cells["label"], cells, decimal_mark)
            if (source := owners[cells.get("source", "")]) and truth not in truths[source][-1:]:
                truths[source].append(truth)
        if others := ", ".join(sorted(name for name, owner in owners.items() if not owner)):
            if not any(truths.values()):
                raise InputError(f"names none of the recordings given, only {others}")
            log.warning("%s: passing over the rows for %s", path, others)
    return truths


def _table(text: str) -> tuple[list[Row], str]:
    """The separator is the one under which a header appears; with no header, a first row of label, start, end."""
    for find_columns in (_header, _first_row):
        for separator in SEPARATORS:
            lines = _lines(text, separator)
            for line, cells in lines:
                if columns := find_columns(cells):
                    return _rows([(line, cells), *lines], columns, cells), separator
                if find_columns is _first_row and all(cells[1:3]) and len(cells) > 2:
                    break  # a header that may give other units, or a faulty row; neither may be skipped as a title
    raise InputError("needs the columns label, start and end, with times in seconds")


def _lines(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]) and not re.match(r"#(\s|$)", cells[0]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def _header(cells: list[str]) -> dict[str, int]:
    words = [found[1] if (found := _HEADING.fullmatch(cell.lower())) else "" for cell in cells]
    # A column's own name wins over its synonyms, wherever it stands.
    columns = {column: words.index(name) for column, names in _COLUMNS.items() for name in names[::-1] if name in words}
    return columns if all(column in columns for column in _NEEDED) else {}


def _first_row(cells: list[str]) -> dict[str, int]:
    is_data = len(cells) >= len(_NEEDED) and not any(cells[3:]) and all(map(_TIME.fullmatch, cells[1:3]))
    return {column: index for index, column in enumerate(_NEEDED)} if is_data else {}


def _rows(lines: list[tuple[int, list[str]]], columns: dict[str, int], first: list[str]) -> list[Row]:
    rows = []
    for line, cells in lines:
        if any(cells[len(first) :]):
            raise InputError(f"line {line}: has more cells than the first row; quote a cell that holds the separator")
        if not _header(cells):
            rows.append((line, {column: cells[at] if at < len(cells) else "" for column, at in columns.items()}))
    return rows


def _decimal_mark(times: Sequence[str], separator: str) -> str:
    """Empty where only times such as 1,250 hold a comma, which may then group thousands."""
    commas = [time for time in times if "," in time]
    if not commas:
        return "."
    return "," if separator == ";" or not all(map(_THOUSANDS.fullmatch, commas)) else ""


def _truth(label: str, cells: dict[str, str], decimal_mark: str) -> Truth:
    if not label:
        raise InputError("has no label")
    start, end = (_seconds(column, cells[column], decimal_mark) for column in ("start", "end"))
    if end < start:
        raise InputError(f"ends at {end:g} s, before its start at {start:g} s")
    return Truth(label, start, end)


def _seconds(column: str, text: str, decimal_mark: str) -> float:
    found = _TIME.fullmatch(text.lower())
    if not found:
        raise InputError(f"{column} {text!r} is not a time such as 75.5 or 1:15.5")
    if _THOUSANDS.fullmatch(text) and text[-4] != decimal_mark:
        raise InputError(f"{column} {text!r} may be grouped thousands; write all times like 1250.5")
    hours, minutes, seconds = found.groups("0")
    return 3600 * float(hours) + 60 * float(minutes) + float(seconds.replace(",", "."))


def _owner(name: str, sources: Sequence[str]) -> str | None:
    """The source that a row names: as typed, or by its last parts, with or without the suffix."""
    if not name and len(sources) > 1:
        raise InputError("with several recordings, every row needs its file's name in a column `source`")
    if not name or name in sources:
        return name or sources[0]
    wanted = _parts(name)
    matching = [
        source
        for source in sources
        for parts in (_parts(source), _parts(str(Path(source).absolute().with_suffix(""))))
        if all(a == b for a, b in zip(reversed(parts), reversed(wanted), strict=False))
    ]
    if len(set(matching)) > 1:
        raise InputError(f"source {name!r} could be any of {', '.join(sorted(set(matching)))}")
    return matching[0] if matching else None


def _parts(name: str) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", name).casefold()).parts  # takes either kind of slash
