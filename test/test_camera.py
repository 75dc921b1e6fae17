"""No test machine has a camera, so a stand-in takes the place of OpenCV's device. GStreamer is real where present."""

import queue
import time
from itertools import islice

import cv2
import numpy as np
import pytest

from bimanual_ros.errors import InputError
from bimanual_ros.sources import camera
from bimanual_ros.sources.opening import open_source
from bimanual_ros.sources.settings import CameraSettings

HAS_GSTREAMER = cv2.videoio_registry.hasBackend(cv2.CAP_GSTREAMER)
BY_ID = "/dev/v4l/by-id/usb-camera-video-index0"


class Device:
    def __init__(self):
        self.plugged, self.in_use, self.properties, self.levels = True, False, {}, queue.Queue()

    def open(self, *arguments):
        self.in_use, self.opened_with = self.plugged, arguments
        return self

    def isOpened(self):  # noqa: N802
        return self.in_use

    def read(self):
        while self.plugged:
            try:
                return True, np.full((4, 4, 3), self.levels.get(timeout=0.01), np.uint8)
            except queue.Empty:
                continue
        return False, None

    def set(self, name, value):
        self.properties[name] = min(value, 1280) if name == cv2.CAP_PROP_FRAME_WIDTH else value

    def get(self, name):
        return self.properties.get(name, 0)

    def release(self):
        self.in_use = False


@pytest.fixture
def device(monkeypatch):
    device = Device()
    monkeypatch.setattr(cv2, "VideoCapture", device.open)
    monkeypatch.setattr(camera, "RETRY_PERIOD", 0.01)
    monkeypatch.setattr(camera, "SILENCE", 0.1)
    yield device
    device.plugged = False


def wait_for(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_slow_reader_gets_the_newest_frame_and_the_others_are_counted(device):
    with open_source("0") as source:
        for level in range(5):
            device.levels.put(level)
        wait_for(lambda: source.dropped == 4)
        assert source.next_frame(1).image.max() == 4
        assert source.next_frame(0.01) is None


def test_an_unplugged_camera_says_so_and_resumes_in_a_new_stream(device):
    with open_source(BY_ID) as source:
        device.levels.put(1)
        before = source.next_frame(10)
        device.plugged = False
        wait_for(lambda: "plugged in" in source.problem)
        device.plugged = True
        device.levels.put(2)
        after = source.next_frame(10)
        assert (after.image.max(), after.moment.sequence) == (2, 0)
        assert after.moment.stream != before.moment.stream
        assert "plugged" not in source.problem


@pytest.mark.parametrize(("name", "given"), [("0", 0), (BY_ID, BY_ID)])
def test_a_device_is_opened_through_v4l2(device, name, given):
    with open_source(name):
        assert device.opened_with == (given, cv2.CAP_V4L2)


def test_a_silent_camera_says_so(device):
    with open_source("0") as source:
        wait_for(lambda: source.problem)
        assert source.problem == "camera 0: is open but sends no frames"


def test_a_camera_that_stops_leaves_no_stale_picture(device):
    with open_source("0") as source:
        device.levels.put(9)
        seen, blank = islice(source, 2)
        assert (seen.image.max(), blank.image.max()) == (9, 0)
        assert blank.moment.stream != seen.moment.stream


def test_a_missing_camera_is_an_error_unless_one_is_patient(device):
    device.plugged = False
    with pytest.raises(InputError, match=f"there is no {BY_ID}"):
        open_source(BY_ID)
    with open_source(BY_ID, patient=True) as source:
        wait_for(lambda: "there is no" in source.problem)
        device.plugged = True
        device.levels.put(7)
        assert next(iter(source)).image.max() == 7


def test_a_camera_that_never_finishes_opening_is_an_error(device, monkeypatch):
    monkeypatch.setattr(camera, "OPENING_TIME", 0.1)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: device.read() and device)  # blocks until unplugged
    with pytest.raises(InputError, match="camera 0: does not open"):
        open_source("0")


def test_closing_releases_the_device(device):
    source = open_source("0")
    assert device.in_use
    source.close()
    device.levels.put(0)
    wait_for(lambda: not device.in_use)


def test_the_format_is_asked_for_first_and_a_refusal_is_reported(device, caplog):
    open_source("0", CameraSettings(camera_width=1920, camera_height=720, camera_rate=60, pixel_format="mjpg")).close()
    assert next(iter(device.properties)) == cv2.CAP_PROP_FOURCC
    assert caplog.messages == ["camera 0: gives 1280x720 MJPG at 60 Hz, not what was asked"]


def test_a_frame_is_stamped_with_the_drivers_capture_time(device):
    with open_source("0") as source:
        captured = time.time() - 0.05
        device.properties[cv2.CAP_PROP_POS_MSEC] = (time.monotonic() - 0.05) * 1000
        device.levels.put(0)
        assert source.next_frame(10).moment.stamp / 1e9 == pytest.approx(captured, abs=0.025)


@pytest.mark.skipif(not HAS_GSTREAMER, reason="this OpenCV has no GStreamer")
def test_a_gstreamer_pipeline_gives_frames():
    with open_source("videotestsrc is-live=true pattern=red ! video/x-raw,width=64,height=48") as source:
        assert source.next_frame(10).image[24, 32] == pytest.approx((0, 0, 255), abs=5)


@pytest.mark.skipif(HAS_GSTREAMER, reason="this OpenCV has GStreamer")
def test_a_gstreamer_pipeline_without_gstreamer_says_what_to_install():
    with pytest.raises(InputError, match="built without GStreamer"):
        open_source("videotestsrc ! videoconvert")
