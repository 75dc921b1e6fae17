"""Files as phones, cameras' SDKs and encoders write them."""

import json
import os
import re
import shutil
import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest
from recordings import EPOCH, ROS1, ROS2, TOPIC, header, image_message, write_bag, write_messages, write_video
from rosbags import rosbag1, rosbag2
from test_recorded_sources import IMAGES, LEVELS, assert_whole, ffmpeg, read

from bimanual_ros.cli.main import main
from bimanual_ros.errors import InputError
from bimanual_ros.sources.definitions import current_types
from bimanual_ros.sources.encodings import ImageDecoder
from bimanual_ros.sources.opening import open_source
from bimanual_ros.teaching.model_file import load_examples, save_model
from bimanual_ros.teaching.training import teach

CORNERS = np.kron(np.array([[30, 90], [150, 220]], np.uint8)[..., None], np.ones((32, 48, 3), np.uint8))
LATIN = os.fsdecode(b"caf\xe9")
TURNS = {  # a display matrix's a, b, c and d; the EXIF orientation that means the same; and what a player shows
    (1, 0, 0, 1): (1, CORNERS),
    (0, 1, -1, 0): (6, np.rot90(CORNERS, -1)),
    (-1, 0, 0, -1): (3, np.rot90(CORNERS, 2)),
    (0, -1, 1, 0): (8, np.rot90(CORNERS)),
    (-1, 0, 0, 1): (2, CORNERS[:, ::-1]),
    (1, 0, 0, -1): (4, CORNERS[::-1]),
    (0, 1, 1, 0): (5, CORNERS.swapaxes(0, 1)),
    (0, -1, -1, 0): (7, np.rot90(CORNERS, 2).swapaxes(0, 1)),
}


def assert_alike(image, expected):
    assert image.shape == expected.shape
    assert np.abs(image.astype(int) - expected).mean() < 6


def tagged(video, turn, box=b"tkhd"):
    a, b, c, d = (value << 16 for value in turn)
    content = bytearray(video.read_bytes())
    at = content.index(struct.pack(">5i", 1 << 16, 0, 0, 0, 1 << 16), content.rindex(box))
    struct.pack_into(">5i", content, at, a, b, 0, c, d)
    video.write_bytes(content)
    return video


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize(("name", "box"), [("a.mp4", b"tkhd"), ("a.mov", b"tkhd"), ("a.mp4", b"mvhd")])
def test_a_phones_video_is_turned_and_mirrored_as_its_tag_says(tmp_path, turn, name, box):
    video = tagged(write_video(tmp_path / name, [CORNERS] * 3), turn, box)
    assert_alike(read(video)[0].image, TURNS[turn][1])


@pytest.mark.parametrize("turn", TURNS)
def test_ffmpeg_shows_a_tagged_video_the_same_way_though_sound_comes_first(tmp_path, turn):
    silent, video = write_video(tmp_path / "silent.mp4", [CORNERS] * 3), tmp_path / "a.mp4"
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", "-i", silent, "-map", "0", "-map", "1", "-c:v", "copy", video)
    ffmpeg("-i", tagged(video, turn), "-frames:v", "1", tmp_path / "shown.png")
    assert_alike(read(video)[0].image, cv2.imread(str(tmp_path / "shown.png")))


@pytest.mark.parametrize(("orientation", "shown"), TURNS.values())
def test_a_phones_photo_is_turned_and_mirrored_as_its_tag_says(tmp_path, orientation, shown):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, orientation, 0, 0)
    jpeg = cv2.imencode(".jpg", CORNERS)[1].tobytes()
    (tmp_path / "a.jpg").write_bytes(jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:])
    assert_alike(read(tmp_path / "a.jpg")[0].image, shown)


