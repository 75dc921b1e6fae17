"""The parts of speed.py. They write their inputs and start the graph with the tests' own helpers."""

import sys
from pathlib import Path

from bimanual_ros.libraries import set_library_defaults

ROOT = Path(__file__).resolve().parents[2]
set_library_defaults()
sys.path += [str(ROOT / "test"), str(ROOT / "test/ros")]
