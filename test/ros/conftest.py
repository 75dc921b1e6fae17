import os

import pytest

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # messages then refuse a value of the wrong type, as Humble's always do
pytest.importorskip("bimanual_ros.msg", reason="the ROS messages are not built; scripts/test builds them")

import scenario
from running import LARGE_IMAGES, Probe, isolate

from bimanual_ros.ros.transport import profile_variable


@pytest.fixture(scope="module", autouse=True)
def own_domain(tmp_path_factory):
    before = os.environ.copy()
    isolate()
    os.environ["ROS_HOME"] = str(tmp_path_factory.mktemp("ros_home"))
    os.environ[profile_variable()] = str(LARGE_IMAGES)  # the tests are camera drivers
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return scenario.write_model(tmp_path_factory.mktemp("model") / "gestures.model")


@pytest.fixture(scope="session")
def bag(tmp_path_factory):
    return scenario.write_shown(tmp_path_factory.mktemp("bag") / "shown")


@pytest.fixture
def probe():
    with Probe() as probe:
        yield probe
