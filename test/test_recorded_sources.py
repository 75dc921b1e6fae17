import shutil
import sqlite3
import subprocess
from contextlib import closing

import cv2
import numpy as np
import pytest
from recordings import EPOCH, ROS2, TOPIC, image_message, write_bag, write_messages, write_video

from bimanual_ros.errors import InputError
from bimanual_ros.sources.opening import open_source
from bimanual_ros.sources.settings import CameraSettings

LEVELS = list(range(20, 240, 20))
IMAGES = [np.full((24, 32, 3), level, np.uint8) for level in LEVELS]


def read(path, **settings):
    with open_source(str(path), CameraSettings(**settings)) as source:
        return list(source)


def assert_whole(frames, tolerance=0):
    assert [frame.image.mean() for frame in frames] == pytest.approx(LEVELS, abs=tolerance)
    assert [frame.moment.time for frame in frames] == pytest.approx(np.arange(11) / 20)
    assert [frame.moment.last for frame in frames] == [False] * 10 + [True]


def ffmpeg(*arguments):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    subprocess.run(["ffmpeg", "-v", "error", *arguments], check=True)


@pytest.mark.parametrize("name", ["clip.mp4", "Zwaai één.MP4", "12:30.mp4", "100%d ! a.avi"])
def test_a_video_gives_its_frames_and_times(tmp_path, monkeypatch, name):
    write_video(tmp_path / name, IMAGES, 20)
    monkeypatch.chdir(tmp_path)
    assert_whole(read(name), tolerance=5)


def test_a_variable_frame_rate_keeps_its_times(tmp_path):
    video = write_video(tmp_path / "even.mp4", IMAGES, 20)
    ffmpeg("-i", video, "-vf", "select='lt(n,3)+gt(n,6)'", "-vsync", "vfr", "-c:v", "mpeg4", tmp_path / "uneven.mkv")
    times = [frame.moment.time for frame in read(tmp_path / "uneven.mkv")]
    assert times == pytest.approx([0, 0.05, 0.1, 0.35, 0.4, 0.45, 0.5])


def test_a_video_that_is_cut_off_says_so(tmp_path, caplog):
    noise = np.random.default_rng(0).integers(0, 256, (100, 24, 32, 3), np.uint8)
    video = write_video(tmp_path / "cut.avi", noise, 20)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert 0 < len(read(video)) < 60
    assert "of 5.0 s could be read" in caplog.text


def test_a_photo_is_a_short_still_video(tmp_path):
    cv2.imwrite(str(tmp_path / "hand.PNG"), IMAGES[3])
    frames = read(tmp_path / "hand.PNG")
    assert frames[-1].moment.time > 0.9
    assert all(np.array_equal(frame.image, IMAGES[3]) for frame in frames)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "No such file"),
        ("gone.mcap", None, "No such file"),
        ("empty.mp4", b"", "is empty"),
        ("text.mp4", b"hello", "not a video"),
        ("notes.txt", b"hello\n" * 500, "not a video"),
        ("text.jpg", b"hello", "not a picture"),
        *((f"text.{suffix}", b"hello" * 30, "damaged") for suffix in ("mcap", "db3", "bag", "mcap.zstd")),
        (".", None, "not a bag"),
    ],
)
def test_an_unreadable_source_is_named_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as refusal:
        read(tmp_path / name)
    assert str(refusal.value).startswith(f"{tmp_path / name}: ")


@pytest.mark.parametrize("form", ["folder", "metadata.yaml", "bare file", "no metadata"])
@pytest.mark.parametrize(
    ("storage", "compression"),
    [*((s, c) for s in ("mcap", "sqlite3") for c in (None, "file", "message")), ("mcap", "storage")],
)
def test_ros2_bags_of_every_kind_are_read(tmp_path, storage, compression, form):
    bag = write_bag(tmp_path / "take", IMAGES, 20, storage=storage, compression=compression)
    if form in ("bare file", "no metadata"):
        (bag / "metadata.yaml").unlink()
    assert_whole(read({"bare file": next(bag.iterdir()), "metadata.yaml": bag / form}.get(form, bag)))


