import json
import os
import stat
import threading
import zipfile
from dataclasses import replace
from html.parser import HTMLParser
from itertools import chain

import numpy as np
import pytest
from full_disk import room_for
from performances import GESTURES, example, model_of, shown, tracks_of, with_moments

from bimanual_ros.builtin import performances as generated
from bimanual_ros.builtin.settings import BUILTIN_LABELS
from bimanual_ros.builtin.stage import segmenter_for
from bimanual_ros.cli.main import main
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.features.packed import pack
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.history.comparison import Comparison, stretch_of
from bimanual_ros.history.episodes import CONTEXT
from bimanual_ros.history.keeper import MOST_WAITING, Keeper
from bimanual_ros.history.replay import Replay
from bimanual_ros.history.store import History, graph_folder
from bimanual_ros.scenes.hand_model import POSE, POSES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.revision import InUse
from bimanual_ros.teaching.safe_writing import locked
from bimanual_ros.teaching.training import teach

TAUGHT = ("cross", "pull down", "spread")
SHOWN = ("spread", "wave", "cross", "spread")  # the second is not taught


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def path(tmp_path):
    save_model(model_of(TAUGHT), tmp_path / "gestures.model")
    return tmp_path / "gestures.model"


@pytest.fixture
def history(path):
    return live(path, shown(*SHOWN)[0])


def feed(keeper, model, tracks, builtin=()):
    segmenter, fusion = segmenter_for(model, builtin), Fusion()
    for frame in tracks:
        keeper.add_tracks(frame)
        keeper.step(segment := segmenter.step(frame), fusion.step(segment))


def live(path, tracks, namespace="bimanual", size=100, replayed=False, builtin=()):
    """As one run of the graph."""
    keeper = Keeper(history := History(graph_folder(namespace)), size, path, builtin, replayed)
    feed(keeper, load_model(path) if path.exists() else None, tracks, builtin)
    keeper.close(patience=60)
    return history


def entries(history, kind=None):
    return [entry for entry in history.entries()[0] if kind in (None, entry.kind)]


def wave_in(history):
    span = shown(*SHOWN)[1][1]
    return next(
        each for each in entries(history, "rejection") if each.span[0] < (span.start + span.end) / 2 < each.span[1]
    )


def says(capsys, *words):
    assert main(list(map(str, words))) == 0, capsys.readouterr().err
    return capsys.readouterr().out


def refuses(capsys, *words):
    assert main(list(map(str, words))) == 1
    (line,) = capsys.readouterr().err.splitlines()
    return line


def decided(path, *labels, seed):
    return Replay(load_model(path), InUse()).labels(shown(*labels, seed=seed)[0])


def test_events_and_rejections_are_listed_in_order_and_their_tracks_replay_to_the_same_decision(history, path, capsys):
    listed = [json.loads(line) for line in says(capsys, "history", "--json").splitlines()]
    assert [each["id"] for each in listed] == list(range(1, len(listed) + 1))
    assert [each["label"] for each in listed if each["kind"] == "event"] == ["spread", "cross", "spread"]
    assert f"{wave_in(history).id}  {wave_in(history).when}  ignored: " in says(capsys, "history")
    assert says(capsys, "history", "--events", "-n", 2).count("%)\n") == 2
    replay = Replay(load_model(path), InUse())
    for entry in entries(history):
        assert replay.labels(history.tracks(entry), entry.movement) == [entry.label] * (entry.kind == "event")


def test_an_entry_s_movement_stops_short_of_the_gestures_around_it(path):
    first, second = entries(live(path, shown("spread", "cross", rest=0.1)[0]), "event")
    assert first.span[1] + CONTEXT > second.span[0]
    assert first.span[1] <= first.movement[1] <= second.span[0]
    assert first.span[1] <= second.movement[0] <= second.span[0]


