"""An explanation as one HTML page that loads nothing and runs no script."""

import html
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from string import Template

import numpy as np

from bimanual_ros.history.comparison import Stretch, stretch_of
from bimanual_ros.history.entries import as_text
from bimanual_ros.history.explanation import Check, Explanation
from bimanual_ros.history.figures import Figure
from bimanual_ros.records.segments import PARTS

STILLS, WHOLE_STILLS = 6, 8
_WIDTH, _HEIGHT, _AXIS = 940, 70, 20  # px of the timeline
_RATIO_KEY = '<p class="key">A number is a log likelihood ratio: above 0 it speaks for the gesture.</p>'
_BAR = 9  # px for a log ratio of 1
_LONGEST_BAR = 110  # px; as in page.html


def page(explanation: Explanation) -> str:
    comparison, tracks = explanation.comparison, explanation.tracks
    sides = {"This movement": comparison.movement if comparison else stretch_of(tracks, *explanation.entry.span)}
    if comparison:
        sides[f"Example {comparison.name}"] = comparison.example
    figures = {name: Figure(stretch) for name, stretch in sides.items()}
    side, ticks = max(each.side for each in figures.values()), max(len(each.rows) for each in sides.values())
    return Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8")).substitute(
        title=_text(explanation.title),
        summary=_paragraphs(explanation.summary),
        animations="".join(
            f"<figure>{figure.animated(side, ticks)}<figcaption>{_text(name)}</figcaption></figure>"
            for name, figure in figures.items()
        ),
        checks="".join(map(_check, explanation.checks)),
        ratio_key=_RATIO_KEY * any(check.evidence is not None for check in explanation.checks),
        stills=_stills(explanation, figures, side, len(sides["This movement"].rows)),
        label=_text(explanation.entry.label),
        timeline=_timeline(explanation, sides["This movement"]),
        advice=_paragraphs(explanation.advice),
    )


def _text(text: str) -> str:
    return html.escape(as_text(text))


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(re.sub("`(bimanual [^`]*)`", r"<code>\1</code>", f"<p>{_text(line)}</p>") for line in lines)


def _check(check: Check) -> str:
    verdict, bar = check.verdict, "<td><td>"
    if check.evidence is not None:
        width = min(abs(check.evidence) * _BAR, _LONGEST_BAR)
        bar = (
            f'<td class="number">{check.evidence:+.1f}<td><div class="bar {verdict}" style="width:{width:.0f}px"></div>'
        )
    return f'<tr><th>{_text(check.what)}<td><b class="{verdict}">{verdict}</b>{bar}<td>{_text(check.remark)}'


def _stills(explanation: Explanation, figures: dict[str, Figure], side: float, count: int) -> str:
    rows, ticks = [], [_spread(count, STILLS)]
    if comparison := explanation.comparison:
        taught = _spread(len(comparison.example.rows), STILLS)
        ticks = [ticks[0], taught]
        if any(check.part for check in explanation.checks):
            ticks[0] = comparison.matched[taught].tolist()
            rows.append(
                ("", [_part_heading(PARTS[part], explanation.checks) for part in comparison.part_of_tick[taught]])
            )
    for (name, figure), own in zip(figures.items(), ticks, strict=True):
        rows.append((name, [figure.still(tick, side) for tick in own]))
    return "".join(f"<tr><th>{_text(name)}<td>{'<td>'.join(cells)}" for name, cells in rows)


def _spread(count: int, stills: int) -> list[int]:
    """The middle tick of each of so many equal pieces."""
    return [(2 * index + 1) * count // (2 * stills) for index in range(stills)]


def _part_heading(part: str, checks: Iterable[Check]) -> str:
    if not (own := [check for check in checks if check.part == part]):
        return part
    verdict = own[0].verdict
    if ratios := [check.evidence for check in own if check.evidence is not None]:
        verdict = Check(part, sum(ratios) > 0, sum(ratios)).verdict
    return f'<b class="{verdict}">{part}: {verdict}</b>'


def _timeline(explanation: Explanation, compared: Stretch) -> str:
    first, last = explanation.tracks.rows["time"][[0, -1]].tolist()
    whole = Figure(stretch := stretch_of(explanation.tracks, first, last))
    stills = "".join(whole.still(tick, whole.side) for tick in _spread(len(stretch.rows), WHOLE_STILLS))
    shapes = "".join(_timeline_shapes(explanation, compared, first, last))
    return f'<div class="whole">{stills}</div><svg role="img" viewBox="0 0 {_WIDTH} {_HEIGHT + _AXIS}">{shapes}</svg>'


def _timeline_shapes(explanation: Explanation, compared: Stretch, first: float, last: float) -> Iterator[str]:
    def x(time: float) -> float:
        return round((time - first) / (last - first) * _WIDTH, 1)

    entry = explanation.entry
    for name, (start, end) in (("movement", entry.movement), ("compared", compared.rows["time"][[0, -1]].tolist())):
        yield f'<rect class="{name}" x="{x(start)}" width="{x(end) - x(start):.1f}" height="{_HEIGHT}"/>'
    for second in np.arange(0, last - first, 0.5):
        yield f'<path class="grid" d="M{x(first + second)} 0V{_HEIGHT + 5}"/>'
        yield f'<text x="{x(first + second) + 3}" y="{_HEIGHT + 15}">{second:g} s</text>'
    steps = "".join(f"H{x(time)}V{_HEIGHT - belief * (_HEIGHT - 2):.0f}" for time, belief in entry.beliefs)
    yield f'<path class="belief" d="M0 {_HEIGHT}{steps}H{_WIDTH}"/>'
