"""The manual's pages, and the code in them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    fence = re.compile(rf"^```(?:{language})\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [(page.name, block) for page in PAGES for block in fence.findall(page.read_text(encoding="utf-8"))]


def commands(block, program="bimanual"):
    """The words after `program`, for each line that calls it."""
    found = re.findall(rf"(?:^|&& )\S*\b{program} ([^&|>\n]+)", block.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(command, comments=True) for command in found]