def test_a_movement_does_not_reach_back_into_a_pose_that_was_still_held(tmp_path):
    stop, thumb = (generated.POSES[label] for label in ("stop", "thumbs_up"))
    frames = [stop] * 3 * generated.RATE + [thumb] * 2 * generated.RATE
    first, second = entries(live(tmp_path / "none.model", generated.tracks_of(frames), builtin=BUILTIN_LABELS), "event")
    assert first.span[1] < 1 and second.movement[0] > 2.9


def test_a_movement_that_a_new_stream_cuts_short_is_kept_with_the_old_stream_s_tracks(path):
    tracks, (span,) = shown("spread")
    half = [frame for frame in tracks if frame.moment.time < span.start + 0.7 * (span.end - span.start)]
    history = live(path, [*half, *with_moments(tracks[:3], stream=0)])
    (entry,) = entries(history)
    assert entry.reason == "interrupted" and entry.weights.completion > 0.5
    assert history.tracks(entry).rows["time"][-1] == half[-1].moment.time == pytest.approx(entry.span[1], abs=0.1)


def test_a_movement_that_a_new_operator_cuts_short_is_explained_so(path, capsys):
    tracks, (span,) = shown("spread")
    handover = span.start + 0.7 * (span.end - span.start)
    frames = [replace(each, view=replace(each.view, person=1 + (each.moment.time > handover))) for each in tracks]
    entry = entries(live(path, frames))[0]
    assert entry.reason == "interrupted" and "a new operator" in says(capsys, "explain", entry.id)


def test_a_glimpse_between_two_gaps_leaves_no_entry_that_cannot_be_explained(tmp_path, capsys):
    tracks = posed("stop")
    pieces = [with_moments(tracks[20 : 20 + length], stream=length) for length in (1, 2, 3, 4, 6, 12, 5)]
    kept = entries(live(tmp_path / "none.model", chain(*pieces), builtin=BUILTIN_LABELS))
    assert [entry.reason for entry in kept] == ["interrupted"]
    says(capsys, "explain", kept[0].id)


def test_no_silhouette_or_appearance_is_stored_and_only_the_user_can_read_the_rest(history):
    entry, frame = entries(history)[0], shown(*SHOWN)[0][40]
    assert pack([frame])["hands"]["silhouette"].any()
    assert not history.tracks(entry).rows["hands"]["silhouette"].any()
    seen = {"shape": np.ones(63), "silhouette": np.empty(0), "appearance": np.full(112, 7)}
    hands, view = tuple(replace(hand, **seen) for hand in frame.hands), replace(frame.view, hand_kind=LANDMARKS)
    history.folder.chmod(0o755)
    entry = history.add(replace(entry, hand_kind=LANDMARKS.name), pack([replace(frame, hands=hands, view=view)]), 100)
    stored = history.tracks(entry).rows["hands"]
    assert stored["shape"].all() and not stored["appearance"].any()
    assert stat.S_IMODE(history.folder.stat().st_mode) == 0o700
    for file in history.folder.iterdir():
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert zipfile.ZipFile(file).namelist() == ["entry.json", "tracks.npy"]


def test_neither_rejections_nor_replays_push_out_events_and_no_id_is_used_twice(path, capsys):
    history = live(path, shown("spread")[0], size=2)
    (event,) = entries(history, "event")
    for _ in range(4):
        live(path, shown("wave")[0], size=2)
        live(path, shown("cross")[0], size=2, replayed=True)
    shelves = [entry.shelf for entry in entries(history)]
    assert [shelves.count(each) for each in ("event", "rejection", "replayed-event")] == [1, 2, 2]
    assert history.find(str(event.id)) == history.find(event.event_id) == event
    last = history.find("last").id
    assert says(capsys, "history", "--clear").endswith(f": {len(shelves)} deleted\n")
    assert "nothing to list" in says(capsys, "history")
    assert min(entry.id for entry in entries(live(path, shown("spread")[0]))) == last + 1


