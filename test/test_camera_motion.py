"""The camera's motion, cuts, and the picture's geometry. No network is needed."""

import cv2
import numpy as np
import pytest
from pasted import frames

from bimanual_ros.detection.camera_motion import CameraMotion
from bimanual_ros.detection.picture import GreyPicture, Orientation, Picture, Window
from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.errors import InputError
from bimanual_ros.geometry import centre

CORNERS = np.array([[100, 100, 1], [540, 100, 1], [320, 400, 1]]).T
ORIENTATIONS = [(rotation, mirrored) for rotation in (0, 90, 180, 270) for mirrored in (False, True)]


def texture(seed, size=(640, 480)):
    return cv2.resize(np.random.default_rng(seed).integers(0, 255, (24, 32, 3), np.uint8), size, interpolation=2)


def warped(image, matrix):
    return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def motions(images, hands=()):
    estimator, orientation = CameraMotion(), Orientation(640, 480)
    return [estimator.step(Picture(image, orientation, index / 30), hands) for index, image in enumerate(images)]


@pytest.mark.parametrize("seed", range(8))
def test_pan_roll_and_zoom_are_measured_in_the_cameras_own_pixels(seed):
    rng = np.random.default_rng(seed)
    truth = cv2.getRotationMatrix2D((320, 240), rng.uniform(-1, 1), rng.uniform(0.98, 1.02))
    truth[:, 2] += rng.uniform(-12, 12, 2)
    rotation, mirrored = ORIENTATIONS[seed]
    stage = Segmentation(
        SegmentationSettings(detector="threshold", threshold_level=254, rotation=rotation, mirrored=mirrored)
    )
    _, found = (stage.step(frame) for frame in frames([texture(seed), warped(texture(seed), truth)]))
    assert found.view.camera_motion @ CORNERS == pytest.approx(truth @ CORNERS, abs=0.6)


def test_a_slow_pan_over_a_faint_wall_is_measured():
    wall = texture(0) // 8 + 20
    assert motions([wall, warped(wall, np.array([[1.0, 0, 2], [0, 1, 0]]))])[1].camera[0, 2] == pytest.approx(
        2, abs=0.6
    )


def test_hands_that_fill_much_of_the_picture_are_not_taken_for_the_camera():
    first, second = texture(0), texture(0)
    second[:, 100:500] = first[:, 92:492]
    assert motions([first, second])[1].camera[0, 2] == pytest.approx(8, abs=0.5)
    assert motions([first, second], [(100, 0, 500, 480)])[1].camera == pytest.approx(np.eye(2, 3), abs=0.2)


def test_noise_and_a_change_of_light_are_neither_motion_nor_change():
    noise = np.random.default_rng(0).normal(0, 3, (480, 640, 3))
    motion = motions([texture(0), np.clip(0.7 * texture(0) + noise, 0, 255).astype(np.uint8)])[1]
    assert np.array_equal(motion.camera, np.eye(2, 3)) and not motion.cut and not motion.changed.any()


def test_under_a_pan_only_what_moves_by_itself_has_changed():
    second = warped(texture(0), np.array([[1.0, 0, 9], [0, 1, -5]]))
    second[200:260, 300:360] = 255
    rows, columns = np.nonzero(motions([texture(0), second])[1].changed)
    assert (4 * columns.min(), 4 * rows.min(), 4 * columns.max(), 4 * rows.max()) == pytest.approx(
        (300, 200, 360, 260), abs=9
    )


def test_another_scene_is_a_cut_but_a_restless_one_is_not_cut_in_every_frame():
    found = motions([texture(0)] * 10 + [texture(seed) for seed in range(1, 10)])
    assert [index for index, motion in enumerate(found) if motion.cut] == [0, 10]


@pytest.mark.parametrize(("rotation", "mirrored"), ORIENTATIONS)
def test_a_window_cut_from_the_frame_is_that_part_of_the_upright_picture(rotation, mirrored):
    image = texture(0, (64, 48))
    upright = np.rot90(image, -rotation // 90)[:, :: -1 if mirrored else 1]
    picture = Picture(image, Orientation(64, 48, rotation, mirrored), 0.0)
    assert np.array_equal(picture.working, upright)
    assert np.array_equal(picture.cut(Window(20, 30, 16), 16), upright[22:38, 12:28])
    assert np.array_equal(picture.cut(Window(20, 30, 16, np.pi / 2), 16), np.rot90(upright[22:38, 12:28]))


@pytest.mark.parametrize("size", [(320, 240), (1280, 720), (1440, 1080), (1920, 1080), (1081, 1923), (3840, 2160)])
def test_the_grey_working_picture_is_the_whole_frame_scaled_down(size):
    rows, columns = np.indices(size[::-1], np.float32)
    grey = (120 * (rows / size[1] + columns / size[0])).astype(np.uint8)
    working = GreyPicture(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), Orientation(*size), 0.0).working
    assert max(working.shape) == min(max(size), 640)
    assert cv2.absdiff(working, cv2.resize(grey, working.shape[::-1], interpolation=cv2.INTER_AREA)).max() <= 1


def test_a_classical_detector_keeps_to_the_region_and_reports_the_full_frames_pixels():
    image = np.zeros((1080, 1920, 3), np.uint8)
    for x in (400, 1500):
        cv2.circle(image, (x, 600), 90, (220, 220, 220), -1)
    stage = Segmentation(SegmentationSettings(detector="threshold", mirrored=True, region=(0, 0.2, 0.5, 1)))
    (hand,) = stage.step(next(frames([image]))).hands
    assert hand.box == pytest.approx((1410, 510, 1590, 690), abs=5)


def test_a_patch_of_a_glove_calibrates_the_skin_detector_without_networks(tmp_path):
    glove = (200, 90, 30)
    cv2.imwrite(str(tmp_path / "glove.png"), np.full((20, 20, 3), glove, np.uint8))
    image = cv2.circle(np.full((480, 640, 3), 120, np.uint8), (200, 300), 30, glove, -1)
    settings = SegmentationSettings(detector="skin", skin_patch=str(tmp_path / "glove.png"), model_dir=str(tmp_path))
    (hand,) = Segmentation(settings).step(next(frames([image]))).hands
    assert centre(hand.box) == pytest.approx((200, 300), abs=2)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "not a picture"), (b"x", "not a picture")]
)
def test_a_bad_patch_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "glove.png").write_bytes(content)
    with pytest.raises(InputError, match=f"glove.png: .*{cause}"):
        Segmentation(SegmentationSettings(detector="skin", skin_patch=str(tmp_path / "glove.png")))


def test_a_restless_scene_is_forgotten_so_that_a_later_cut_is_noticed():
    assert motions([texture(seed) for seed in range(4)] + [texture(3)] * 60 + [texture(9)])[-1].cut


def test_corners_are_chosen_anew_once_a_bare_wall_gives_way_to_texture():
    pan = np.array([[1.0, 0, 6], [0, 1, 0]])
    bare, slowly = np.full((480, 640, 3), 120, np.uint8), np.linspace(0, 1, 20)
    images = [cv2.addWeighted(bare, 1 - share, texture(0), share, 0) for share in slowly] + [texture(0)] * 3
    assert motions([*images, warped(texture(0), pan)])[-1].camera[0, 2] == pytest.approx(6, abs=0.6)


def test_noise_in_a_dark_room_and_a_faint_shadow_in_a_bright_one_are_no_change():
    for level, step in ((10, 3), (200, 10)):
        before = np.full((480, 640, 3), level, np.uint8)
        after = before.copy()
        after[200:260, 300:360] += step
        assert not motions([before, after])[1].changed.any()
