"""The threshold detector, and the shape features that it shares with the skin detector."""

import math

import cv2
import numpy as np
import pytest

from bimanual_ros.detection.blobs.masks import split_level
from bimanual_ros.detection.blobs.threshold import ThresholdDetector
from bimanual_ros.features.outline import Geometry, ShapeFeatures, measure_border
from bimanual_ros.scenes.gestures import key
from bimanual_ros.scenes.hand_model import draw_hand, outline


def picture(pose="open", size=100, place=(320, 240), lean=0.0, level=200):
    image = np.full((480, 640, 3), 20, np.uint8)
    draw_hand(image, outline(key(0, 0, pose, lean), True) * size + place, size, (level,) * 3)
    return image


def detect(image, **options):
    return ThresholdDetector(**options).detect(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))


def features(**options):
    (hand,) = detect(picture(**options))
    return ShapeFeatures(*hand.shape)


# The textbook's table 2.5: border length, area, x of the centre, least and greatest x; compactness and protrusion.
@pytest.mark.parametrize(
    ("length", "area", "x", "least", "greatest", "compactness", "protrusion"),
    [
        pytest.param(1.958, 0.138, 0.491, 0.128, 0.691, 0.451, 0.550, id="left"),
        pytest.param(1.705, 0.115, 0.560, 0.359, 0.894, 0.498, 1.664, id="right"),
        pytest.param(3.306, 0.156, 0.544, 0.241, 0.881, 0.180, 1.110, id="stop"),
        pytest.param(1.405, 0.114, 0.479, 0.284, 0.681, 0.724, 1.036, id="none"),
    ],
)
def test_the_textbooks_feature_table(length, area, x, least, greatest, compactness, protrusion):
    geometry = Geometry(length, area, (x, 0), 1, 0, (least, 0), (greatest, 0), (0, 0))
    assert (geometry.compactness, geometry.protrusion(0)) == pytest.approx((compactness, protrusion), abs=0.003)


@pytest.mark.parametrize("degrees", [0, 30, -60])
def test_an_ellipse_has_the_features_that_geometry_gives_it(degrees):
    angles = np.linspace(0, 2 * math.pi, 200, endpoint=False)
    points = (1200 * np.cos(angles) + 600j * np.sin(angles)) * np.exp(1j * math.radians(degrees)) + 2000 + 3000j
    geometry = measure_border(np.rint([points.real, points.imag]).T.astype(np.int32)[:, None])
    assert geometry.area == pytest.approx(math.pi * 1200 * 600, rel=0.002)
    assert geometry.border_length == pytest.approx(5813, rel=0.002)
    assert (*geometry.centre, *geometry.radii) == pytest.approx((2000, 3000, 600, 1200), abs=1)
    assert (geometry.eccentricity, math.degrees(geometry.orientation)) == pytest.approx((4, degrees), abs=0.05)


@pytest.mark.parametrize("pose", ["open", "fist", "pointing"])
def test_shape_depends_on_neither_place_nor_scale_and_size_not_on_the_pose(pose):
    assert features(pose=pose, size=70, place=(100, 380)) == pytest.approx(features(pose=pose, size=200), abs=0.1)
    assert detect(picture(pose))[0].size == pytest.approx(110, rel=0.08)


@pytest.mark.parametrize("lean", [0, 0.8, -2])
def test_the_features_tell_open_hand_fist_and_pointing_apart(lean):
    spread, fist, pointing = (features(pose=pose, lean=lean) for pose in ("open", "fist", "pointing"))
    assert fist.reach < 0.4 < 0.55 < min(pointing.reach, spread.reach)
    assert pointing.finger_share < 0.12 < 0.2 < spread.finger_share
    assert (fist.finger_gaps, spread.finger_gaps) == (0, 1)


def test_the_silhouette_is_the_blob_centred_in_32_by_32():
    image = cv2.rectangle(np.zeros((200, 200, 3), np.uint8), (10, 20), (41, 83), (255, 255, 255), cv2.FILLED)
    (hand,) = detect(image)
    assert hand.box == (10, 20, 42, 84)
    assert np.array_equal(hand.silhouette.reshape(32, 32), np.pad(np.full((32, 16), 255), ((0, 0), (8, 8))))


def test_the_automatic_level_lies_midway_between_the_two_means():
    assert split_level(np.repeat(np.uint8([10, 30, 200, 220]), [500, 500, 3, 3])) == (115, 190)


@pytest.mark.parametrize("options", [{"size": 30}, {"level": 75}, {"place": (0, 479)}])
def test_small_dim_and_cropped_hands_are_found(options):
    assert len(detect(picture(**options))) == 1


def test_specks_are_ignored_and_of_three_blobs_the_two_largest_count():
    image = np.maximum.reduce([picture(size=size, place=(x, 240)) for size, x in ((90, 100), (60, 300), (120, 500))])
    image[5:8, 5:8] = 255
    assert [hand.box[0] // 200 for hand in detect(image)] == [2, 0]


def test_an_empty_room_a_lit_wall_and_a_hand_below_a_set_level_give_nothing():
    assert detect(np.random.default_rng(0).integers(50, size=(240, 320, 3), dtype=np.uint8)) == []
    assert detect(np.pad(np.full((220, 300, 3), 220, np.uint8), ((20, 0), (20, 0), (0, 0)))) == []
    assert detect(picture(), level=210) == []


def test_any_picture_gives_finite_features():
    rng = np.random.default_rng(0)
    for _ in range(300):
        noise = rng.integers(256, size=(*rng.integers(1, 30, 2), 3), dtype=np.uint8)
        for hand in detect(cv2.resize(noise, rng.integers(1, 120, 2).tolist()), level=int(rng.choice([0, 120]))):
            assert np.isfinite([*hand.shape, hand.size]).all()


@pytest.mark.parametrize(("side", "level"), [(4, 220), (60, 30)], ids=["a lone speck", "a faint patch"])
def test_what_is_too_small_or_too_faint_is_no_hand(side, level):
    grey = np.full((240, 320), 10, np.uint8)
    grey[80 : 80 + side, 80 : 80 + side] = level
    assert not ThresholdDetector().detect(grey)
