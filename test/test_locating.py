from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from known_person import Camera, Person, degrees_between, exact, follow, watch

from bimanual_ros.errors import InputError
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.locating import ranging
from bimanual_ros.locating.locator import Locator
from bimanual_ros.records.calibration import Calibration
from bimanual_ros.records.detections import View
from bimanual_ros.records.frames import Moment
from bimanual_ros.records.outcomes import Gesture
from bimanual_ros.sources.calibration import from_camera_info, read_calibration

FACE = (0.3, -0.2, 2.0)
K = [500.0, 0.0, 320.0, 0.0, 500.0, 240.0, 0.0, 0.0, 1.0]
LENS = Calibration(640, 480, 500.0, 500.0, 320.0, 240.0)


def waving(face=FACE, frames=8):
    return [Person(face).holding("right", (-0.3, 0.15, -0.25))] * frames


def error(gesture, truth=FACE):
    return np.linalg.norm(np.subtract(gesture.position.point, truth))


def millimetres(depth):
    return (depth * 1000).round().astype(np.uint16)


@pytest.mark.parametrize("distance", [1, 2.5, 4])
def test_depth_and_sizes_both_give_the_faces_place(distance):
    face = (0.2 * distance, -0.1 * distance, distance)
    measured, estimated = watch(waving(face), depth=exact), watch(waving(face))
    assert (measured.position.method, estimated.position.method) == ("depth", "size")
    assert error(measured, face) < 0.01
    assert error(estimated, face) < 0.04 * distance
    assert measured.position.uncertainty < estimated.position.uncertainty / 2
    assert measured.position_cause == estimated.position_cause == ""


@pytest.mark.parametrize(
    ("rotation", "mirrored", "point"),
    [
        (0, True, (0.3, -0.2, 2.0)),
        (90, False, (-0.2, -0.3, 2.0)),  # the picture's top is at the frame's left
        (180, False, (-0.3, 0.2, 2.0)),
        (270, False, (0.2, 0.3, 2.0)),
        (90, True, (0.2, 0.3, 2.0)),  # the camera of the last row, whose driver mirrors it
    ],
)
def test_the_optical_frame_turns_with_the_camera_and_is_never_mirrored(rotation, mirrored, point):
    camera = Camera(960, 960, rotation, mirrored)
    gesture = watch([Person(FACE).pointing("right", (-0.6, 0, -0.8))] * 8, camera, depth=exact)
    assert error(gesture, point) < 0.01
    (x, y), (a, b) = FACE[:2], point[:2]
    turn = complex(a, b) / complex(x, y) * -0.6
    assert degrees_between(gesture.ray.direction, (turn.real, turn.imag, -0.8)) < 5
    assert gesture.ray.side == "right"
    assert np.sign(gesture.direction[:2] @ np.array([turn.real, turn.imag])) == np.sign(gesture.bearing) == 1


def holed(depth):
    random = np.random.default_rng(0).random(depth.shape)
    return np.select([random < 0.2, random < 0.4, random < 0.5, random < 0.53], [0, np.nan, np.inf, 0.4], depth)


@pytest.mark.parametrize("sensor", [millimetres, holed, lambda depth: depth[::2, ::2]])
def test_depth_in_either_unit_at_another_size_or_with_holes_gives_the_same_place(sensor):
    gesture = watch(waving(), depth=sensor)
    assert gesture.position.method == "depth"
    assert error(gesture) < 0.01


@pytest.mark.parametrize(
    ("sensor", "cause"),
    [
        (np.zeros_like, "holes"),
        (lambda depth: depth[:, 160:-160], "960x720, of other proportions"),
        (lambda depth: depth * 1000, "32FC1 metres"),
        (lambda depth: millimetres(depth) * 4, "16UC1 must be millimetres"),
        (lambda depth: np.where(depth == 2, np.nan, depth), "the face is covered, or"),
        (lambda depth: np.where(depth == 2, 3.5, depth), "the face is covered, or"),  # the wall behind a stale box
    ],
)
def test_unusable_depth_gives_way_to_sizes_with_the_cause(sensor, cause):
    gesture = watch(waving(), depth=sensor)
    assert gesture.position.method == "size"
    assert error(gesture) < 0.08
    assert cause in gesture.position_cause


def test_a_hand_before_the_face_is_not_taken_for_it():
    covering = Person(FACE).holding("right", (-0.07, 0.1, -0.4))
    assert error(watch([covering] * 8, depth=exact)) < 0.1


def test_a_calibration_serves_any_resolution_of_its_proportions_and_no_other():
    assert error(watch(waving(), calibration=Camera(1920, 1080).calibration)) < 0.08
    for calibration, cause in ((LENS, "the calibration is 640x480"), (None, "no calibration")):
        gesture = watch(waving(), calibration=calibration, depth=exact)
        assert (gesture.position, gesture.ray, gesture.has_bearing) == (None, None, False)
        assert cause in gesture.position_cause


