"""Read a CSV of label, start and end, as people and spreadsheets save it, or an annotation tool's export."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PureWindowsPath

from bimanual_ros.errors import InputError, naming
from bimanual_ros.evaluation.boris import boris_rows
from bimanual_ros.evaluation.elan import elan_rows
from bimanual_ros.evaluation.label_text import (
    Line,
    Row,
    as_time,
    cell,
    decimal_mark,
    is_taught,
    lines_of,
    seconds,
    under,
)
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
_AUDACITY = ("start", "end", "label")
_AUDACITY_TIME = re.compile(r"\d+[.,]\d{6}")

log = logging.getLogger(__name__)


def read_labels(path: str | Path, sources: Sequence[str], taught: Sequence[str] = ()) -> dict[str, list[Truth]]:
    """Each source's labelled intervals. A label is spelled as in `taught` where it differs from that only in case."""
    with naming(path):
        if Path(path).stat().st_size > LARGEST_FILE:
            raise InputError(f"is larger than {LARGEST_FILE} bytes, so not a list of labels")
        rows, separator = _table(unicodedata.normalize("NFC", Path(path).read_text(encoding="utf-8-sig")), taught)
        if rows and (last := rows[-1][1]["label"]).casefold() in _TOTALS and last not in taught:
            del rows[-1]
        times = [cells[column] for _, cells in rows for column in ("start", "end")]
        mark = decimal_mark(times, separator)
        spelling = {label.casefold(): label for label in taught}
        truths: dict[str, list[Truth]] = {source: [] for source in sources}
        owners = {name: _owner(name, sources) for name in {cells.get("source", "") for _, cells in rows}}
        for line, cells in rows:
            with naming(f"line {line}"):
                label = cells["label"] if cells["label"] in taught else spelling.get(cells["label"].casefold())
                truth = _truth(label or cells["label"], cells, mark)
            if (source := owners[cells.get("source", "")]) and truth not in truths[source][-1:]:
                truths[source].append(truth)
        if others := ", ".join(sorted(name for name, owner in owners.items() if not owner)):
            if not any(truths.values()):
                raise InputError(f"names none of the recordings given, only {others}")
            log.warning("%s: passing over the rows for %s", path, others)
    return truths


def _table(text: str, taught: Sequence[str]) -> tuple[list[Row], str]:
    """The separator is the one under which a known form appears."""
    splits: dict[str, list[Line]] = {}
    for read in (boris_rows, _with_header, partial(elan_rows, taught=taught), partial(_without_header, taught=taught)):
        for separator in SEPARATORS:
            if separator not in splits:
                splits[separator] = lines_of(text, separator)
            if (rows := read(splits[separator])) is not None:
                return rows, separator
    raise InputError(
        "needs the columns label, start and end, with times in seconds; or be a text export of Audacity, ELAN or BORIS"
    )


def _with_header(lines: Sequence[Line]) -> list[Row] | None:
    for index, (_, cells) in enumerate(lines):
        if columns := _header(cells):
            return _rows([line for line in under(cells, lines[index:]) if not _header(line[1])], columns)
    return None


def _without_header(lines: Sequence[Line], taught: Sequence[str]) -> list[Row] | None:
    for index, (_, cells) in enumerate(lines):
        if len(cells) < len(_NEEDED):
            continue
        if not any(cells[3:]) and (orders := [each for each in (_NEEDED, _AUDACITY) if _has_times(cells, each)]):
            table = under(_NEEDED, lines[index:])
            order = orders[0] if len(orders) == 1 else _order_of_numbers([cells for _, cells in table], taught)
            return _rows(table, {column: at for at, column in enumerate(order)})
        if all(cells[1:3]):
            break  # a header that may give other units, or a faulty row; neither may be skipped as a title
    return None


def _has_times(cells: Sequence[str], order: Sequence[str]) -> bool:
    return all(as_time(cells[order.index(column)]) is not None for column in ("start", "end"))


def _order_of_numbers(table: Sequence[list[str]], taught: Sequence[str]) -> Sequence[str]:
    """Where a label is a number, it looks like a time."""
    if all(_AUDACITY_TIME.fullmatch(time) for cells in table for time in cells[:2]):
        return _AUDACITY

    def merit(order: Sequence[str]) -> tuple[bool, int]:
        label, start, end = map(order.index, _NEEDED)
        times = ((as_time(cells[start]), as_time(cells[end])) for cells in table)
        are_intervals = all(first is not None and last is not None and first <= last for first, last in times)
        return are_intervals, sum(is_taught(cells[label], taught) for cells in table)

    if merit(_NEEDED) == merit(_AUDACITY):
        raise InputError("its labels cannot be told from its times; add a header, such as label,start,end")
    return max(_NEEDED, _AUDACITY, key=merit)


def _header(cells: list[str]) -> dict[str, int]:
    words = [found[1] if (found := _HEADING.fullmatch(name.lower())) else "" for name in cells]
    # A column's own name wins over its synonyms, wherever it stands.
    columns = {column: words.index(name) for column, names in _COLUMNS.items() for name in names[::-1] if name in words}
    return columns if all(column in columns for column in _NEEDED) else {}


def _rows(lines: Sequence[Line], columns: dict[str, int]) -> list[Row]:
    return [(line, {column: cell(cells, at) for column, at in columns.items()}) for line, cells in lines]


def _truth(label: str, cells: dict[str, str], mark: str) -> Truth:
    if not label:
        raise InputError("has no label")
    start, end = (seconds(column, cells[column], mark) for column in ("start", "end"))
    if end < start:
        raise InputError(f"ends at {end:g} s, before its start at {start:g} s")
    stated = cells.get("offset") or "0"
    offset = seconds("time offset", stated.removeprefix("-"), mark) * (-1 if stated.startswith("-") else 1)
    return Truth(label, start - offset, end - offset)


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
