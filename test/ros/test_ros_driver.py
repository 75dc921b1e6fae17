"""What a robot's own camera driver may send, and what a subscriber then sees."""

import array
import signal
import time

import cv2
import numpy as np
import pytest
import scenario
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from running import ON_HUMBLE, Driver, Probe, Stages, stamp_of, until, value
from scenario import REST
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from bimanual_ros.msg import Rejection
from bimanual_ros.ros import image_subscription
from bimanual_ros.ros.conversion import to_header, to_time
from bimanual_ros.ros.image_topic import ImageTopic
from bimanual_ros.sources.clock import SECOND, to_stamp

SPREAD = scenario.images("spread")
MID_GESTURE = round(30 * (scenario.scene("spread").spans[0].start + 0.5))


@pytest.fixture(scope="module")
def running(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("graph")
    with Probe() as probe, Stages(folder, probe.namespace, model=model, image_topic="image") as stages:
        yield probe, stages, Driver(probe).connect(REST)


@pytest.fixture
def probe(running):
    return running[0]


@pytest.fixture
def stages(running):
    return running[1]


@pytest.fixture
def driver(running):
    running[2].afresh()
    return running[2]


def boxes(hands):
    return [(hand.box.x0, hand.box.y0, hand.box.x1, hand.box.y1) for hand in hands.hands]


def test_a_gesture_comes_once_with_its_images_header_its_times_and_its_place(driver):
    began, span = driver.stamp, scenario.scene("spread").spans[0]
    driver.play(SPREAD)
    assert driver.labels(1) == ["spread"]
    (gesture,) = driver.gestures
    assert gesture.header in [hands.header for hands in driver.hands]
    assert gesture.header.frame_id == "test_optical_frame"
    assert (to_stamp(gesture.start) - began) / SECOND == pytest.approx(span.start, abs=0.7)
    assert to_stamp(gesture.start) < to_stamp(gesture.end) <= stamp_of(gesture)
    assert gesture.hands.x0 < 160 < gesture.hands.x1


def test_a_late_subscriber_gets_no_old_gesture(probe, driver):
    driver.play(SPREAD)
    late = Driver(probe, topic="unused")
    driver.play(scenario.images("cross"))
    assert late.labels(1) == ["cross"]


def test_an_untaught_movement_is_explained_on_rejected(probe, driver):
    rejections = probe.collect(Rejection, "rejected")
    driver.play(scenario.images("clap", "circle"))
    assert until(lambda: rejections)[0].reason == Rejection.UNLIKE_ANYTHING_TAUGHT
    assert not driver.gestures


def test_camera_info_gives_the_bearing(probe, driver):
    # Calibrated at twice this size, with the optical axis a focal length to the left of the hands.
    info = CameraInfo(width=640, height=480, k=[300.0, 0.0, 20.0, 0.0, 300.0, 240.0, 0.0, 0.0, 1.0])
    publisher = probe.node.create_publisher(CameraInfo, "camera_info", 1)
    for image in SPREAD:
        publisher.publish(info)
        driver.send(image)
    driver.labels(1)
    (gesture,) = driver.gestures
    assert gesture.has_bearing
    assert gesture.bearing == pytest.approx(-np.pi / 4, abs=0.1)
    assert gesture.direction.x == pytest.approx(gesture.direction.z, abs=0.1)


def test_another_rate_and_a_change_of_size_give_the_same_gestures(driver):
    driver.period = SECOND // 15
    try:
        driver.play([*scenario.images("spread", rate=15), *scenario.images("cross", rate=15, width=640)])
    finally:
        driver.period = SECOND // 30
    assert driver.labels(2) == ["spread", "cross"]


GREY = cv2.cvtColor(REST, cv2.COLOR_BGR2GRAY)


@pytest.mark.parametrize(
    ("encoding", "pixels", "padding"),
    [
        ("rgb8", REST[..., ::-1], 0),
        ("bgra8", cv2.cvtColor(REST, cv2.COLOR_BGR2BGRA), 0),
        ("bgr8", REST, 64),
        ("mono8", GREY, 3),
        ("mono16", (GREY.astype(np.uint16) << 4).astype(">u2"), 0),
        ("bayer_rggb8", GREY, 0),
        ("yuyv", np.dstack([GREY, np.full_like(GREY, 128)]), 0),
        ("nv21", np.vstack([GREY, np.full_like(GREY[:120], 128)]), 0),
    ],
)
def test_other_encodings_and_padded_rows_give_the_same_hands(driver, encoding, pixels, padding):
    driver.play([REST] * 5)
    expected = boxes(driver.hands[-1])
    driver.afresh()
    rows = np.pad(np.frombuffer(pixels.tobytes(), np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    for _ in range(5):
        message = driver.message(REST)
        message.encoding, message.step, message.is_bigendian = encoding, rows.shape[1], 1
        message.data = array.array("B", rows.tobytes() + bytes(padding))
        driver.publisher.publish(message)
        until(lambda: driver.through(driver.stamp))
    assert len(expected) == 2
    np.testing.assert_allclose(boxes(driver.hands[-1]), expected, atol=2)


def test_jpeg_in_an_image_called_yuv422_gives_the_same_hands(driver):
    driver.play([REST] * 5)
    expected = boxes(driver.hands[-1])
    driver.afresh()
    for _ in range(5):
        message = driver.message(REST)
        message.encoding, message.step = "yuv422", 2 * message.width
        jpeg = cv2.imencode(".jpg", REST)[1].tobytes()
        message.data = array.array("B", jpeg.ljust(message.step * message.height, b"\0"))
        driver.publisher.publish(message)
        until(lambda: driver.through(driver.stamp))
    assert len(expected) == 2
    np.testing.assert_allclose(boxes(driver.hands[-1]), expected, atol=2)


def test_unusable_images_are_dropped_with_one_message_and_the_node_lives(probe, stages, driver):
    faults = [
        ({"data": array.array("B", bytes(10))}, "buffer is short"),
        ({"encoding": "16UC1"}, "depth image"),
        ({"encoding": "plasma"}, "unknown image encoding 'plasma'"),
        ({"width": 9000}, "at most 8192"),
    ]
    began = time.monotonic()
    for fields, cause in faults:
        message = driver.message(REST)
        for name, content in fields.items():
            setattr(message, name, content)
        for _ in range(3):
            driver.publisher.publish(message)
        assert (
            probe.status("camera", lambda status, cause=cause: cause in status.message).level == DiagnosticStatus.ERROR
        )
    assert not [hands for hands in driver.hands if hands.hands]
    assert 1 <= stages.log.count("frame dropped") <= 1 + (time.monotonic() - began) // 10
    assert "frame dropped: the image's buffer is short" in stages.log
    driver.play(SPREAD)
    assert driver.labels(1) == ["spread"]


def test_a_repeated_or_slightly_earlier_stamp_costs_only_that_frame(driver):
    for index, image in enumerate(SPREAD):
        driver.send(image)
        if index % 5 == 4:
            stale = driver.message(REST)
            driver.stamp -= driver.period
            stale.header.stamp = to_time(driver.stamp - index % 2 * driver.period)
            driver.publisher.publish(stale)
    assert driver.labels(1) == ["spread"]
    assert [belief.moment.sequence for belief in driver.beliefs] == [*range(1, len(SPREAD) + 1)]


@pytest.mark.parametrize("jump", [-60, 60])
def test_no_gesture_spans_a_jump_in_time(driver, jump):
    driver.play(SPREAD[:MID_GESTURE])
    driver.stamp += jump * SECOND
    driver.play([*SPREAD[MID_GESTURE:], *scenario.images("cross")])
    assert driver.labels(1) == ["cross"]


def test_a_looping_bag_gives_each_loops_gesture_an_id_of_its_own(driver):
    began = driver.stamp
    for _ in range(2):
        driver.stamp = began
        driver.play(SPREAD)
    assert driver.labels(2) == ["spread", "spread"]
    first, second = driver.gestures
    assert first.header == second.header
    assert first.event_id != second.event_id


def test_zero_stamps_give_way_to_arrival_time_which_is_said_once(stages, driver):
    began = time.time_ns()
    for count in range(1, 4):
        message = driver.message(REST)
        message.header.stamp = to_time(0)
        driver.publisher.publish(message)
        until(lambda count=count: len(driver.beliefs) == count)
    assert all(began < stamp_of(belief) < time.time_ns() for belief in driver.beliefs)
    assert stages.log.count("stamps are zero") == 1


def test_a_silent_camera_is_reported_leaves_no_hand_and_resumes(probe, driver):
    driver.play([REST] * 5)
    assert any(hands.hands for hands in driver.hands)
    status = probe.status("camera", lambda status: status.level == DiagnosticStatus.ERROR)
    assert "sends no images" in status.message
    probe.status("fusion", lambda status: status.level == DiagnosticStatus.STALE)
    until(lambda: not driver.hands[-1].hands)
    driver.play(SPREAD)
    assert driver.labels(1) == ["spread"]


def test_frames_come_where_rclpy_passes_no_message_info(probe, monkeypatch):
    monkeypatch.setattr(image_subscription, "_GIVES_INFO", False)
    driver, topic = Driver(probe, topic="plain"), ImageTopic(probe.node, "plain", lambda *_: None)
    until(lambda: topic.next_frame(0) or driver.publisher.get_subscription_count())
    frame = until(lambda: driver.publisher.publish(driver.message(REST)) or topic.next_frame(0.5))
    assert np.array_equal(frame.image, REST)


@pytest.mark.skipif(ON_HUMBLE, reason="Humble gives no publication numbers, by which lost images are counted")
def test_a_graph_slower_than_the_camera_drops_the_oldest_frames_and_counts_them(probe, stages, driver):
    driver.send(REST)
    before = value(probe.status("camera"), "dropped")
    stages.processes["camera"].send_signal(signal.SIGSTOP)
    for _ in range(25):
        driver.publisher.publish(driver.message(REST))
    stages.processes["camera"].send_signal(signal.SIGCONT)
    until(lambda: driver.through(driver.stamp))
    lost = 26 - len(driver.beliefs)
    assert lost > 0
    probe.status("camera", lambda status: value(status, "dropped") == before + lost)


def test_the_debug_image_shows_the_frame_with_an_overlay(probe, driver):
    pictures = []
    subscription = probe.node.create_subscription(Image, "debug_image", lambda image: pictures.append(image), 1)
    until(lambda: driver.send(REST) or pictures)
    probe.node.destroy_subscription(subscription)
    changed = (np.frombuffer(pictures[0].data, np.uint8).reshape(REST.shape) != REST).any(axis=2)
    assert 0.02 < changed.mean() < 0.5


def test_parameters_have_descriptions_and_ranges_and_refuse_a_change(probe):
    (hidden_time,) = probe.call("tracker/describe_parameters", DescribeParameters, names=["hidden_time"]).descriptors
    assert "[s]" in hidden_time.description
    assert hidden_time.floating_point_range[0].to_value == 60
    change = [Parameter("hidden_time", value=1.0).to_parameter_msg()]
    assert not probe.call("tracker/set_parameters", SetParameters, parameters=change).results[0].successful


def as_jpeg(image, moment):
    return CompressedImage(header=to_header(moment), format="jpeg", data=cv2.imencode(".jpg", image)[1].tobytes())


def test_a_best_effort_compressed_camera_works_beside_another_and_a_broken_jpeg_is_named(tmp_path, model, driver):
    with Probe() as probe, Stages(tmp_path, probe.namespace, model=model, image_topic="image/compressed") as stages:
        assert "nothing publishes it" in probe.status("camera").message
        second = Driver(probe, CompressedImage, ReliabilityPolicy.BEST_EFFORT, "image/compressed", as_jpeg).connect(
            REST
        )
        broken = second.message(REST)
        broken.data = broken.data[:900]
        second.publisher.publish(broken)
        for ours, theirs in zip(SPREAD, scenario.images("cross"), strict=False):
            driver.send(ours)
            second.send(theirs)
        assert (driver.labels(1), second.labels(1)) == (["spread"], ["cross"])
        assert "compressed image is broken" in stages.log


def test_delay_is_measured_on_simulated_time(tmp_path):
    arguments = {"image_topic": "image", "detector": "threshold", "use_sim_time": True}
    with Probe() as probe, Stages(tmp_path, probe.namespace, **arguments):
        clock, driver = probe.node.create_publisher(Clock, "/clock", 1), Driver(probe)
        driver.stamp = 1000 * SECOND
        driver.connect(REST)

        def a_frame_that_is_seven_seconds_old(status):
            clock.publish(Clock(clock=to_time(driver.stamp + 7 * SECOND)))
            driver.send(REST)
            return 6.5 < value(status, "delay (s)") <= 7

        probe.status("tracker", a_frame_that_is_seven_seconds_old)


def test_zero_stamps_with_simulated_time_and_no_clock_are_named_as_the_cause(tmp_path):
    arguments = {"image_topic": "image", "detector": "threshold", "use_sim_time": True}
    with Probe() as probe, Stages(tmp_path, probe.namespace, **arguments) as stages:
        driver = Driver(probe)
        driver.stamp = driver.period = 0
        probe.node.create_timer(0.1, lambda: driver.publisher.publish(driver.message(REST)))
        cause = "its stamps are zero, and use_sim_time is set but nothing has come on /clock"
        assert probe.status("camera", lambda status: cause in status.message).level == DiagnosticStatus.ERROR
        until(lambda: cause in stages.log)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_with_no_camera_and_no_model_the_graph_says_so_and_ends_cleanly(tmp_path, number):
    unplugged = "/dev/v4l/by-id/usb-unplugged-video-index0"
    with Probe() as probe, Stages(tmp_path, probe.namespace, source=unplugged, detector="threshold") as stages:
        assert "is it plugged in?" in probe.status("camera").message
        assert stages.stop(number) == [0]
    assert "bimanual teach LABEL" in stages.log
