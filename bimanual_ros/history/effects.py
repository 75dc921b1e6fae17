"""What a change of the model does to the history's entries and to the model's own examples."""

from collections.abc import Iterator
from contextlib import suppress

from bimanual_ros.errors import InputError
from bimanual_ros.history.entries import as_text
from bimanual_ros.history.replay import Replay, decided_as
from bimanual_ros.history.store import History
from bimanual_ros.recognition.examples import POSTURE_PREFIX
from bimanual_ros.recognition.model import Model
from bimanual_ros.teaching.revision import InUse

Change = tuple[str, list[str], list[str]]  # of what, and the gestures in it before and after


def effects(history: History, graph: InUse, model: Model | None) -> tuple[str, ...]:
    """A line for each thing that `model` decides otherwise than the one that the graph had, and one that counts."""
    before, after = Replay(graph.model, graph), Replay(model, graph)
    entries, examples = list(_entries(history, before, after)), list(_examples(before, after))
    lines = [
        f"{name}: was {decided_as(old)}, is now {decided_as(new)}"
        for name, old, new in entries + examples
        if old != new
    ]
    changed, of_them = (sum(old != new for _, old, new in each) for each in (entries, examples))
    counts = f"{changed} of {len(entries)} in the history, {of_them} of {len(examples)} among the other examples"
    return (f"Decided otherwise now: {counts}.", *map(as_text, lines))


def _entries(history: History, before: Replay, after: Replay) -> Iterator[Change]:
    for entry in history.entries()[0]:
        with suppress(InputError):  # `bimanual history` names a damaged one
            if before.can_decide(tracks := history.tracks(entry)) and after.can_decide(tracks):
                frames = list(tracks)
                labels = (each.labels(frames, entry.movement) for each in (before, after))
                yield f"entry {entry.id} ({entry.when})", next(labels), next(labels)


def _examples(before: Replay, after: Replay) -> Iterator[Change]:
    known = {(each.label, each.name) for each in before.model.examples} if before.model else set()
    for example in after.model.examples if after.model else ():
        if (example.label, example.name) in known and not example.label.startswith(POSTURE_PREFIX):
            frames = list(example.tracks)
            yield f"example {example.label}/{example.name}", before.labels(frames), after.labels(frames)
