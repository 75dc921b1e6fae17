"""The examples of docs/extending.md, taken from the page, on generated hands."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from manual import ROOT, blocks
from test_fed_hands import performed

PYTHON, TABLE_LINES = ([block for page, block in blocks(kind) if page == "extending.md"] for kind in ("python", "text"))


@pytest.fixture(scope="module")
def clone(taught, tmp_path_factory):
    """A copy of the package with the page's files and lines added, beside examples and a session."""
    folder = shutil.copytree(taught, tmp_path_factory.mktemp("extending") / "clone")
    shutil.rmtree(folder / "examples/cross")  # hands that overlap are one patch
    shutil.copytree(ROOT / "bimanual_ros", folder / "bimanual_ros")
    for block in PYTHON:
        if named := re.match(r"# (\S+\.py)\n", block):
            (path := folder / named[1]).parent.mkdir(exist_ok=True)
            path.with_name("__init__.py").touch()
            path.write_text(block)
    for block in TABLE_LINES:
        name, table, line = re.fullmatch(r"# (\S+), in (\w+)\n(.*\n)", block).groups()
        (folder / name).write_text((folder / name).read_text().replace(f"{table} = {{\n", f"{table} = {{\n{line}"))
    return folder


def python(folder, *words):
    return subprocess.check_output([sys.executable, "-m", *words], cwd=folder, text=True)


def test_fed_landmarks_are_taught_and_recognised():
    page = {}
    exec(next(block for block in PYTHON if "feed_hands" in block), page)
    model = page["taught"]((label, str(n), list(performed(label, n))) for label in ("spread", "lower") for n in (0, 1))
    assert page["recognised"](list(performed("lower", 9)), model) == ["lower"]


def test_the_detector_teaches_and_recognises_when_passed_in(clone):
    assert python(clone, "bimanual_ros.detection.patches") == "['spread', 'clap']\n"


@pytest.mark.parametrize("choice", ["--detector patches", "--detector threshold --scorer sketch"])
def test_one_line_in_a_table_brings_it_to_the_commands(clone, choice):
    python(clone, "bimanual_ros.cli", "train", "examples", "-o", "own.model", "--replace", *choice.split())
    events = python(clone, "bimanual_ros.cli", "run", "session.mp4", "--model", "own.model", "--json")
    assert [json.loads(line)["label"] for line in events.splitlines()] == ["spread", "clap"]