def test_namespaces_are_kept_apart_and_the_only_one_needs_no_naming(path, capsys):
    live(path, shown("spread")[0], "robot1/bimanual")
    assert "spread" in says(capsys, "history", "--events")
    live(path, shown("cross")[0], "robot2/bimanual")
    assert "/robot1/bimanual, /robot2/bimanual; choose" in refuses(capsys, "history")
    listed = says(capsys, "history", "--events", "--namespace", "robot2")
    assert "cross" in listed and "spread" not in listed
    assert "only for /robot1/bimanual, /robot2/bimanual" in refuses(capsys, "history", "--namespace", "robot3")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file, content: file.write_bytes(content[:100]),
        lambda file, content: file.write_bytes(content[:60] + bytes(9) + content[69:]),
        lambda file, _: file.touch(),
        lambda file, _: file.mkdir(),
        lambda file, _: os.mkfifo(file),
    ],
    ids=["cut", "garbled", "empty", "folder", "pipe"],
)
def test_a_damaged_entry_is_named_and_costs_no_other(history, path, capsys, caplog, damage):
    count, file = len(entries(history)), next(history.folder.glob("*.event"))
    content = file.read_bytes()
    file.unlink()
    damage(file, content)
    assert len(says(capsys, "history").splitlines()) == count - 1 and str(file) in caplog.text
    assert str(file) in refuses(capsys, "explain", file.stem)
    assert "It is now announced" in says(capsys, "correct", wave_in(history).id, "cross", "--model", path)
    assert [entry.label for entry in entries(live(path, shown("pull down")[0], size=1), "event")] == ["pull down"]


def test_a_disk_that_does_not_answer_holds_up_no_frame_and_is_reported(history, path):
    keeper, count = Keeper(history, 1000, path, (), False), len(entries(history, "event"))
    with locked(history.folder / "draft"):  # the writer now waits, as for a disk
        for _ in range(MOST_WAITING + 2):
            feed(keeper, model_of(TAUGHT), shown("spread")[0])
        assert "does not answer" in keeper.trouble
    keeper.close(patience=60)
    assert count < len(entries(history, "event")) <= count + MOST_WAITING + 1
    assert not keeper.trouble and not any(thread is keeper._writer for thread in threading.enumerate())


def test_a_full_disk_is_reported_leaves_no_litter_and_is_written_to_again(history, path):
    keeper, files = Keeper(history, 100, path, (), False), sorted(history.folder.iterdir())
    with room_for(100):
        feed(keeper, model_of(TAUGHT), shown("spread")[0])
        keeper.close(patience=60)
    assert f"{history.folder}: File too large" in keeper.trouble and sorted(history.folder.iterdir()) == files
    assert entries(live(path, shown("pull down")[0]), "event")[-1].label == "pull down"


@pytest.mark.parametrize("label", ["cross", "_none"])
def test_a_correction_mends_a_fresh_performance_says_what_changes_and_is_undone(history, path, capsys, label):
    entry, gesture = (entries(history, "event")[0], "spread") if label == "_none" else (wave_in(history), "wave")
    seed, original = 100 if label == "_none" else 7, load_model(path).id
    performed = SHOWN if label == "_none" else (gesture,)
    before = decided(path, *performed, seed=seed)
    said = says(capsys, "correct", entry.id, label, "--model", path)
    after = decided(path, *performed, seed=seed)
    if label == "_none":
        assert before[0] == "spread" and after[0] == "cross"
        assert f"entry {entry.id} ({entry.when}): was announced as spread, is now ignored" in said
    else:
        assert (before, after) == ([], ["cross"])
        assert f"entry {entry.id} ({entry.when}): was ignored, is now announced as cross" in said
    assert f"[corrected to {label}]" in says(capsys, "history")
    assert f"It has been corrected to {label}" in says(capsys, "explain", entry.id)
    assert f"entry {entry.id} (" in says(capsys, "correct", "--undo", "--model", path)
    assert load_model(path).id == original and "corrected" not in says(capsys, "history")