def test_a_realsense_recording_gives_its_colour_images_and_their_calibration(tmp_path):
    kind, info_kind = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"
    region = ROS1.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    info = ROS1.types[info_kind](header(0, ROS1), 24, 32, "", *map(np.ones, (5, 9, 9, 12)), 0, 0, region)
    with rosbag1.Writer(tmp_path / "a.bag") as bag:
        colour, depth = (
            bag.add_connection(f"/device_0/{stream}/image/data", kind, typestore=ROS1)
            for stream in ("sensor_1/Color_0", "sensor_0/Depth_0")
        )
        infos = bag.add_connection("/device_0/sensor_1/Color_0/info/camera_info", info_kind, typestore=ROS1)
        bag.write(infos, 1, ROS1.serialize_ros1(info, info_kind))
        for index, image in enumerate(IMAGES):
            stamp = EPOCH + index * 50_000_000
            for stream, pixels, encoding in (colour, image, "rgb8"), (depth, np.ones((24, 32), "<u2"), "mono16"):
                message = ROS1.serialize_ros1(image_message(pixels, stamp, encoding, ROS1), kind)
                bag.write(stream, stamp, bytes(message) + struct.pack("<f", 0.001))
    assert_whole(read(tmp_path / "a.bag"))
    with open_source(tmp_path / "a.bag") as source:
        assert source.camera_info().width == 32


def as_image(data, encoding):
    return ROS2.types["sensor_msgs/msg/Image"](header(EPOCH), 64, 96, encoding, 0, 192, np.frombuffer(data, np.uint8))


