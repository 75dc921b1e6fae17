"""The manual's `bimanual` commands, Python, YAML and CSV, run on generated files with the names that it uses."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from manual import PAGES, ROOT, blocks, commands

from bimanual_ros import parallel
from bimanual_ros.cli.main import main, parse
from bimanual_ros.config import Config, load_config
from bimanual_ros.evaluation.labels import read_labels
from bimanual_ros.sources.camera import is_camera

# These need a camera, the ROS graph or a download, or have a test of their own; here they are only parsed.
PARSED_ONLY = ("teach", "download-networks", "demo", "doctor")


def each(found):
    assert found
    return pytest.mark.parametrize("block", [pytest.param(block, id=page) for page, block in found])


@pytest.fixture
def reader(taught, tmp_path, monkeypatch):
    """A reader's folder. Its hands are generated silhouettes, so the default detector is `threshold`."""
    monkeypatch.chdir(shutil.copytree(taught, tmp_path / "reader"))
    shutil.copytree("examples/clap", "more_examples/clap")
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    original = Config.__init__
    monkeypatch.setattr(Config, "__init__", lambda self, **given: original(self, **{"detector": "threshold", **given}))


@each([(page, block) for page, block in blocks("sh|bash") if commands(block)])
def test_the_commands_run(reader, block, monkeypatch, tmp_path):
    if "--builtin" in block:  # these need landmarks, so the real default holds
        monkeypatch.undo()
        monkeypatch.chdir(tmp_path / "reader")
    for command in commands(block):
        arguments = parse(command)
        if command[0] not in PARSED_ONLY and not any(map(is_camera, vars(arguments).get("sources", ()))):
            assert main(command) == 0, command


@each(blocks("python"))
def test_the_python_runs(reader, block, monkeypatch, tmp_path):
    if re.search("feed_hands|detector=|builtin", block):  # it brings its own hands, so the real default holds
        monkeypatch.undo()
        monkeypatch.chdir(tmp_path / "reader")
    if re.search("rclpy|behaviour|bimanual_ros.msg", block):
        pytest.importorskip("bimanual_ros.msg", reason="this example needs the colcon build")
    Path("example.py").write_text(block, encoding="utf-8")
    runpy.run_path("example.py", run_name="__main__")


@each(blocks("yaml"))
def test_the_settings_files_load(tmp_path, block):
    (tmp_path / "example.yaml").write_text(block, encoding="utf-8")
    assert load_config(tmp_path / "example.yaml").given


@each(blocks("csv"))
def test_the_label_files_load(tmp_path, block):
    (tmp_path / "labels.csv").write_text(block, encoding="utf-8")
    assert len(read_labels(tmp_path / "labels.csv", ["session.mp4"])["session.mp4"]) == block.count("\n") - 1


def test_the_settings_page_is_current():
    current = runpy.run_path(str(ROOT / "docs/make_settings.py"))["settings_page"]()
    assert (ROOT / "docs/settings.md").read_text(encoding="utf-8") == current, "run: python docs/make_settings.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections_name_a_heading(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    assert [(name, anchor) for name, anchor in links if anchor not in anchors(page.parent / (name or page.name))] == []
