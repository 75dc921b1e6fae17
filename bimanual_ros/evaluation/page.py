"""The report as one HTML page that loads nothing and runs no script."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from bimanual_ros.evaluation.report import Report, Rows, pair_text
from bimanual_ros.evaluation.scoring import Trial

NOTHING = "(nothing)"
ROWS = ("shown", "announced", "segments", "belief")
_ROW_HEIGHT, _BELIEF_HEIGHT, _AXIS_HEIGHT = 22, 44, 18  # px, as in page.html
_WIDTH, _LEAST_SCALE = 860, 36  # px, and px/s; a longer recording scrolls
_LETTER = 7  # px


def page(report: Report) -> str:
    total = report.figures().cells()[3:]
    names = ("precision", "recall", "false events a minute", "median delay")
    trials = sorted(report.trials, key=lambda trial: not any(pair.is_mistake for pair in trial.pairs))
    return Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8")).substitute(
        title=escape(report.title),
        headline="".join(f"<div><b>{value}</b>{name}</div>" for value, name in zip(total, names, strict=True)),
        notes="".join(f"<p>{escape(note)}</p>" for note in report.notes()),
        figures=_table(report.figure_rows()),
        calibration=_table(report.calibration_rows()),
        confusion=_confusion(report),
        recordings="\n".join(_recording(trial, is_first=index == 0) for index, trial in enumerate(trials)),
    )


def _table(rows: Rows) -> str:
    heading, *body = ([escape(cell) for cell in row] for row in rows)
    lines = [f"<tr><th>{first}<td>{'<td>'.join(rest)}" for first, *rest in body]
    return f"<table><thead><tr><th>{'<th>'.join(heading)}<tbody>{''.join(lines)}</table>"


def _confusion(report: Report) -> str:
    counts, labels = report.confusion(), [*report.labels, None]
    lines = ["<tr><td>" + "".join(f"<th><span>{escape(label or NOTHING)}</span>" for label in labels)]
    for shown in labels:
        cells = (
            f'<td class="{"right" if shown == said else "wrong"}">{count}' if (count := counts[shown, said]) else "<td>"
            for said in labels
        )
        lines.append(f"<tr><th>{escape(shown or NOTHING)}{''.join(cells)}")
    return f'<table class="confusion">{"".join(lines)}</table>'


def _recording(trial: Trial, is_first: bool) -> str:
    mistakes = [f"<li>{escape(pair_text(pair))}" for pair in trial.pairs if pair.is_mistake]
    badge = f'<b class="wrong">mistakes: {len(mistakes)}</b>' if mistakes else '<b class="right">no mistake</b>'
    duration = max(trial.duration, 1.0)
    scale = max(_WIDTH / duration, _LEAST_SCALE)
    size = f'width="{duration * scale:.0f}" height="{3 * _ROW_HEIGHT + _BELIEF_HEIGHT + _AXIS_HEIGHT}"'
    return (
        f"<details{' open' if mistakes or is_first else ''}><summary>{escape(trial.name)} {badge}</summary>"
        f'<div class="timeline"><div class="rows">{"".join(f"<div>{row}</div>" for row in ROWS)}</div>'
        f'<div class="scroll"><svg {size} role="img">{"".join(_shapes(trial, scale))}</svg></div></div>'
        f"<ul>{''.join(mistakes)}</ul></details>"
    )


def _shapes(trial: Trial, scale: float) -> Iterator[str]:
    def bar(row: int, start: float, end: float, kind: str, text: str, hint: str) -> str:
        left, width, top = start * scale, max((end - start) * scale, 2), row * _ROW_HEIGHT
        words = escape(text[: max(int((width - 4) / _LETTER), 0)])
        return (
            f'<g><title>{escape(hint)}</title><rect class="{kind}" x="{left:.0f}" y="{top + 2}" width="{width:.0f}"'
            f' height="{_ROW_HEIGHT - 4}"/><text x="{left + 3:.0f}" y="{top + 15}">{words}</text></g>'
        )

    floor = 3 * _ROW_HEIGHT + _BELIEF_HEIGHT
    for second in range(0, int(trial.duration) + 1, 1 if scale > 2 * _LEAST_SCALE else 2):
        yield f'<path class="grid" d="M{second * scale:.0f} 0V{floor + 5}"/>'
        yield f'<text x="{second * scale + 3:.0f}" y="{floor + 14}">{second // 60}:{second % 60:02}</text>'
    for truth in trial.truths:
        yield bar(0, truth.start, truth.end, "shown", truth.label, truth.label)
    for pair in trial.pairs:
        if event := pair.event:
            yield bar(1, event.start, event.end, "wrong" if pair.is_mistake else "right", event.label, pair_text(pair))
            yield f'<path class="decided" d="M{event.decided * scale:.0f} {_ROW_HEIGHT}v{_ROW_HEIGHT}"/>'
    for (start, part), end in _lasting(trial.timeline.parts, trial.duration):
        if part != "rest":
            yield bar(2, start, end, part, "", part)
    for (start, label, belief), end in _lasting(trial.timeline.beliefs, trial.duration):
        if label:
            height = belief * (_BELIEF_HEIGHT - 4)
            place = f'x="{start * scale:.1f}" y="{floor - height:.0f}" width="{(end - start) * scale:.1f}"'
            hint = f"<title>{escape(label)} {belief:.0%}</title>"
            yield f'<rect class="belief" {place} height="{height:.0f}">{hint}</rect>'


def _lasting(entries: Sequence[Any], duration: float) -> Iterator[tuple[Any, float]]:
    """Each entry with the time at which the next one starts."""
    return zip(entries, [*(entry[0] for entry in entries[1:]), duration], strict=False)