@pytest.mark.parametrize("encoding", ["yuv422", "yuv422_yuy2", "rgb8", "mjpeg", ""])
@pytest.mark.parametrize("padded_to", [0, 64 * 192])
def test_jpeg_in_a_raw_image_is_decoded_whatever_it_is_called(encoding, padded_to):
    jpeg = cv2.imencode(".jpg", coloured := CORNERS // np.uint8([1, 2, 3]))[1].tobytes()
    assert_alike(ImageDecoder().decode(as_image(jpeg.ljust(padded_to, b"\0"), encoding)), coloured)
    with pytest.raises(InputError, match="cut off"):
        ImageDecoder().decode(as_image(jpeg[:-20].ljust(padded_to, b"\0"), encoding))


@pytest.mark.parametrize("start", [b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xc0", b"\0\0\0\1"])
def test_pixels_that_start_like_a_compressed_image_are_still_pixels(start):
    pixels = np.frombuffer(start + CORNERS.tobytes()[4:], np.uint8).reshape(CORNERS.shape)
    assert np.array_equal(ImageDecoder().decode(image_message(pixels)), pixels)


@pytest.fixture(scope="module", params=["h264", "hevc"])
def packets(request, tmp_path_factory):
    """One for each of IMAGES, with a key frame every four."""
    folder, codec = tmp_path_factory.mktemp("packets"), request.param
    encoder = "x264" if codec == "h264" else "x265"
    options = "keyint=4:min-keyint=4:scenecut=0:bframes=0:aud=1:repeat-headers=1:open-gop=0:log-level=0"
    video = write_video(folder / "a.mp4", IMAGES, 20)
    ffmpeg("-i", video, "-c:v", f"lib{encoder}", f"-{encoder}-params", options, folder / f"a.{codec}")
    delimiter = b"\x09" if codec == "h264" else b"\x46"
    return re.split(b"(?=\0\0\0\1" + delimiter + b")", (folder / f"a.{codec}").read_bytes())[1:]


def write_packets(path, packets, kind="sensor_msgs/msg/CompressedImage", frames=range(100)):
    types = current_types()
    with rosbag2.Writer(path, version=9) as bag:
        connection = bag.add_connection(TOPIC, kind, typestore=types)
        for index, packet in enumerate(packets):
            head, data = header(EPOCH + frames[index] * 50_000_000), np.frombuffer(packet, np.uint8)
            fields = {
                "CompressedImage": (head, "h264", data),
                "Image": (head, 24, 32, "h264", 0, 0, data),
                "CompressedVideo": (head.stamp, head.frame_id, data, "h264"),
                "FFMPEGPacket": (head, 32, 24, "libx264", index, 0, False, data),
            }[kind.rpartition("/")[2]]
            bag.write(connection, EPOCH + index, types.serialize_cdr(types.types[kind](*fields), kind))
    return path


@pytest.mark.parametrize(
    "kind",
    [
        "sensor_msgs/msg/CompressedImage",
        "sensor_msgs/msg/Image",
        "foxglove_msgs/msg/CompressedVideo",
        "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
    ],
)
def test_video_in_a_bag_is_decoded_with_its_stamps(tmp_path, packets, kind):
    assert_whole(read(write_packets(tmp_path / "bag", packets, kind)), tolerance=6)


def test_video_that_was_recorded_from_between_key_frames_starts_at_the_next(tmp_path, packets, caplog):
    frames = read(write_packets(tmp_path / "late", packets[1:]))
    assert [frame.image.mean() for frame in frames] == pytest.approx(LEVELS[4:], abs=6)
    assert frames[0].moment.stamp == EPOCH + 3 * 50_000_000
    assert "dropped 3 of 10 frames" in caplog.text
    with pytest.raises(InputError, match=r"H\.264 or H\.265 video lacks a key frame"):
        read(write_packets(tmp_path / "short", packets[1:4]))


def test_b_frames_get_their_own_stamps(tmp_path):
    video, options = write_video(tmp_path / "a.mp4", IMAGES, 20), "bframes=1:b-adapt=0:scenecut=0:aud=1"
    ffmpeg("-i", video, "-c:v", "libx264", "-x264-params", options, tmp_path / "a.h264")
    packets = re.split(b"(?=\0\0\0\1\x09)", (tmp_path / "a.h264").read_bytes())[1:]
    assert_whole(read(write_packets(tmp_path / "bag", packets, frames=[0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9])), tolerance=6)


def test_video_that_cannot_be_decoded_is_refused_with_its_codec_and_a_remedy(tmp_path, packets):
    compressed = ROS2.types["sensor_msgs/msg/CompressedImage"]
    with pytest.raises(InputError, match=r"H\.264.*republish"):
        ImageDecoder().decode(compressed(header(EPOCH), "h264", np.frombuffer(packets[0], np.uint8)))
    message = compressed(header(EPOCH), "vp9", np.frombuffer(b"\x82I\x83B", np.uint8))
    with pytest.raises(InputError, match=r"'vp9'.*republish"):
        read(write_messages(tmp_path / "vp9", [(TOPIC, EPOCH, message)]))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.webp", ["-c:v", "libwebp_anim"]),
        ("a.webp", ["-c:v", "libwebp_anim", "-lossless", "1"]),
        ("webp.jpg", ["-c:v", "libwebp", "-f", "webp"]),
        ("a.png", ["-f", "apng"]),
        ("a.gif", ["-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"]),
    ],
)
def test_an_animation_gives_all_its_frames(tmp_path, name, options):
    images = [CORNERS.copy() for _ in range(5)]
    for index, image in enumerate(images):  # encoders keep only the part that changes
        image[16:48, 16 * index : 16 * index + 16] = 255
        cv2.imwrite(str(tmp_path / f"{index}.bmp"), image)
    ffmpeg("-framerate", "20", "-i", tmp_path / "%d.bmp", *options, tmp_path / name)
    frames = read(tmp_path / name)
    assert [frame.moment.time for frame in frames] == pytest.approx(np.arange(5) / 20)
    for frame, image in zip(frames, images, strict=True):
        assert_alike(frame.image, image)


def test_a_long_frame_of_an_animated_webp_is_no_gap_and_a_cut_off_file_is_refused(tmp_path):
    for index, image in enumerate([IMAGES[0]] * 15 + IMAGES[1:3]):
        cv2.imwrite(str(tmp_path / f"{index}.bmp"), image)
    ffmpeg("-framerate", "10", "-i", tmp_path / "%d.bmp", "-c:v", "libwebp_anim", file := tmp_path / "a.webp")
    assert file.read_bytes().count(b"ANMF") == 3
    assert [frame.moment.time for frame in read(file)] == pytest.approx(np.arange(17) / 10)
    file.write_bytes(file.read_bytes()[:-10])
    with pytest.raises(InputError, match="cut off"):
        read(file)


def test_a_picture_of_several_pages_is_refused(tmp_path):
    cv2.imwritemulti(str(tmp_path / "a.tif"), IMAGES)
    with pytest.raises(InputError, match="holds 11 pictures"):
        read(tmp_path / "a.tif")


@pytest.mark.parametrize(("name", "brand"), [("a.HEIC", b"heic"), ("a.jpg", b"mif1"), ("a.avif", b"avif")])
def test_heic_is_refused_by_its_content_with_a_remedy(tmp_path, name, brand):
    (tmp_path / name).write_bytes(b"\0\0\0\x18ftyp" + brand + bytes(4) + b"mif1miaf")
    with pytest.raises(InputError, match="convert it to JPEG"):
        read(tmp_path / name)


def test_a_jpeg_that_kept_the_name_of_its_heic_is_a_photo(tmp_path):
    (tmp_path / "a.heic").write_bytes(cv2.imencode(".jpg", CORNERS)[1].tobytes())
    assert_alike(read(tmp_path / "a.heic")[-1].image, CORNERS)


@pytest.mark.parametrize(
    ("name", "count"),
    [("realsense_sdk255.bag", 4), ("raw_mjpeg", 5), ("h264", 77), ("foxglove_h264", 77), ("animated.webp", 77)],
)
def test_files_from_the_field_are_read_whole(shared_data, name, count):
    frames = read(shared_data / "field" / name)
    assert len(frames) == count
    assert np.abs(np.diff(frames[-1].image.astype(int), axis=0)).mean() < 10  # a picture, not noise


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1", "video"])
def test_a_source_whose_name_is_not_utf8_is_read(tmp_path, storage):
    if storage == "video":
        file = write_video(tmp_path / "a.mp4", IMAGES, 20)
    else:
        file = write_bag(tmp_path / "a.bag", IMAGES, 20, storage=storage)
        file = file if file.is_file() else next(file.glob("a*"))
    (tmp_path / LATIN).mkdir()
    assert_whole(read(file.rename(tmp_path / LATIN / f"{LATIN}{file.suffix}")), tolerance=5)


def test_a_photo_whose_name_is_not_utf8_is_read(tmp_path):
    (photo := tmp_path / f"{LATIN}.png").write_bytes(cv2.imencode(".png", CORNERS)[1].tobytes())
    assert np.array_equal(read(photo)[0].image, CORNERS)


def test_every_command_works_among_names_that_are_not_utf8(tmp_path, taught, monkeypatch, capsys):
    def said(*arguments, status=0):
        assert main(arguments) == status
        out, err = capsys.readouterr()
        assert "\\udc" not in out
        return err if status else out

    monkeypatch.chdir(shutil.copytree(taught, tmp_path / LATIN))
    model, video, labels, page = (f"{LATIN}.{suffix}" for suffix in ("model", "mp4", "csv", "html"))
    for old, new in ("session.mp4", video), ("labels.csv", labels), ("examples/clap/1.mp4", f"examples/clap/{video}"):
        shutil.move(old, new)
    said("train", "examples", "-o", model, "--detector", "threshold")
    assert "caf\\xe9.mp4" in said("gestures", model)
    events = said("run", video, "--model", model, "--json", "--video", f"{LATIN}.avi").splitlines()
    assert {json.loads(line)["source"] for line in events} == {"caf\\xe9.mp4"}
    assert len(read(f"{LATIN}.avi")) == len(read(video))
    assert json.loads(said("evaluate", video, "--model", model, "--labels", labels, "--html", page, "--json"))["recall"]
    assert "caf\\xe9.mp4" not in said("gestures", model, "--remove", f"clap/{video}")
    said("track", "examples/clap/2.mp4", "--detector", "threshold", "--record", "tracks")
    assert read("tracks")

    assert "must be UTF-8" in said("track", video, "--detector", "threshold", "--record", LATIN, status=1)
    assert "must be UTF-8" in said("track", f"/dev/video{LATIN}", "--detector", "threshold", status=1)
    assert "printable" in said("teach", LATIN, status=1)
    assert "caf\\xe9.mkv: No such file" in said("run", f"{LATIN}.mkv", "--model", model, status=1)
    shutil.move("examples/clap", f"examples/{LATIN}")
    assert "a label must be UTF-8" in said("train", "examples", "-o", model, status=1)


def test_escape_codes_in_labels_and_file_names_do_not_reach_the_terminal(taught, tmp_path, monkeypatch, capsys):
    code, shown = "\x1b[2J\x9b\r", r"\x1b[2J\x9b\x0d"
    monkeypatch.chdir(shutil.copytree(taught, tmp_path / "here"))
    examples = [replace(each, label=each.label + code) for each in load_examples("gestures.model")]
    save_model(teach(examples), "shared.model")
    shutil.move("session.mp4", f"{code}.mp4")
    for words in (["gestures", "shared.model"], ["run", f"{code}.mp4", "--model", "shared.model"], ["gestures", code]):
        main(words)
        said = "".join(capsys.readouterr())
        assert shown in said and said.replace("\n", "").isprintable()
