"""The history's commands, on a tenth of a full history and on a full one. Its entries are of real gestures."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from bimanual_ros.config import Config
from bimanual_ros.graph_settings import NAMESPACE
from bimanual_ros.history import keeper
from bimanual_ros.history.correction import correct
from bimanual_ros.history.effects import effects
from bimanual_ros.history.explanation import explain
from bimanual_ros.history.page import page
from bimanual_ros.history.store import History, history_in
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import IGNORED_LABEL
from bimanual_ros.teaching.model_file import load_model
from bimanual_ros.teaching.revision import InUse
from timing.graph import HAS_ROS, correcting
from timing.inputs import Inputs
from timing.meters import Cost, call, command
from timing.report import GROWTH, Pair, Report, Sample

FULL = 2 * Config().graph.history_size  # events and rejections
ENTRY = "1"
PATIENCE = 600  # s for the writer


def commands(inputs: Inputs, report: Report) -> None:
    few = inputs.scaled(FULL // GROWTH)
    report.compare("keep the history", inputs.tracks, API=partial(_keeping, inputs.model))
    kept = History(inputs.tracks.small.path.with_suffix(".kept"))
    made = [(entry, kept.tracks(entry).rows) for entry in islice(cycle(kept.entries()[0]), few)]
    homes = Pair(f"{few} and {GROWTH * few} entries", *(_home(inputs, made * n) for n in (1, GROWTH)), "entry")
    copy = inputs.folder / "corrected.model"

    def corrected(history: History) -> None:
        before = InUse(load_model(copy))
        correct(copy, history, ENTRY, IGNORED_LABEL, (), Config().teaching, before)
        effects(history, before, load_model(copy))

    def at_home(work: Callable[[], Cost], home: Path) -> Cost:
        shutil.copy(inputs.model, copy)
        with patch.dict(os.environ, ROS_HOME=str(home)):
            return work()

    def ways(work: Callable[[History], object], *words: object) -> dict:
        return {
            "API": partial(at_home, lambda: call(work, history_in(None))),
            "command": partial(at_home, partial(command, *words)),
        }

    def explained(history: History) -> None:
        page(explain(history, history.find(ENTRY)))

    report.compare("history", homes, **ways(History.entries, "history"))
    report.compare("explain", homes, **ways(explained, "explain", ENTRY, "--html", inputs.folder / "entry.html"))
    service = partial(correcting, inputs.model, entry=ENTRY, label=IGNORED_LABEL) if HAS_ROS else None
    report.compare("correct", homes, **ways(corrected, "correct", ENTRY, IGNORED_LABEL, "--model", copy), ROS=service)


def _keeping(model: Path, source: Path) -> Cost:
    """What the fusion node and its writer do to keep the history of these tracks, in a folder beside them."""
    history, results = History(source.with_suffix(".kept")), list(Pipeline(model).run(source))
    history.clear()

    def keep() -> None:
        kept = keeper.Keeper(history, FULL, model, (), replayed=False)
        for result in results:
            kept.add_tracks(result.tracks)
            kept.step(result.segment, result.outcome)
        kept.close(patience=PATIENCE)

    with patch.object(keeper, "MOST_WAITING", len(results)):  # the frames come far faster than from a camera
        return call(keep)


def _home(inputs: Inputs, entries: list[tuple]) -> Sample:
    """A ROS_HOME with that history."""
    home = inputs.folder / f"home{len(entries)}"
    history = History(home / "bimanual_ros" / NAMESPACE)
    for entry, rows in entries:
        history.add(entry, rows, len(entries))
    return Sample(home, len(entries))
