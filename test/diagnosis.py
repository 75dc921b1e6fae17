"""Spoil a clip, and read what `bimanual doctor` prints."""

import re
from typing import NamedTuple

import cv2

from bimanual_ros.cli.main import main
from bimanual_ros.doctor import examination


class Diagnosis(NamedTuple):
    status: int
    findings: list  # of level, subject, text and remedy

    @classmethod
    def of(cls, status, output):
        findings = re.findall(r"^(ok|warning|FAULT) +(\w+) +(.*)(?:\n +-> (.*))?", output, re.MULTILINE)
        assert all(bool(remedy) == (level != "ok") for level, *_, remedy in findings), output
        assert status == any(level == "FAULT" for level, *_ in findings), output
        return cls(status, findings)

    def at(self, level):
        """By subject: its texts and remedies."""
        said = {}
        for _, subject, text, remedy in (each for each in self.findings if each[0] == level):
            said[subject] = f"{said.get(subject, '')} {text} {remedy}".strip()
        return said

    @property
    def faults(self):
        return self.at("FAULT")

    @property
    def warnings(self):
        return self.at("warning")


def in_process(capsys, monkeypatch):
    """The command without the middleware's check, which takes seconds and has tests of its own."""
    monkeypatch.setattr(examination, "check_middleware", lambda is_needed: ())
    return lambda *words: Diagnosis.of(main(["doctor", *map(str, words)]), capsys.readouterr().out)


def dimmed(images, gain):
    return [cv2.convertScaleAbs(image, alpha=gain) for image in images]


def farther(images, scale):
    view = cv2.getRotationMatrix2D((320, 240), 0, scale)
    blurred = (cv2.GaussianBlur(image, (0, 0), 0.4 / scale) for image in images)
    return [cv2.warpAffine(image, view, (640, 480), borderValue=(130,) * 3) for image in blurred]
