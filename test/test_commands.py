import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
from full_disk import room_for
from performances import example
from recordings import write_bag, write_scene, write_video

from bimanual_ros import parallel
from bimanual_ros.cli import train
from bimanual_ros.cli.main import main
from bimanual_ros.scenes.gestures import DEMO_GESTURES, held
from bimanual_ros.sources.opening import open_source
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach

SHOWN = ["spread", "clap", "cross"]
TRAIN = ("train", "examples", "--output", "gestures.model", "--detector", "threshold")
RUN = ("run", "--model", "gestures.model")


@pytest.fixture(autouse=True)
def here(taught, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(taught, tmp_path / "here"))
    monkeypatch.setattr(parallel, "core_count", lambda: 1)  # `taught` and the subprocesses use them all


@pytest.fixture
def bimanual(capfd):
    def run(*arguments):
        assert main(arguments) == 0
        output = capfd.readouterr().out
        return [json.loads(line) for line in output.splitlines()] if "--json" in arguments else output

    return run


@pytest.fixture
def refusal(capfd):
    def run(*arguments):
        model = Path("gestures.model").read_bytes()
        assert main(arguments) == 1
        assert Path("gestures.model").read_bytes() == model
        (line,) = capfd.readouterr().err.splitlines()
        return line

    return run


def images(path):
    with open_source(path) as source:
        return [frame.image for frame in source]


def labels(lines):
    return [line["label"] for line in lines]


def test_track_prints_a_line_a_frame_and_starts_each_source_afresh(bimanual):
    lines = bimanual("track", "examples/cross/1.mp4", "--json", "./examples/cross/1.mp4", "--detector", "threshold")
    first, second = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    assert [line["frame"] for line in first] == list(range(len(images("examples/cross/1.mp4"))))
    assert [line | {"source": "./examples/cross/1.mp4"} for line in first] == second
    assert first[15]["time"] == 0.5
    right, left = sorted(first[15]["hands"], key=lambda hand: hand["box"])
    assert (right["side"], left["side"], left["state"], {right["id"], left["id"]}) == (
        "right",
        "left",
        "visible",
        {1, 2},
    )


def test_run_announces_each_taught_gesture_once_from_a_video_or_a_bag(bimanual):
    lines = bimanual(*RUN, "--json", "session.mp4")
    assert labels(lines) == SHOWN
    assert list(lines[0]) == [
        "source",
        "label",
        "confidence",
        "start",
        "end",
        "decided",
        *("person", "position", "position_cause", "ray", "span"),
    ]
    assert all(line["start"] < line["end"] <= line["decided"] for line in lines)
    write_bag("bag", images("session.mp4"))
    assert bimanual(*RUN, "--json", "bag") == [line | {"source": "bag"} for line in lines]


def test_cutting_a_recording_short_changes_no_earlier_event(bimanual):
    whole = bimanual(*RUN, "--json", "session.mp4")
    write_bag("cut", images("session.mp4")[: round(whole[1]["decided"] * 30) + 2])
    assert bimanual(*RUN, "--json", "cut") == [line | {"source": "cut"} for line in whole[:2]]


def test_the_annotated_video_has_every_frame_with_something_drawn_on_it(bimanual):
    assert "cross" in bimanual(*RUN, "examples/cross/1.mp4", "--video", "seen.mp4")
    plain, seen = images("examples/cross/1.mp4"), images("seen.mp4")
    assert all((cv2.absdiff(a, b) > 60).sum() > 500 for a, b in zip(plain, seen, strict=True))


def test_example_folders_are_taught_as_they_are_named(bimanual):
    for old, new in {"clap": "yes", "cross": "10", "spread": "ope\u0301n wide"}.items():
        Path("examples", old).rename(Path("examples", new))
    Path("examples/yes/1.mp4").rename("examples/yes/take één.MP4")
    write_bag("examples/10/recorded", images("examples/10/1.mp4"))
    write_scene("examples/_None/1.mp4", DEMO_GESTURES[-1:])
    for clutter in (".DS_Store", "README.md", "yes/.DS_Store", "yes/._2.mp4", "10/Thumbs.db", "10/notes.txt"):
        Path("examples", clutter).write_text("clutter")
    assert "3 gestures from 8 examples" in bimanual(*TRAIN)
    assert labels(bimanual(*RUN, "--json", "session.mp4")) == ["op\u00e9n wide", "yes", "10"]