def test_a_correction_names_the_example_that_it_breaks(path, capsys):
    history = live(path, example("spread", 0).tracks)
    said = says(capsys, "correct", entries(history, "event")[0].id, "_none", "--model", path)
    assert "example spread/0: was announced as spread, is now ignored" in said and "example cross" not in said


def test_a_second_correction_replaces_the_first_and_any_one_is_undone_after_the_history_has_gone(history, path, capsys):
    wave, event = wave_in(history).id, entries(history, "event")[0].id
    for words in ((wave, "cross"), (wave, "spread", "--between", 1, 3), (event, "_none")):
        says(capsys, "correct", *words, "--model", path)
    spread, ignored = (each for each in load_model(path).examples if each.is_correction)
    assert (spread.label, ignored.label) == ("spread", "_none")
    assert np.ptp(spread.packed.rows["time"]) == pytest.approx(2, abs=0.1)
    says(capsys, "history", "--clear")
    assert f"only of {wave}, {event}" in refuses(capsys, "correct", 99, "--undo", "--model", path)
    says(capsys, "correct", wave, "--undo", "--model", path)
    assert [each.label for each in load_model(path).examples if each.is_correction] == ["_none"]


def test_bad_input_gets_one_line_with_the_choices_and_changes_nothing(history, path, capsys):
    content, ids = path.read_bytes(), f"1 to {len(entries(history))} and last"
    for wanted in ("99", "-1", "../1", "\udcff", "²"):
        assert ids in refuses(capsys, "explain", wanted)
        assert ids in refuses(capsys, "correct", wanted, "cross", "--model", path)
    assert "the choices are: cross, pull down, spread, _none" in refuses(capsys, "correct", 1, "cros", "--model", path)
    for times in ((2, 1), (50, 60), ("nan", 1)):
        assert "between: needs" in refuses(capsys, "correct", 1, "cross", "--between", *times, "--model", path)
    assert "shorter than" in refuses(capsys, "correct", 1, "cross", "--between", 1, 1.1, "--model", path)
    assert "no correction" in refuses(capsys, "correct", "--undo", "--model", path)
    assert "give an ID" in refuses(capsys, "correct", 1)
    assert "is also an input" in refuses(capsys, "explain", 1, "--html", path)
    assert path.read_bytes() == content


def test_a_scorer_that_needs_silhouettes_is_explained_but_not_corrected(path, capsys):
    save_model(model_of(TAUGHT, scorer="discrete"), path)
    live(path, shown("spread")[0])
    assert "as a whole" in says(capsys, "explain", "last")
    assert "needs the hands' silhouettes" in refuses(capsys, "correct", "last", "cross", "--model", path)


def test_an_explanation_names_the_nearest_example_and_the_part_that_failed(path, capsys):
    history = live(path, example("spread", 1).tracks)
    said = says(capsys, "explain", entries(history, "event")[0].id)
    assert "The nearest example is 1, made with both hands" in said and "FAILED" not in said
    assert "fitted  begin, left hand" in said and "fitted  end, right hand" in said

    right, left = (keys.copy() for keys in (GESTURES["cross"].right, GESTURES["cross"].left))
    right[2, POSE] = left[2, POSE] = POSES["fist"]
    live(path, tracks_of(perform([replace(GESTURES["cross"], right=right, left=left)], 21)))
    said = says(capsys, "explain", "last")
    assert "ignored" in said and "fitted  begin" in said and "FAILED  end" in said
    assert "differs from the example in shape" in said.partition("FAILED  end")[2]

    said = says(capsys, "explain", "last", "--as", "pull down")
    assert "Weighed again as pull down" in said and "FAILED" in said and "fitted  begin" not in said
    assert "the choices are: cross, pull down, spread" in refuses(capsys, "explain", "last", "--as", "pull")

    path.unlink()
    said = says(capsys, "explain", "last")
    assert "No example can be shown" in said and "FAILED  end" in said


