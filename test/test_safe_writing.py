"""How a model's file changes."""

import os
import stat
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from full_disk import room_for

from bimanual_ros.errors import InputError
from bimanual_ros.teaching.safe_writing import locked, previous_version, remove, restore, write

NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a file for another user")


@pytest.fixture
def path(tmp_path):
    write(path := tmp_path / "model", b"first")
    return path


def test_changes_under_the_lock_never_overlap(path):
    def append(_):
        with locked(path):
            write(path, path.read_bytes() + b"+")

    with ThreadPoolExecutor(20) as threads:
        list(threads.map(append, range(20)))
    assert path.read_bytes() == b"first" + b"+" * 20


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_the_file_and_its_previous_version_keep_the_mode(path, mode):
    path.chmod(mode)
    write(path, b"second")
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, previous_version(path))] == [mode, mode]


@as_root
def test_root_leaves_the_file_with_its_owner(path):
    os.chown(path, NOBODY, NOBODY)
    write(path, b"second")
    assert {(each.stat().st_uid, each.stat().st_gid) for each in path.parent.iterdir()} == {(NOBODY, NOBODY)}


@as_root
def test_another_user_cannot_take_the_file_over():
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "model"), b"first")
        path.chmod(0o666)
        path.parent.chmod(0o777)
        os.seteuid(NOBODY)
        try:
            with pytest.raises(InputError, match="belongs to another user"):
                write(path, b"second")
        finally:
            os.seteuid(0)


@pytest.mark.parametrize("change", [lambda path: write(path, b"third"), remove, restore])
def test_a_read_only_file_is_refused(path, change):
    write(path, b"second")
    path.chmod(0o444)
    with pytest.raises(InputError, match="model: is read-only"):
        change(path)
    assert (path.read_bytes(), previous_version(path).read_bytes()) == (b"second", b"first")


def test_a_full_disk_leaves_both_versions_and_nothing_else(path):
    write(path, b"second")
    with room_for(5), pytest.raises(InputError, match="model: File too large"):
        write(path, b"third")  # which fits, where the copy of the second does not
    assert sorted(each.read_bytes() for each in path.parent.iterdir()) == [b"first", b"second"]


def test_a_removed_file_is_brought_back(path):
    remove(path)
    assert not path.exists()
    restore(path)
    assert path.read_bytes() == b"first"


def test_a_link_keeps_pointing_at_the_model(path):
    (link := path.with_name("link")).symlink_to(path)
    write(link, b"second")
    restore(path)
    restore(link)
    assert link.is_symlink() and path.read_bytes() == b"second"


def test_what_is_no_regular_file_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(InputError, match="pipe: is not a regular file"):
        write(pipe, b"first")