def test_examples_with_no_hand_are_all_named(refusal):
    for name in ("examples/clap/dark.mp4", "examples/cross/dark.mp4"):
        write_video(name, np.zeros((20, 240, 320, 3), np.uint8))
    assert all(word in refusal(*TRAIN) for word in ("examples/clap/dark.mp4", "examples/cross/dark.mp4", "no hand"))


def test_what_cannot_be_taught_is_refused_before_the_long_work(refusal, monkeypatch):
    monkeypatch.setattr("bimanual_ros.teaching.review.LONGEST_GESTURE", 1)
    assert ".mp4: it is longer than 1 s" in refusal(*TRAIN)
    assert "setting prefilter" in refusal(*TRAIN, "--prefilter")


def test_an_empty_label_folder_or_a_damaged_example_is_named(refusal):
    Path("examples/bow").mkdir()
    assert refusal(*TRAIN) == "bimanual: examples/bow: holds no example"
    Path("examples/bow/1.mp4").write_text("damaged")
    assert "examples/bow/1.mp4: is not a video" in refusal(*TRAIN)


def test_train_says_which_gestures_look_alike(bimanual):
    write_scene("examples/twin/1.mp4", [DEMO_GESTURES[1]], seed=9)
    assert any("twin" in line and "cross" in line for line in bimanual(*TRAIN).splitlines())


def test_gestures_are_listed_removed_and_added_without_the_old_videos(bimanual):
    Path("more").mkdir()
    Path("examples/clap").rename("more/clap")
    shutil.rmtree("examples")
    listed = bimanual("gestures", "gestures.model", "--remove", "clap", "--remove", "cross/1.mp4", "--json")
    assert listed == [{"label": "cross", "examples": ["2.mp4"]}, {"label": "spread", "examples": ["1.mp4", "2.mp4"]}]
    assert labels(bimanual(*RUN, "--json", "session.mp4")) == ["spread", "cross"]
    bimanual("train", "more", "--output", "gestures.model", "--add")
    assert labels(bimanual(*RUN, "--json", "session.mp4")) == SHOWN


def test_adding_a_known_clip_changes_nothing_and_a_new_one_keeps_a_name_of_its_own(bimanual):
    write_scene("more/spread/1.mp4", [DEMO_GESTURES[2]], seed=9)
    shutil.copy("examples/spread/2.mp4", "more/spread")
    bimanual("train", "more", "--output", "gestures.model", "--add")
    assert bimanual("gestures", "gestures.model", "--json")[-1]["examples"] == ["1.mp4", "2.mp4", "1.mp4 (2)"]


def names(path="gestures.model"):
    return {f"{each.label}/{each.name}" for each in load_model(path).examples}


def teach_live(name):
    save_model(teach([*load_model("gestures.model").examples, example("wave", name)]), "gestures.model")


def test_a_replaced_model_is_brought_back_and_that_is_undone_the_same_way(bimanual):
    before = Path("gestures.model").read_bytes()
    Path("more").mkdir()
    Path("examples/clap").rename("more/clap")
    bimanual("train", "more", *TRAIN[2:], "--replace")
    bimanual("train", "more", *TRAIN[2:])
    assert labels(bimanual("gestures", "gestures.model", "--restore", "--json")) == ["clap", "cross", "spread"]
    assert Path("gestures.model").read_bytes() == before
    assert labels(bimanual("gestures", "gestures.model", "--restore", "--json")) == ["clap"]


def test_a_file_that_is_no_model_needs_replace_and_can_be_brought_back(bimanual, refusal):
    before, command = Path("labels.csv").read_bytes(), (*TRAIN, "--output", "labels.csv")
    assert "labels.csv: is not a model file" in refusal(*command)
    assert "--restore" in bimanual(*command, "--replace")
    assert names("labels.csv") == names()
    bimanual("gestures", "labels.csv", "--restore")
    assert Path("labels.csv").read_bytes() == before


def test_train_refuses_before_it_tracks(refusal, monkeypatch):
    monkeypatch.delattr(train, "track_examples")
    teach_live(7)
    assert "holds 1 example found nowhere else, such as wave/7" in refusal(*TRAIN)
    Path("gestures.model").chmod(0o444)
    assert "gestures.model: is read-only" in refusal(*TRAIN, "--replace")