@pytest.mark.parametrize("compression", [None, "bz2", "lz4"])
def test_ros1_bags_are_read(tmp_path, compression):
    assert_whole(
        read(write_bag(tmp_path / "a.bag", IMAGES, 20, storage="ros1", compression=compression, encoding="png"))
    )


def test_a_split_bag_is_read_in_the_order_of_its_numbers(tmp_path):
    whole = tmp_path / "split.bag"  # a ROS 2 folder, whatever its name suggests
    whole.mkdir()
    for index, image in enumerate(IMAGES):
        part = write_bag(tmp_path / f"take_{index}", [image], start=EPOCH + index * 50_000_000)
        shutil.move(next(part.glob("*.mcap")), whole)
    assert_whole(read(whole))


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_bag_may_have_any_name(tmp_path, storage):
    assert_whole(read(write_bag(tmp_path / "take", IMAGES, 20, storage=storage).rename(tmp_path / "é #1, 50%25?")))


def test_a_bag_with_no_embedded_types_is_read(tmp_path):
    bag = write_bag(tmp_path / "take", IMAGES, 20, storage="sqlite3")
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database, database:
        database.execute("DELETE FROM message_definitions")
    assert_whole(read(bag))


def test_the_bag_of_a_killed_recorder_is_read_up_to_its_last_whole_chunk(tmp_path):
    bag = write_bag(tmp_path / "take", [np.zeros((480, 640, 3), np.uint8)] * 10)
    (bag / "metadata.yaml").unlink()
    file = next(bag.iterdir())
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 7 // 10])
    assert len(read(bag)) == 6


def test_bags_from_other_recorders_are_read(shared_data):
    assert [frame.image.shape for frame in read(shared_data / "bags/ros2/images")] == [(2, 2, 3)] * 3
    with open_source(shared_data / "bags/ros1/aruco_images.bag") as bag:
        assert (bag.camera_info().width, next(iter(bag)).image.shape) == (1280, (960, 1280, 3))


def test_a_bag_with_no_image_topic_lists_its_topics(tmp_path):
    bag = write_messages(tmp_path / "talk", [("/chatter", EPOCH, ROS2.types["std_msgs/msg/String"]("hi"))])
    with pytest.raises(InputError, match=r"has no images or hands; its topics are: /chatter \(std_msgs/msg/String\)"):
        read(bag)


def test_a_bag_with_several_image_topics_lists_them_and_takes_a_choice(tmp_path):
    bag = write_messages(tmp_path / "two", [(t, EPOCH, image_message(IMAGES[n])) for n, t in enumerate(("/a", "/b"))])
    with pytest.raises(InputError, match=r"several image topics.*: /a, /b"):
        read(bag)
    with pytest.raises(InputError, match=r"no images or hands on /c.*/a .*/b "):
        read(bag, bag_topic="/c")
    assert read(bag, bag_topic="b")[0].image.mean() == LEVELS[1]


def test_unusable_frames_of_a_bag_are_dropped_with_one_message(tmp_path, caplog):
    encodings = ["bgr8", "hsv8", "hsv8", "bgr8"]
    messages = [(TOPIC, EPOCH + n, image_message(IMAGES[n], EPOCH + n, each)) for n, each in enumerate(encodings)]
    assert len(read(write_messages(tmp_path / "some", messages))) == 2
    assert caplog.messages == [f"{tmp_path / 'some'}: dropped 2 of 4 frames: unknown image encoding 'hsv8'"]
    with pytest.raises(InputError, match="unknown image encoding"):
        read(write_messages(tmp_path / "all", messages[1:3]))


def test_a_bag_with_zero_stamps_is_timed_by_its_recorder(tmp_path):
    messages = [(TOPIC, EPOCH + n * 50_000_000, image_message(image, 0)) for n, image in enumerate(IMAGES)]
    assert_whole(read(write_messages(tmp_path / "take", messages)))
