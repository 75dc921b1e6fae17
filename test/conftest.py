import os
from pathlib import Path

import pytest

from bimanual_ros.cli.main import LIBRARY_DEFAULTS

for name, value in LIBRARY_DEFAULTS.items():  # before any test imports NumPy or OpenCV
    os.environ.setdefault(name, value)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the shared clips and bags are not at ../shared/data")
    return folder