def test_an_example_whose_clip_is_gone_needs_replace_but_one_recorded_again_does_not(bimanual, refusal):
    write_scene("more/wave/1.mp4", DEMO_GESTURES[:1], seed=8)
    bimanual("train", "more", "--output", "gestures.model", "--add")
    Path("more").rename("hidden")
    assert "such as wave/1.mp4" in refusal(*TRAIN)
    write_scene("more/wave/1.mp4", DEMO_GESTURES[:1], seed=9)
    assert "3 gestures from 6 examples" in bimanual(*TRAIN)


def test_a_model_of_the_first_release_is_retrained_from_clips_of_the_same_names(bimanual):
    shutil.copy(Path(__file__).with_name("released") / "gestures.npz", "gestures.model")
    for each in load_model("gestures.model").examples:
        Path("first", each.label).mkdir(parents=True, exist_ok=True)
        shutil.copy("examples/spread/1.mp4", Path("first", each.label, each.name))
    assert "3 gestures from 7 examples" in bimanual("train", "first", *TRAIN[2:])


@pytest.mark.parametrize("option", [(), ("--add",), ("--replace",)])
def test_a_lesson_given_while_train_tracks_is_kept(bimanual, monkeypatch, option):
    before, track = names(), train.track_examples
    monkeypatch.setattr(train, "track_examples", lambda *given: teach_live(7) or track(*given))
    bimanual(*TRAIN, *option)
    assert names() == before | {"wave/7"}


@pytest.mark.parametrize("name", ["seen.mp4", "seen.avi", "seen.mkv"])
def test_a_video_that_does_not_fit_on_the_disk_is_an_error(bimanual, refusal, name):
    bimanual(*(command := (*RUN, "examples/cross/1.mp4", "--video", name)))
    with room_for(Path(name).stat().st_size // 2):
        assert f"{name}: only " in refusal(*command)


def test_postures_are_taught_from_a_photo_or_a_clip_and_drive_the_pointer(bimanual):
    scene = write_scene("shapes/_postures/rock/clip.mp4", [held("", "horns")], seed=1)
    Path("shapes/_postures/peace").mkdir()
    cv2.imwrite(
        "shapes/_postures/peace/photo.jpg", write_scene("x.mp4", [held("", "victory")]).image(scene.spans[0].end)
    )
    bimanual("train", "shapes", "--output", "shapes.model", "--detector", "threshold")
    write_scene("shown.mp4", [held("", pose, 1) for pose in ("victory", "phone", "horns", "open")], seed=2)
    lines = bimanual("run", "shown.mp4", "--model", "shapes.model", "--postures", "--pointer", "--json")
    changes = [(line["posture"], line["side"], line["held"]) for line in lines if "posture" in line]
    assert changes == [(label, "right", taken) for label in ("peace", "rock", "open") for taken in (True, False)]
    axes = [line["axes"] for line in lines if "axes" in line]
    assert any(axes[-2])
    assert axes[-1] == [0, 0]


def test_evaluate_scores_a_model_against_labels(bimanual):
    Path("labels.csv").write_text(Path("labels.csv").read_text().replace("cross", "spread"))
    (report,) = bimanual(
        "evaluate",
        "session.mp4",
        "--model",
        "gestures.model",
        "--labels",
        "labels.csv",
        "--json",
        "--html",
        "page.html",
    )
    assert (report["shown"], report["announced"], report["right"]) == (3, 3, 2)
    assert {"shown": "spread", "announced": "cross", "count": 1} in report["confusion"]
    assert all(part in Path("page.html").read_text() for part in ('<rect class="belief"', '<rect class="begin"'))


def test_evaluate_cross_validates_a_folder_by_take_or_by_person(bimanual):
    assert "cross-validated by take in 2 folds" in bimanual("evaluate", "examples", "--detector", "threshold")
    for clip in list(Path("examples").glob("*/*")):
        clip.rename(clip.with_name(f"p{clip.stem}_1.mp4"))
    (report,) = bimanual("evaluate", "examples", "--detector", "threshold", "--json")
    assert "by person" in report["title"]
    assert (report["shown"], report["right"], report["precision"]) == (6, 6, 1)


def test_the_demo_recognises_what_it_taught_and_nothing_else(bimanual):
    rows = [line.split("  ") for line in bimanual("demo").split("\n\n")[1].splitlines()[1:]]
    cells = [[cell.strip() for cell in row if cell] for row in rows]
    assert {row[0]: row[3] for row in cells} == {each.label: each.label for each in DEMO_GESTURES} | {
        "circle": "nothing"
    }
    assert open_source("bimanual-demo.mp4").frame_count > 300


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*RUN, "gone.mp4"), "gone.mp4: No such file"),
        ((*RUN, "labels.csv"), "labels.csv: is not a video"),
        (("run", "session.mp4"), "needs a --model"),
        (("run", "--model", "gone.model", "session.mp4"), "gone.model: No such file"),
        (("run", "--model", "labels.csv", "session.mp4"), "labels.csv: "),
        (
            (*RUN, "session.mp4", "--detector", "skin"),
            "taught with the threshold detector, but detector is set to skin",
        ),
        ((*RUN, "session.mp4", "--video", "./session.mp4"), "session.mp4: is also an input"),
        ((*RUN, "session.mp4", "--video", "gone/a.mp4"), "the folder gone does not exist"),
        ((*RUN, "session.mp4", "--set", "mirored=true"), "did you mean mirrored"),
        ((*RUN, "session.mp4", "--rotation", "45"), "setting rotation: 45"),
        ((*RUN, "session.mp4", "--config", "gone.yaml"), "gone.yaml: No such file"),
        (("train", "gone", "--output", "gestures.model"), "gone: No such file"),
        (("train", "examples/clap", "--output", "gestures.model"), "examples/clap: has no label folders"),
        (("train", "examples", "--output", "examples"), "examples: is a folder"),
        (("train", "examples", "--output", "gestures.model", "--add", "--detector", "skin"), "threshold detector"),
        (("gestures", "gestures.model", "--remove", "bow"), "has no bow; its labels are: clap, cross, spread"),
        (("gestures", "labels.csv", "--restore"), "labels.csv: has no previous version"),
        (("evaluate", "session.mp4"), "recordings and a --model"),
        (("evaluate", "examples/clap/1.mp4", "--model", "gestures.model", "--labels", "labels.csv"), "1.mp4: lasts"),
    ],
)
def test_bad_input_ends_with_one_line_that_names_it(refusal, arguments, cause):
    assert cause in refusal(*arguments)


