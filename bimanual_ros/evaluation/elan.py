"""ELAN's tab-delimited and CSV exports: a header and a column a tier, or no header and a line an annotation."""

import re
from collections.abc import Sequence
from itertools import product
from pathlib import PureWindowsPath
from statistics import median
from typing import NamedTuple

from bimanual_ros.errors import InputError
from bimanual_ros.evaluation.label_text import Line, Row, as_time, cell, is_taught, under

# Each time is written in every format that was ticked, in this order. The last counts frames, at a rate not given.
_FORMATS = tuple(map(re.compile, (r"\d+:\d\d:\d\d[.,]\d+", r"\d+[.,]\d+(E-?\d+)?", r"\d+", r"\d+(:\d\d){3}")))
_MILLISECONDS, _FRAMES = 2, 3
_TIME_HEADING = re.compile(r"(.+) - (hh:mm:ss\.ms|ss\.msec|msec|pal|pal-.*|ntsc)")  # the first part is translated
_SHORTEST_IN_MILLISECONDS = 100  # a usual gesture lasts more milliseconds than this, and fewer seconds
_ROUNDING = 0.002  # s by which a duration may differ from end minus begin


class _Annotation(NamedTuple):
    line: int
    tier: str
    label: str
    start: str
    end: str
    source: str


def elan_rows(lines: Sequence[Line], taught: Sequence[str]) -> list[Row] | None:
    """None if the file is not from ELAN. If some tiers hold taught labels, the others are taken for notes."""
    sources, source = {}, ""
    table: list[Line] = []
    for line, cells in lines:
        if cells[0].startswith("#") and not any(cells[1:]):  # names a medium, or the file that the next lines are from
            source = _recording(cells) or source
        elif table or sum(map(bool, cells)) > 1:
            table.append((line, cells))
        sources[line] = source
    found = _tiers_in_columns(table) if table else None
    if table and found is None:
        found = _tiers_in_lines(table, taught)
    if found is None:
        return None
    if found and not any(each.label or is_taught(each.tier, taught) for each in found):
        raise InputError("its annotations are all empty, and no tier is named after a taught gesture")
    # An annotation left empty on a tier that is named after a gesture marks that gesture.
    found = [
        each._replace(label=each.label or each.tier) for each in found if each.label or is_taught(each.tier, taught)
    ]
    tiers = {each.tier for each in found if is_taught(each.label, taught)}
    rows: dict[tuple[str, ...], Row] = {}  # both hands' tiers may hold the same annotation
    for line, tier, label, start, end, source in found:
        if tier in tiers or not tiers:
            row = {"label": label, "start": start, "end": end, "source": source or sources[line]}
            rows.setdefault(tuple(row.values()), (line, row))
    return list(rows.values())


def _tiers_in_columns(table: Sequence[Line]) -> list[_Annotation] | None:
    header = table[0][1]
    headings = {at: found for at, name in enumerate(header) if (found := _TIME_HEADING.fullmatch(name.lower()))}
    if not headings:
        return None
    unit = next((found[2] for found in headings.values() if found[2].endswith(("ms", "msec"))), "")
    columns = [at for at, found in headings.items() if found[2] == unit and found[1] != "duration"]
    columns.sort(key=lambda at: headings[at][1] == "end time")  # in another language, only their order tells
    if len(columns) < 2:
        raise InputError("export it from ELAN with begin and end times, as hh:mm:ss.ms, ss.msec or msec")
    return [
        _Annotation(line, tier, cells[at], *_times(cells, columns[:2], unit == "msec"), _recording(cells))
        for line, cells in under(header, table[1:])
        for at, tier in enumerate(header)
        if at not in headings and cells[at] and not _recording([cells[at]])
    ]


def _tiers_in_lines(table: Sequence[Line], taught: Sequence[str]) -> list[_Annotation] | None:
    """Tier, participant, begin, end, duration, annotation, file; only begin, end and annotation are always there."""
    for formats, has_duration, names in product((4, 3, 2, 1), (True, False), (2, 1, 0)):
        if not all(_fits(cells, names, formats, has_duration) for _, cells in table):
            continue
        value, unit = names + formats * (2 + has_duration), _format(table[0][1][names])
        found = [
            _Annotation(
                line,
                cells[0] if names else "",
                cell(cells, value),
                *_times(cells, (names, names + formats), unit == _MILLISECONDS),
                _recording(cells[value + 1 :]),
            )
            for line, cells in table
        ]
        if formats > 1 or _is_no_other_table(found, names, has_duration, unit, taught):
            return found
    return None


def _is_no_other_table(
    found: Sequence[_Annotation], names: int, has_duration: bool, unit: int, taught: Sequence[str]
) -> bool:
    """With times in one format, the lines may as well be Audacity's, or a label, its times and a note."""
    if unit == _MILLISECONDS:
        if 1000 * median(float(each.end) - float(each.start) for each in found) < _SHORTEST_IN_MILLISECONDS:
            return False
    elif not names and not has_duration:
        return False
    if names < 2 and any(is_taught(each.tier, taught) for each in found):
        return False
    return any(is_taught(each.label, taught) for each in found) or names == 2


def _fits(cells: Sequence[str], names: int, formats: int, has_duration: bool) -> bool:
    count = 2 + has_duration
    times = cells[names : names + formats * count]
    kinds = list(map(_format, times))
    in_order = sorted(set(kinds[:formats]))
    if len(in_order) < formats or kinds != in_order * count or not 0 <= in_order[0] < _FRAMES:
        return False
    if len(cells) == names + len(times) or (names == 1 and not cells[0]):
        return False
    begin, end, *duration = (as_time(time) or 0.0 for time in times[::formats])
    return all(abs(end - begin - each) < _ROUNDING for each in duration)


def _format(text: str) -> int:
    return next((index for index, pattern in enumerate(_FORMATS) if pattern.fullmatch(text)), -1)


def _times(cells: Sequence[str], columns: Sequence[int], in_milliseconds: bool) -> tuple[str, str]:
    begin, end = (f"{cells[at]}e-3" if in_milliseconds else cells[at] for at in columns)
    return begin, end


def _recording(cells: Sequence[str]) -> str:
    """An export of several files names each one's .eaf, which is usually named after its recording."""
    return next((PureWindowsPath(name.removeprefix("#")).stem for name in cells if name.endswith(".eaf")), "")
