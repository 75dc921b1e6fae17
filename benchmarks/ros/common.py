"""What the ROS benchmarks share. Run them after `source .venv/setup.bash`, with .venv/bin/python."""

import argparse
import sys
import tempfile
from itertools import islice
from pathlib import Path

import cv2

TESTS = Path(__file__).resolve().parents[2] / "test"
sys.path += [str(TESTS), str(TESTS / "ros")]

from recordings import write_video  # noqa: E402
from running import isolate  # noqa: E402

from bimanual_ros.sources.opening import open_source  # noqa: E402

RATE = 30  # Hz
SIZE = 640, 480  # px


def parser(description, seconds):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("video", type=Path, help="real footage of gestures")
    arguments.add_argument("model", type=Path, help="taught for that footage")
    arguments.add_argument("--seconds", type=float, default=seconds, help="of the video to use")
    return arguments


def workplace():
    isolate()
    cv2.setNumThreads(1)
    return tempfile.TemporaryDirectory()


def pictures(video, seconds):
    """The video's start, with its middle cut out at 640 x 480."""
    with open_source(video) as source:
        for frame in islice(source, round(seconds * RATE)):
            scale = max(SIZE[0] / frame.image.shape[1], SIZE[1] / frame.image.shape[0])
            image = cv2.resize(frame.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            top, left = (image.shape[0] - SIZE[1]) // 2, (image.shape[1] - SIZE[0]) // 2
            yield image[top : top + SIZE[1], left : left + SIZE[0]]


def excerpt(video, seconds, path):
    return write_video(path, pictures(video, seconds), RATE)
