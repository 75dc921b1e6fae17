"""Write the videos and bags that tests and benchmarks read."""

from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from bimanual_ros.scenes.gestures import DEMO_GESTURES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera

EPOCH = 1_700_000_000 * 10**9  # ns
ROS2, ROS1 = get_typestore(Stores.ROS2_JAZZY), get_typestore(Stores.ROS1_NOETIC)
TOPIC, DEPTH_TOPIC = "/camera/image_raw", "/camera/aligned_depth/image_raw"


def write_video(path, images, rate=30.0):
    path, images = Path(path), iter(images)
    path.parent.mkdir(parents=True, exist_ok=True)
    first = next(images)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, first.shape[1::-1])
    assert writer.isOpened()
    for image in chain([first], images):
        writer.write(image)
    writer.release()
    return path


def write_scene(path, gestures, seed=0):
    scene = Scene(perform(gestures, seed), VirtualCamera(320, 240))
    write_video(path, scene.images())
    return scene


def write_lesson(folder):
    """Two takes each of clap, cross and spread, and a session of spread, an untaught circle, clap and cross."""
    clap, cross, spread, *_, circle = DEMO_GESTURES
    for seed, gesture in enumerate([clap, cross, spread] * 2, start=1):
        write_scene(folder / "examples" / gesture.label / f"{(seed + 2) // 3}.mp4", [gesture], seed)
    spans = write_scene(folder / "session.mp4", [spread, circle, clap, cross]).spans
    rows = [f"{span.label},{span.start:.2f},{span.end:.2f}\n" for span in spans]
    (folder / "labels.csv").write_text("".join(["label,start,end\n", *rows]))
    return folder


def header(stamp, store=ROS2):
    time = store.types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    return store.types["std_msgs/msg/Header"](*([0] if store is ROS1 else []), time, "camera_optical_frame")


def image_message(image, stamp=EPOCH, encoding="bgr8", store=ROS2):
    """`encoding` is the one that the pixels already have, or `jpeg` or `png` to compress them."""
    if encoding in ("jpeg", "png"):
        data = cv2.imencode(f".{encoding}", image)[1].ravel()
        return store.types["sensor_msgs/msg/CompressedImage"](header(stamp, store), encoding, data)
    data = np.frombuffer(image.tobytes(), np.uint8)
    layout = *image.shape[:2], encoding, image.dtype.byteorder == ">", len(data) // len(image)
    return store.types["sensor_msgs/msg/Image"](header(stamp, store), *layout, data)


def camera_info(width, height, focal, stamp=EPOCH, store=ROS2):
    region = store.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    k = np.array([focal, 0, width / 2, 0, focal, height / 2, 0, 0, 1], float)
    lens = "plumb_bob", np.zeros(5), k, np.zeros(9), np.zeros(12)
    return store.types["sensor_msgs/msg/CameraInfo"](header(stamp, store), height, width, *lens, 0, 0, region)


def write_rgbd(path, images, depth_message, **options):
    """With a CameraInfo of 300 px focal length at 320 x 240. `depth_message` takes a stamp, and may give None."""
    store = ROS1 if options.get("storage") == "ros1" else ROS2
    messages = [("/camera/camera_info", EPOCH, camera_info(320, 240, 300, store=store))]
    for index, image in enumerate(images):
        stamp = EPOCH + index * 10**9 // 30
        messages.append((TOPIC, stamp, image_message(image, stamp, "png", store)))
        if depth := depth_message(stamp):
            messages.append((DEPTH_TOPIC, stamp + 10**7, depth))
    return write_messages(path, messages, **options)


def write_bag(path, images, rate=30.0, *, encoding="bgr8", topic=TOPIC, start=EPOCH, **options):
    store = ROS1 if options.get("storage") == "ros1" else ROS2
    stamps = (start + round(index * 1e9 / rate) for index in range(10**9))
    timed = zip(stamps, images, strict=False)
    return write_messages(path, ((topic, t, image_message(image, t, encoding, store)) for t, image in timed), **options)


def write_messages(path, messages, storage="mcap", compression=None):
    """`messages` are (topic, time recorded, message); `storage` is mcap, sqlite3 or ros1.

    `compression` is file, message or storage, and for ROS 1 bz2 or lz4.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if storage == "ros1":
        writer, store, serialize = rosbag1.Writer(path), ROS1, ROS1.serialize_ros1
        if compression:
            writer.set_compression(writer.CompressionFormat[compression.upper()])
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
        store, serialize = ROS2, ROS2.serialize_cdr
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression.upper()], rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, recorded, message in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
            writer.write(connections[topic], recorded, serialize(message, message.__msgtype__))
    return path
