"""The networks as they are rewritten, in 8 bits and in floats, and the choice between the two."""

import time

import cv2
import numpy as np
import pytest
from pasted import Studio

from bimanual_ros.config import Config
from bimanual_ros.detection.landmarks.networks import arithmetic
from bimanual_ros.detection.landmarks.networks.files import FULL_LANDMARKS, LITE_LANDMARKS, networks_folder
from bimanual_ros.detection.landmarks.networks.inference import LANDMARK_RESOLUTION, LandmarkNetwork, Networks, Runner
from bimanual_ros.detection.landmarks.networks.landmark_graph import LandmarkGraph
from bimanual_ros.detection.picture import Orientation, Picture, Window
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.teaching.training import teach

ARITHMETICS = ("8-bit", "float")
WHOLE = Window(LANDMARK_RESOLUTION / 2, LANDMARK_RESOLUTION / 2, LANDMARK_RESOLUTION)


@pytest.fixture(scope="module")
def picture(shared_data):
    studio = Studio(shared_data)
    return Picture(studio.paste(studio.person, (200, 300)), Orientation(640, 480), 0.0)


def cut(picture, window, resolution):
    return cv2.cvtColor(picture.cut(window, resolution), cv2.COLOR_BGR2RGB)


@pytest.mark.parametrize("file", [LITE_LANDMARKS, FULL_LANDMARKS], ids=lambda file: file.name)
@pytest.mark.parametrize(("name", "pixels_off"), [("float", 0.01), ("8-bit", 2.24)])
def test_a_rewritten_landmark_network_agrees_with_the_original(picture, file, name, pixels_off):
    path, pixels = networks_folder() / file.name, cut(picture, Window(200, 300, 120), LANDMARK_RESOLUTION)
    places, score, *_ = Runner(path.read_bytes(), LANDMARK_RESOLUTION)(pixels / np.float32(255))
    measured = LandmarkNetwork(path, name).measure(pixels, WHOLE)
    assert np.abs(places.reshape(-1, 3)[:, :2] - measured.points).mean() < pixels_off
    assert score > 0.9 and measured.score == pytest.approx(score[0], abs=0.05)


def test_the_full_network_loses_its_dead_channels():
    content = (networks_folder() / FULL_LANDMARKS.name).read_bytes()
    pruned = LandmarkGraph(content)
    pruned.drop_dead_channels()
    assert len(pruned.packed()) < 0.7 * len(LandmarkGraph(content).packed())


def test_both_arithmetics_give_the_same_palm_and_appearance(picture):
    around = Window(200, 300, 220)
    both = [Networks(arithmetic=name) for name in ARITHMETICS]
    rough, exact = (each.palms.find(cut(picture, around, 96), around, 0.5)[0] for each in both)
    assert (rough.x, rough.y, rough.side) == pytest.approx((exact.x, exact.y, exact.side), abs=1.5)
    pixels = cut(picture, exact.hand_window(), LANDMARK_RESOLUTION)
    rough, exact = (each.full_landmarks.measure(pixels, WHOLE).appearance.astype(int) for each in both)
    assert exact.std() > 10 and np.abs(rough - exact).mean() < 2


def test_both_landmark_networks_give_depths_of_one_scale(shared_data):
    studio, networks, sizes = Studio(shared_data), Networks(), []
    for shape in ("back", "fist", "flat", "spread"):
        picture = Picture(studio.paste(studio.person, (200, 300), shape=shape), Orientation(640, 480), 0.0)
        around = Window(200, 300, 220)
        window = networks.palms.find(cut(picture, around, 128), around, 0.3)[0].hand_window()
        pixels = cut(picture, window, LANDMARK_RESOLUTION)
        sizes.append(
            [
                np.abs(each.measure(pixels, window).depths).mean()
                for each in (networks.lite_landmarks, networks.full_landmarks)
            ]
        )
    lite, full = np.mean(sizes, axis=0)
    assert 0.6 < lite / full < 1.4


@pytest.mark.parametrize("taught_in", ARITHMETICS)
def test_a_model_from_one_arithmetic_works_in_the_other(shared_data, taught_in):
    (run_in,) = set(ARITHMETICS) - {taught_in}
    clips = {label: next((shared_data / "asl" / label).glob("*.mp4")) for label in ("again", "book", "want", "walk")}
    tracking = Pipeline(config=Config(arithmetic=taught_in))
    model = teach(Example(label, label, [each.tracks for each in tracking.run(clip)]) for label, clip in clips.items())
    recognising = Pipeline(model, Config(arithmetic=run_in))
    assert [gesture.label for clip in clips.values() for gesture in recognising.gestures(clip)] == list(clips)


@pytest.fixture
def choose(monkeypatch, tmp_path):
    """On a clock that only the trials advance, by the given seconds for each run."""
    clock = [0.0]
    monkeypatch.setattr(time, "thread_time", lambda: clock[0])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(arithmetic, "PROCESSORS", tmp_path / "cpuinfo")

    def chosen(processor, *seconds):
        (tmp_path / "cpuinfo").write_text(f"cpu MHz\t: {clock[0]}\nflags\t: {processor}\n")
        costs = dict(zip(ARITHMETICS, seconds, strict=True))
        return arithmetic.faster_arithmetic(lambda name: lambda: clock.insert(0, clock[0] + costs[name]), ARITHMETICS)

    return chosen


def test_the_faster_arithmetic_is_chosen_and_kept_for_each_processor(choose):
    assert [choose("avx2", 5.9, 4.7), choose("avx2", 4.6, 4.7), choose("vnni", 1, 2)] == ["float", "float", "8-bit"]


def test_a_cache_that_cannot_be_written_or_is_damaged_costs_only_time(choose, tmp_path):
    (tmp_path / "cache").touch()
    assert choose("avx2", 2, 1) == "float"
    (tmp_path / "cache").unlink()
    choose("avx2", 2, 1)
    (kept,) = (tmp_path / "cache").rglob("arithmetic-*")
    kept.write_bytes(b"\xff")
    assert choose("avx2", 1, 2) == "8-bit"
