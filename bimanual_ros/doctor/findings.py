"""What a check found."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["ok", "warning", "FAULT"]


@dataclass(frozen=True)
class Finding:
    level: Level
    subject: str
    text: str
    remedy: str = ""


def ok(subject: str, text: str) -> Finding:
    return Finding("ok", subject, text)


def warning(subject: str, text: str, remedy: str) -> Finding:
    """It works, but less well than it could, or a part is missing that not everyone needs."""
    return Finding("warning", subject, text, remedy)


def fault(subject: str, text: str, remedy: str) -> Finding:
    """Gestures will be missed, or something that was asked for will not work."""
    return Finding("FAULT", subject, text, remedy)


def has_fault(findings: list[Finding]) -> bool:
    return any(finding.level == "FAULT" for finding in findings)