@pytest.mark.parametrize("depth", [None, exact])
@pytest.mark.parametrize("straight", [(0,), range(4)])
@pytest.mark.parametrize("direction", [(1, 0, 0), (0.6, 0, -0.8), (0.3, 0.6, -0.7), (0.5, -0.5, -0.4)])
def test_a_straight_arm_gives_its_direction(direction, straight, depth):
    ray = watch([Person(FACE).pointing("left", direction, straight)] * 8, depth=depth).ray
    assert (ray.along, ray.side) == ("arm", "left")
    assert degrees_between(ray.direction, direction) < 8


@pytest.mark.parametrize("depth", [None, exact])
def test_a_finger_on_a_bent_arm_gives_its_own_direction(depth):
    ray = watch([Person(FACE).holding("right", (-0.2, 0.3, -0.2), (1, 0, 0.3), (0,))] * 8, depth=depth).ray
    assert ray.along == "finger"
    assert degrees_between(ray.direction, (1, 0, 0.3)) < 3


@pytest.mark.parametrize("depth", [None, exact])
@pytest.mark.parametrize(
    "poses",
    [
        waving(),
        [Person(FACE).pointing("left", (0.1, 1, 0))] * 8,
        [Person(FACE).pointing("left", (1, 0, 0), straight=())] * 8,
        [Person(FACE).pointing("left", (1, np.tan(angle), -0.3)) for angle in np.linspace(-0.7, 0.7, 12)],
    ],
    ids=["a raised hand", "a hanging arm", "a fist", "a sweep"],
)
def test_what_does_not_point_has_no_ray(poses, depth):
    assert watch(poses, depth=depth).ray is None


@pytest.mark.parametrize(("straight", "points"), [((0,), True), (range(4), False)])
def test_only_an_index_finger_points_at_the_floor_nearby(straight, points):
    assert bool(watch([Person(FACE).pointing("left", (0.3, 1, 0), straight)] * 8, depth=exact).ray) == points


def pair(length, angle, lower=0.0):
    half, middle = length / 2 * np.array([np.cos(angle), np.sin(angle), 0]), np.array([0, 0.25 + lower, -0.25])
    return Person(FACE).holding("left", middle + half).holding("right", middle - half)


@pytest.mark.parametrize(
    ("options", "method"),
    [({"depth": exact}, "depth"), ({"calibration": None}, "size"), ({"camera": Camera(960, 960, 90, True)}, "size")],
)
def test_two_hands_give_their_span_and_its_change_without_the_way_up_and_down(options, method):
    rising = [pair(0.45 - 0.15 * share, 0, 0.4 * (1 - share)) for share in np.linspace(0, 1, 12)]
    moving = [pair(0.3 + 0.4 * share, 0.5 * share) for share in np.linspace(0, 1, 20)]
    sinking = [pair(0.7 - 0.2 * share, 0.5 - 0.3 * share, 0.5 * share) for share in np.linspace(0, 1, 12)]
    span = watch([*rising, *moving[:1] * 6, *moving, *moving[-1:] * 6, *sinking], **options).span
    assert span.method == method
    assert (span.length, span.length_change) == pytest.approx((0.7, 0.4), abs=0.05)
    assert (span.angle, span.angle_change) == pytest.approx((0.5, 0.5), abs=0.08)


def test_a_hand_that_is_lowered_first_does_not_widen_the_span():
    lowering = [pair(0.3, 0).holding("left", (0.15, 0.25 + drop, -0.25)) for drop in np.linspace(0, 0.3, 8)]
    assert watch([pair(0.3, 0)] * 10 + lowering).span.length == pytest.approx(0.3, abs=0.03)


def test_a_turn_is_counted_past_half_a_circle():
    span = watch([pair(0.5, -angle) for angle in np.linspace(0, 4, 60)]).span
    assert span.angle_change == pytest.approx(-4, abs=0.1)


def test_a_resting_second_hand_makes_no_span():
    assert watch([waving()[0].holding("left", (0.25, 0.8, 0), (0, 1, 0))] * 8, Camera(1280, 960)).span is None


@pytest.mark.parametrize(
    ("poses", "seen_well"),
    [(waving(), True), (waving((0, 0, 12)), False), (waving() + [Person(FACE)] * 2, False)],
    ids=["near", "too small", "just lost"],
)
def test_the_operator_says_whether_their_hands_are_seen_well(poses, seen_well):
    operator = follow(poses)[0].operator()
    assert operator.present
    assert operator.position.part == "face"
    assert operator.hands_seen_well == seen_well


def test_the_last_persons_place_is_not_given_to_the_next():
    locator, tracks = Locator(), follow(waving(), depth=exact)[1]
    for person, face in ((1, tracks.view.face), (2, None)):
        moment = replace(tracks.moment, sequence=1 + person, time=0.05 * person + 0.05)
        locator.add(replace(tracks, moment=moment, view=replace(tracks.view, person=person, face=face), hands=()))
        operator = locator.operator()
        assert (operator.person, operator.present, bool(operator.position)) == (person, person == 1, person == 1)


