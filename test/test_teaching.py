"""Teaching, its findings, and the model file."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from performances import TAUGHT, announced, example, labels, model_of, shown

from bimanual_ros.errors import InputError
from bimanual_ros.recognition.examples import Example
from bimanual_ros.teaching import model_file
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.review import review
from bimanual_ros.teaching.training import teach, teach_and_review


@pytest.fixture
def saved(tmp_path):
    save_model(model_of(), path := tmp_path / "gestures.model")
    return path


def rewrite(path, **changes):
    with np.load(path) as archive:
        arrays = dict(archive)
    arrays["header"] = np.array(json.dumps(json.loads(str(arrays["header"])) | changes))
    with path.open("wb") as file:
        np.savez(file, **arrays)


def test_a_stored_model_gives_the_same_events_and_can_be_taught_again(saved):
    model, tracks = load_model(saved), shown("spread", "clap")[0]
    assert (model.id, model.labels, model.options) == (model_of().id, TAUGHT, model_of().options)
    assert announced(model, tracks) == announced(model_of(), tracks) != []
    again = teach([each for each in model.examples if each.label != "clap"], model.options)
    assert labels(again, tracks) == ["spread"]
    assert again.id != model.id


def test_a_model_fitted_by_another_release_is_taught_again_from_its_examples(saved):
    save_model(replace(model_of(), fitted={"of another kind": np.zeros(3)}), saved)
    rewrite(saved, fitting=0)
    assert labels(load_model(saved), shown("spread", "clap")[0]) == ["spread", "clap"]


def test_a_newer_model_says_so(saved):
    rewrite(saved, version=model_file.FORMAT_VERSION + 1)
    with pytest.raises(InputError, match=r"gestures\.model: .*newer release"):
        load_model(saved)


@pytest.mark.parametrize("seed", range(12))
def test_a_truncated_or_damaged_model_is_refused_or_whole(saved, seed):
    rng, content = np.random.default_rng(seed), bytearray(saved.read_bytes())
    place = rng.integers(len(content))
    content[place:] = b"" if seed % 2 else bytes([content[place] ^ 0xFF]) + content[place + 1 :]
    saved.write_bytes(content)
    try:
        model = load_model(saved)
    except InputError as error:
        assert "gestures.model: " in str(error)
    else:  # the byte was one that a zip file does not use
        assert seed % 2 == 0 and model.fitted.keys() == model_of().fitted.keys()


def test_foreign_files_are_refused(tmp_path):
    np.savez(tmp_path / "other.npz", weights=np.ones(3))
    np.savez(tmp_path / "pickled.npz", header=np.array({"format": "x"}, object))
    (tmp_path / "text").write_text("hello")
    (tmp_path / "empty").touch()
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=f"{path.name}: is not a model file"):
            load_model(path)


def test_a_failed_write_leaves_the_old_model(saved, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        save_model(model_of(takes=1), saved)
    assert load_model(saved).id == model_of().id
    assert list(saved.parent.iterdir()) == [saved]


def test_running_a_model_imports_none_of_the_training_libraries(saved):
    program = (
        "import sys; from bimanual_ros.pipeline import Pipeline; Pipeline(sys.argv[1]);"
        "print({'sklearn', 'hmmlearn', 'scipy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program, saved], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "set()"


def without(frames, side, start=0.0, end=99.0):
    def kept(frame):
        return tuple(hand for hand in frame.hands if side not in (hand.side, "both"))

    return [replace(frame, hands=kept(frame)) if start <= frame.moment.time <= end else frame for frame in frames]


@pytest.mark.parametrize(
    ("frames", "cause"),
    [(lambda: without(shown("spread")[0], "both"), "no hand was found"), (list, "it is shorter than")],
)
def test_an_example_that_teaches_nothing_is_named(frames, cause):
    with pytest.raises(InputError, match=f"spread/bad.mp4: {cause}"):
        teach([example("spread", 0), Example("spread", "bad.mp4", frames())])


@pytest.mark.parametrize("seed", range(12))
def test_any_glimpse_of_a_hand_can_be_taught_and_reviewed(seed):
    rng, frames = np.random.default_rng(seed), shown("clap")[0]
    start, length = rng.uniform(0, 3), rng.choice([0.1, 0.2, 0.6])
    glimpse = Example("clap", "glimpse", without(without(frames, "both", end=start), "both", start + length))
    model = teach([glimpse, *[example("clap", 0)] * (seed % 2)])
    assert all(np.isfinite(array).all() for array in model.fitted.values())
    assert {finding.label for finding in review(model)} <= {"clap"}


def test_good_examples_draw_no_finding():
    assert review(model_of()) == []


def test_an_odd_example_is_named():
    examples = [*(example("spread", take) for take in range(3)), example("cross", 7, filed_as="spread")]
    assert [(each.example, each.text) for each in review(teach(examples))] == [
        ("7", "is unlike the other examples of this gesture")
    ]


def test_an_example_that_lost_a_hand_is_named():
    tracks, (span,) = shown("cross")
    lost = Example("cross", "lost", without(tracks, "left", span.start + 0.3, span.end - 0.2))
    (finding,) = review(teach([lost]))
    assert finding.example == "lost" and "the left hand was lost" in finding.text


def test_gestures_that_look_alike_are_named():
    twins = [example("spread", take, filed_as="widen") for take in (3, 4)]
    findings = review(teach([*model_of().examples, *twins]))
    assert [(each.label, each.text) for each in findings] == [("spread", "looks like widen; the two may be confused")]


def test_a_look_alike_is_named_among_more_gestures_than_are_compared(monkeypatch):
    monkeypatch.setattr("bimanual_ros.teaching.review.COMPARED_GESTURES", 1)
    twins = [example("cross", take, filed_as="pass") for take in (3, 4)]
    model, findings = teach_and_review([*model_of().examples, *twins], model_of().options)
    assert list(map(str, findings)) == ["cross: looks like pass; the two may be confused"]
    assert review(model) == findings
