"""BORIS's exports of aggregated and of tabular events, from versions 7 to 9."""

from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath

from bimanual_ros.errors import InputError
from bimanual_ros.evaluation.label_text import Line, Row, cell, under

_MEDIA = ("media file name", "media file path", "media file", "source")  # the first that the export has
_OFFSET = "time offset (s)"  # BORIS adds it to the video's own times


def boris_rows(lines: Sequence[Line]) -> list[Row] | None:
    """None if the file is not from BORIS."""
    offset = ""
    for index, (_, cells) in enumerate(lines):
        names = [name.lower() for name in cells]
        if names[0] == _OFFSET:  # version 7 has it above the table
            offset = cell(cells, 1)
        is_aggregated = {"behavior", "start (s)", "stop (s)"} <= set(names)
        if is_aggregated or ({"behavior", "time"} <= set(names) and {"status", "behavior type"} & set(names)):
            body = under(cells, lines[index + 1 :])
            events = [(line, {_OFFSET: offset, **dict(zip(names, values, strict=True))}) for line, values in body]
            _check_one_video_each(events)
            if is_aggregated:
                return [(line, _row(event, event["start (s)"], event["stop (s)"])) for line, event in events]
            return list(_paired(events))
    return None


def _paired(events: Sequence[Row]) -> Iterator[Row]:
    """A state has a line for its start and one for its stop."""
    started: dict[tuple[str, ...], tuple[int, str]] = {}
    for line, event in events:
        status = event.get("behavior type", event.get("status", "")).upper()
        telling = [name for name in event if name.startswith(("observation id", "subject", "modifier"))]
        state = (event["behavior"], *(event[name] for name in telling))
        if status == "POINT":
            yield line, _row(event, event["time"], event["time"])
        elif status == "START" and state not in started:
            started[state] = line, event["time"]
        elif status == "STOP" and state in started:
            first_line, start = started.pop(state)
            yield first_line, _row(event, start, event["time"])
        else:
            wanted = "STOP" if state in started else "START or POINT"
            raise InputError(f"line {line}: {event['behavior']} has {status!r} where {wanted} should come")
    for (behaviour, *_), (line, _) in started.items():
        raise InputError(f"line {line}: {behaviour} starts and never stops")


def _row(event: dict[str, str], start: str, end: str) -> dict[str, str]:
    # The folders are those of the computer that BORIS ran on.
    source = PureWindowsPath(_media(event)).name
    return {"label": event["behavior"], "start": start, "end": end, "source": source, "offset": event[_OFFSET]}


def _media(event: dict[str, str]) -> str:
    name = next((event[column] for column in _MEDIA if column in event), "")
    return "" if name in ("NA", "LIVE", "Not found") else name.partition("|")[0].removeprefix("player #1:").strip()


def _check_one_video_each(events: Sequence[Row]) -> None:
    videos: dict[str, str] = {}
    for line, event in events:
        is_playlist = ";" in event.get("source", "").partition("|")[0]
        if video := _media(event):
            is_playlist |= videos.setdefault(event.get("observation id", ""), video) != video
        if is_playlist:
            raise InputError(f"line {line}: its times run on through several videos; make an observation of each")