def test_asking_for_the_operator_at_every_frame_measures_each_once_and_changes_no_answer(monkeypatch):
    walking = [follow(waving((0.3, -0.2, 3.0 - 0.05 * step), 1))[1] for step in range(20)]
    zoomed = replace(lens := walking[0].view.calibration, fx=2 * lens.fx, fy=2 * lens.fy)
    frames = [
        replace(each, moment=Moment(1, n, n / 30), view=replace(each.view, calibration=zoomed if n >= 15 else lens))
        for n, each in enumerate(walking)
    ]

    def asked_once(count):
        locator = Locator()
        for tracks in frames[:count]:
            locator.add(tracks)
        return locator.operator()

    expected, locator, measured = [asked_once(1 + n) for n in range(len(frames))], Locator(), Mock(wraps=ranging.Ranges)
    monkeypatch.setattr(ranging, "Ranges", measured)
    for count, (tracks, operator) in enumerate(zip(frames, expected, strict=True), start=1):
        locator.add(tracks)
        assert locator.operator() == operator and operator.position
        assert measured.call_count == count or tracks.view.calibration == zoomed


def bearing(pixel, calibration, upright=((1, 0), (0, 1))):
    view = View("learned", 640, 480, np.array(upright), np.eye(2, 3), None, LANDMARKS, calibration=calibration)
    return Locator().locate(Gesture(Moment(1, 0, 0.0), "id", "come", 1.0, 0.0, 0.0, (*pixel, *pixel)), view).bearing


def camera_info(k=K, d=(), p=(0,) * 12, window=(0, 0, 0, 0)):
    roi = SimpleNamespace(**dict(zip(("x_offset", "y_offset", "width", "height"), window, strict=True)))
    return SimpleNamespace(width=640, height=480, k=k, d=d, p=p, roi=roi, distortion_model="plumb_bob")


@pytest.mark.parametrize(
    ("upright", "pixel", "expected"),
    [
        (((1, 0), (0, 1)), (70, 240), np.arctan(0.5)),
        (((1, 0), (0, 1)), (320, 0), 0),
        (((-1, 0), (0, 1)), (70, 240), -np.arctan(0.5)),  # mirrored
        (((0, -1), (1, 0)), (320, 490), np.arctan(0.5)),  # on its side
    ],
)
def test_the_bearing_is_positive_to_the_robots_left(upright, pixel, expected):
    assert bearing(pixel, LENS, upright) == pytest.approx(expected)


@pytest.mark.parametrize("k", [[0.0] * 9, [np.nan] * 9])
def test_an_uncalibrated_driver_gives_no_calibration(k):
    assert from_camera_info(camera_info(k), "/image_raw") is None


def test_a_cropped_image_is_measured_in_its_window():
    cropped = from_camera_info(camera_info(window=(320, 0, 320, 240)), "/image_raw")
    assert cropped == replace(LENS, width=320, height=240, cx=0.0)
    assert bearing((500, 480), cropped) == pytest.approx(-np.arctan(0.5))


def test_lens_distortion_is_taken_out_unless_the_topic_is_rectified():
    info = camera_info(d=[-0.2, 0, 0, 0, 0], p=[500.0, 0, 320, 0, 0, 500, 240, 0, 0, 0, 1, 0])
    distorted = 320 + 500 * 0.5 * (1 - 0.2 * 0.5**2), 240
    assert bearing(distorted, from_camera_info(info, "/image_raw")) == pytest.approx(-np.arctan(0.5), abs=1e-3)
    assert bearing((570, 240), from_camera_info(info, "/image_rect")) == pytest.approx(-np.arctan(0.5))


def calibration_file(folder, k):
    (folder / "camera.yaml").write_text(
        f"image_width: 640\nimage_height: 480\ncamera_matrix: {{rows: 3, cols: 3, data: {k}}}\n"
        "distortion_model: equidistant\ndistortion_coefficients: {rows: 1, cols: 4, data: [0, 0, 0, 0]}\n"
    )
    return folder / "camera.yaml"


def test_a_fisheye_calibration_file_gives_the_angle_in_proportion_to_the_radius(tmp_path):
    assert bearing((20, 240), read_calibration(calibration_file(tmp_path, K))) == pytest.approx(0.6)


@pytest.mark.parametrize(("k", "cause"), [([0] * 9, "focal lengths above 0"), (K[:8], "not a ROS camera calibration")])
def test_a_useless_calibration_file_is_refused_by_name(tmp_path, k, cause):
    with pytest.raises(InputError, match=f"camera.yaml: .*{cause}"):
        read_calibration(calibration_file(tmp_path, k))
