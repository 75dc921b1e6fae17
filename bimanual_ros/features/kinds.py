"""A kind of hand as text, for model files and messages. Neither can carry code, so kinds that have some stand here."""

import json
from dataclasses import asdict
from functools import lru_cache

from bimanual_ros.errors import InputError
from bimanual_ros.features.blobs import BLOBS
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.records.hand_kind import Group, HandKind

KINDS = {kind.name: kind for kind in (LANDMARKS, BLOBS)}


def kind_text(kind: HandKind) -> str:
    """The name of one of `KINDS`, or else the whole description as JSON."""
    if KINDS.get(kind.name) == kind:
        return kind.name
    if type(kind) is not HandKind:
        raise InputError(f"hand kind {kind.name}: a subclass of HandKind can be stored only once it stands in KINDS")
    return json.dumps(asdict(kind))


@lru_cache
def read_kind(text: str) -> HandKind:
    if text in KINDS:
        return KINDS[text]
    try:
        given = json.loads(text)
        groups = tuple(Group(**group) for group in given["groups"])
        return HandKind(**given | {"groups": groups, "handed": tuple(given["handed"])})
    except (ValueError, LookupError, TypeError):
        raise InputError(f"its hands are of the kind {text[:40]!r}, which this release does not know") from None


def unstated_kind(detector: str) -> HandKind:
    """Models of format 2, and bags of that time, name only their detector."""
    return LANDMARKS if detector == "learned" else BLOBS
