"""A model file may come from anywhere, and must not be able to exhaust the memory."""

import io
import json
import tracemalloc
import zipfile

import numpy as np
import pytest

from bimanual_ros.errors import InputError
from bimanual_ros.teaching import model_archive
from bimanual_ros.teaching.model_file import load_model, save_model


def stored(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def claiming(shape, kind="<f8"):
    np.lib.format.write_array_header_1_0(
        content := io.BytesIO(), {"descr": kind, "fortran_order": False, "shape": shape}
    )
    return content.getvalue()


@pytest.fixture
def altered(taught, tmp_path):
    def altered(entries=(), compression=zipfile.ZIP_DEFLATED, **fields):
        with np.load(taught / "gestures.model") as old, zipfile.ZipFile(tmp_path / "a.model", "w", compression) as new:
            header = stored(json.dumps(json.loads(str(old["header"])) | fields))
            for name, content in (
                {name: stored(old[name]) for name in old} | {"header": header} | dict(entries)
            ).items():
                new.writestr(f"{name}.npy", content)
        return tmp_path / "a.model"

    return altered


def refusal(path):
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as refused:
            [len(example.tracks) for example in load_model(path).examples]
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
    assert str(refused.value).count(str(path)) == 1
    return str(refused.value)


def test_a_model_that_is_only_packed_again_opens(altered):
    assert load_model(altered()).labels == ("clap", "cross", "spread")


@pytest.mark.parametrize("name", ["header", "fitted/means", "examples/0"])
@pytest.mark.parametrize("claim", [((10**13,),), ((10**8,),), ((10**12, 0),), ((10**8,), "|V0")])
def test_an_array_that_claims_more_than_it_holds_is_refused(altered, name, claim):
    assert "claims an array" in refusal(altered({name: claiming(*claim)}))


def test_a_header_that_unpacks_to_too_much_is_refused(altered):
    assert "too large" in refusal(altered(padding=" " * (model_archive.LARGEST_HEADER // 4)))


@pytest.mark.parametrize("limit", ["LARGEST_EXAMPLES", "LARGEST_REST"])
def test_a_model_that_unpacks_to_too_much_is_neither_opened_nor_saved(taught, tmp_path, monkeypatch, limit):
    model = load_model(taught / "gestures.model")
    monkeypatch.setattr(model_archive, limit, 1000)
    assert "too large" in refusal(taught / "gestures.model")
    with pytest.raises(InputError, match="too large"):
        save_model(model, tmp_path / "a.model")


def test_small_rows_that_would_grow_as_they_are_read_are_refused(altered):
    assert "too large" in refusal(altered({"examples/0": stored(np.zeros(10**7, [("occlusion_alarm", "?")]))}))


def test_hands_of_a_huge_kind_are_refused(altered):
    kind = {"name": "big", "groups": [{"name": "all", "length": 10**8, "width": 1}], "handed": []}
    assert "describes a hand by" in refusal(altered(hand_kind=json.dumps(kind)))


@pytest.mark.parametrize("name", ["fitted/lengths", "fitted/gestures", "fitted/means", "examples/0"])
@pytest.mark.parametrize("fitting", [{}, {"fitting": 0}])
def test_arrays_that_make_no_sense_are_refused(altered, name, fitting):
    entries = {name: stored(np.full(3, 10**8))}
    if fitting:
        entries["examples/0"] = stored(np.zeros((3, 3)))
    assert "damaged" in refusal(altered(entries, **fitting))


def test_a_compression_that_cannot_be_bounded_and_an_endless_file_are_refused(altered):
    assert "not a model" in refusal(altered(compression=zipfile.ZIP_BZIP2))
    assert "not a model" in refusal("/dev/zero")