@pytest.fixture
def start():
    processes = []

    def start(*arguments, options=()):
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
        command, pipe = [sys.executable, *options, "-m", "bimanual_ros.cli", *arguments], subprocess.PIPE
        processes.append(subprocess.Popen(command, stdout=pipe, stderr=pipe, env=environment, start_new_session=True))
        return processes[-1]

    yield start
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def test_a_missing_library_gives_one_line_with_the_remedy(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    for name in ("track", "playback"):
        monkeypatch.delitem(sys.modules, f"bimanual_ros.cli.{name}", raising=False)
    assert "cannot import cv2: run scripts/setup" in refusal("track", "session.mp4")


def test_namespace_chooses_the_sections_of_a_robots_parameter_file(refusal):
    Path("robot.yaml").write_text("/robot2/bimanual/fusion:\n  ros__parameters:\n    wake_gesture: bow\n")
    command = (*RUN, "gone.mp4", "--config", "robot.yaml", "--namespace")
    assert "no gesture 'bow'" in refusal(*command, "/robot2/bimanual")
    assert "gone.mp4: No such file" in refusal(*command, "/robot1/bimanual")


def test_help_loads_no_heavy_library(start):
    output, imports = start("--help", options=("-X", "importtime")).communicate()
    assert b"download-networks" in output
    assert b"argparse" in imports
    assert not any(name in imports for name in (b"numpy", b"cv2", b"yaml"))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGPIPE])
def test_an_interrupted_command_ends_quietly_and_finishes_its_video(start, ending):
    process = start("track", *["session.mp4"] * 100, "--json", "--detector", "threshold", "--video", "seen.mp4")
    for _ in range(5):
        process.stdout.readline()
    if ending == signal.SIGPIPE:
        process.stdout.close()
    else:
        process.send_signal(ending)
        process.stdout.read()
    assert (process.stderr.read(), process.wait()) == (b"", 128 + ending)
    assert len(images("seen.mp4")) >= 5


@pytest.mark.skipif(parallel.core_count() < 2, reason="one core starts no workers")
def test_ctrl_c_ends_training_and_its_workers_and_keeps_the_model(start):
    for number in range(3, 300):
        Path(f"examples/clap/{number}.mp4").symlink_to("1.mp4")
    model, process = Path("gestures.model").read_bytes(), start(*TRAIN)
    while len(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()) < 3:
        time.sleep(0.01)
    time.sleep(0.3)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=20) == (b"", b"")  # the pipes close only once the workers are gone
    assert (process.returncode, Path("gestures.model").read_bytes()) == (130, model)
