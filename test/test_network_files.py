"""Obtaining the networks' files. The real pip downloads here, from a folder that stands for the index."""

import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from bimanual_ros.cli.main import main
from bimanual_ros.detection.landmarks.networks.files import FILES, PALM, networks_folder
from bimanual_ros.errors import InputError

NAMES = sorted(file.name for file in FILES)


@pytest.fixture(scope="module")
def genuine():
    return networks_folder()


@pytest.fixture
def index(genuine, tmp_path, monkeypatch):
    """An empty cache, and an empty folder as the only place where pip looks."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    return tmp_path / "index"


def publish(index, genuine, altered=None):
    with zipfile.ZipFile(index / "mediapipe-0.10.21-cp312-cp312-manylinux_2_28_x86_64.whl", "w") as wheel:
        wheel.writestr(
            "mediapipe-0.10.21.dist-info/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
        )
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0")
        for file in FILES:
            content = b"other" if file is altered else (genuine / file.name).read_bytes()
            wheel.writestr(f"mediapipe/modules/{file.member}", content)


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def test_first_users_at_once_all_get_whole_files_and_later_ones_need_no_index(index, genuine):
    publish(index, genuine)
    with ThreadPoolExecutor() as pool:
        (folder,) = set(pool.map(networks_folder, [""] * 2))
    assert listing(folder) == NAMES
    shutil.rmtree(index)
    assert networks_folder() == folder


def test_a_damaged_file_in_the_cache_is_replaced(index, genuine, tmp_path):
    publish(index, genuine)
    cache = shutil.copytree(genuine, tmp_path / "cache/bimanual_ros/networks")
    (cache / PALM.name).write_bytes(b"cut short")
    assert PALM.is_intact_in(networks_folder())


def test_a_file_with_another_checksum_is_never_kept(index, genuine, tmp_path):
    publish(index, genuine, altered=PALM)
    with pytest.raises(InputError, match=f"{PALM.name} has the wrong SHA-256"):
        networks_folder()
    assert not list((tmp_path / "cache").rglob(PALM.name))


def test_offline_the_error_is_one_line_that_says_what_to_copy_where(index, tmp_path):
    with pytest.raises(InputError) as raised:
        networks_folder()
    message = str(raised.value)
    assert "\n" not in message and "bimanual download-networks" in message and all(name in message for name in NAMES)
    assert message.endswith(str(tmp_path / "cache/bimanual_ros/networks"))


@pytest.mark.parametrize("cause", ["missing", "damaged"])
def test_a_model_dir_is_checked_and_never_written(genuine, tmp_path, cause):
    if cause == "damaged":
        (tmp_path / PALM.name).write_bytes(b"cut short")
    with pytest.raises(InputError, match=f"{PALM.name}: {cause}"):
        networks_folder(str(tmp_path))
    assert len(listing(tmp_path)) == (cause == "damaged")


def test_the_command_fills_a_folder_that_serves_as_model_dir(index, genuine, tmp_path):
    publish(index, genuine)
    assert main(["download-networks", str(tmp_path / "for the robot")]) == 0
    assert listing(networks_folder(str(tmp_path / "for the robot"))) == NAMES


def test_the_command_names_a_folder_that_cannot_be_made(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["download-networks", str(tmp_path / "file")]) != 0
    assert str(tmp_path / "file") in capsys.readouterr().err


def test_an_environment_without_pip_can_download(index, genuine, tmp_path, pytestconfig):
    publish(index, genuine)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    script = "from bimanual_ros.detection.landmarks.networks.files import networks_folder; networks_folder()"
    subprocess.run([tmp_path / "bare/bin/python", "-E", "-c", script], check=True, cwd=pytestconfig.rootpath)
    assert listing(tmp_path / "cache/bimanual_ros/networks") == NAMES
