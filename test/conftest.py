import signal
from pathlib import Path

import pytest

from bimanual_ros.libraries import set_library_defaults

set_library_defaults()
# A background job ignores Ctrl-C, and so would every program that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared_data" in item.fixturenames:
            item.add_marker("shared_data")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the shared clips and bags are not at ../shared/data")
    return folder


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """A folder with generated `examples/`, their `gestures.model`, and a fresh `session.mp4` with `labels.csv`."""
    from recordings import write_lesson

    from bimanual_ros.cli.main import main

    folder = write_lesson(tmp_path_factory.mktemp("taught"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(["train", "examples", "--output", "gestures.model", "--detector", "threshold"]) == 0
    return folder