def test_a_movement_that_dwells_is_laid_beside_the_example_pose_by_pose():
    tracks, (span,) = example("spread", 0).packed, shown("spread", seed=0)[1]
    taught = stretch_of(tracks, span.start, span.end)
    order = np.concatenate([np.zeros(len(taught.rows), int), np.arange(len(taught.rows))])
    dwelling = replace(taught, rows=taught.rows[order], seen=taught.seen[order])
    comparison = Comparison(dwelling, taught, "", np.ones(2, bool), np.array([0, 2, 3]))
    later = np.arange(len(taught.rows) // 2, len(taught.rows))
    assert np.abs(order[comparison.matched[later]] - later).max() <= 2
    assert comparison.differences(0, "middle") == []


def posed(label, seconds=1.5, **changes):
    hands = [replace(hand, **changes) for hand in generated.POSES[label]]
    return generated.tracks_of(generated.shown(hands, seconds))


def builtin_decides(path, tracks):
    return Replay(load_model(path) if path.exists() else None, InUse(builtin=BUILTIN_LABELS)).labels(tracks)


@pytest.mark.parametrize("label", BUILTIN_LABELS)
def test_a_false_built_in_gesture_is_explained_corrected_and_undone_with_no_model(tmp_path, capsys, label):
    path, tracks = tmp_path / "none.model", posed(label, 3.0)  # it outlasts the context of other entries
    (event,) = entries(live(path, tracks, builtin=BUILTIN_LABELS), "event")
    said = says(capsys, "explain", event.id)
    assert f"The built-in {label} has" in said and "fitted" in said and "FAILED" not in said
    assert f"the built-in {label} must be held" in says(capsys, "correct", event.id, "_none", "--model", path)
    assert builtin_decides(path, tracks) == []
    assert f"is now announced as {label}" in says(capsys, "correct", "--undo", "--model", path)
    assert not path.exists()


def test_a_missed_built_in_gesture_is_corrected_and_still_counts_as_others_make_it(tmp_path, capsys):
    path, sideways = tmp_path / "none.model", posed("stop", along=(-1, -0.1, 0))
    live(path, sideways, builtin=("stop",))
    assert "FAILED" in says(capsys, "explain", "last")
    assert "the choices are: stop, _none" in refuses(capsys, "correct", "last", "wave", "--model", path)
    says(capsys, "correct", "last", "stop", "--model", path)
    assert builtin_decides(path, sideways) == builtin_decides(path, posed("stop")) == ["stop"]
    live(path, sideways, builtin=("stop",))
    assert "The nearest example is correction 1 at" in says(capsys, "explain", "last")


def test_labels_stay_text_on_the_page_and_in_the_terminal(path, capsys, tmp_path):
    label = "<script>x</script>\x1b[2J\"'$title{0}&"
    save_model(teach(replace(example("spread", take, label), name=f"<img src={take}>") for take in range(3)), path)
    number = entries(live(path, shown("spread")[0]), "event")[0].id
    said = [
        says(capsys, "history"),
        says(capsys, "explain", number),
        refuses(capsys, "correct", 1, "x", "--model", path),
    ]
    said.append(says(capsys, "correct", number, "_none", "--model", path))
    escaped = label.replace("\x1b", r"\x1b")
    assert all(escaped in each and "\x1b" not in each for each in said)

    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed((page := tmp_path / f"explain-{number}.html").read_text())
    assert f"What fitted {escaped}, and what failed" in texts
    assert not {"script", "img", "link", "image"} & {name for name, _ in tags}
    assert not {"src", "href"} & {name for _, attributes in tags for name, _ in attributes}
    assert [name for name, _ in tags].count("animate") == 4  # two hands of the movement, two of the example
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
