import cv2
import numpy as np
import pytest

from bimanual_ros.config import Config
from bimanual_ros.detection.blobs.skin import CALIBRATION_HANDS, SkinDetector
from bimanual_ros.detection.blobs.skin_colours import HAND_PRIOR, SHADING, SkinColours
from bimanual_ros.geometry import centre
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.records.detections import HandDetection
from bimanual_ros.scenes import scene
from bimanual_ros.scenes.gestures import DEMO_GESTURES, key
from bimanual_ros.scenes.hand_model import draw_hand, outline
from bimanual_ros.scenes.performance import perform
from bimanual_ros.teaching.training import teach

SKIN, DARK_SKIN, GLOVE = (130, 160, 215), (45, 65, 105), (200, 110, 30)
PLACES = [(150, 300), (480, 280)]
FACE = (280, 100, 360, 190)
SIZE = 80


def noisy(image, seed=0):
    return cv2.add(image, np.random.default_rng(seed).integers(10, size=image.shape, dtype=np.uint8))


def room(colour, places=PLACES, face=None):
    """A light wall, on which the threshold detector would see nothing."""
    image = np.full((480, 640, 3), (190, 200, 195), np.uint8)
    cv2.rectangle(image, (200, 200), (440, 480), (70, 50, 40), cv2.FILLED)
    if face:
        cv2.ellipse(image, (centre(FACE), (80, 100), 0), face, cv2.FILLED)
        cv2.circle(image, (305, 130), 6, (30, 30, 30), cv2.FILLED)
    for place in places:
        draw_hand(image, outline(key(0, 0), True) * SIZE + place, SIZE, colour)
    return noisy(image)


def patch(colour):
    return noisy(np.full((20, 20, 3), colour, np.uint8), seed=1)


def learned_hand(place):
    """The model's wrist corner and twenty joints stand for the network's landmarks."""
    points = outline(key(0, 0), True)[[0, *range(7, 27)]]
    box = (place[0] - 40, place[1] - 40, place[0] + 40, place[1] + 40)
    return HandDetection(box, SIZE, 0.9, 0.0, True, 1, np.pad(points, ((0, 0), (0, 1))).ravel(), np.empty(0))


def calibrated(image):
    detector = SkinDetector()
    for _ in range(CALIBRATION_HANDS // 2):
        assert not detector.calibrated
        detector.learn(image, [learned_hand(place) for place in PLACES])
    assert detector.calibrated
    return detector


def places_of(hands):
    return np.array(sorted(centre(hand.box) for hand in hands))


def at(places):
    return pytest.approx(np.array(places), abs=0.3 * SIZE)


def test_a_colours_probability_follows_bayes_rule():
    colours, picture = SkinColours(), np.zeros((40, 40, 3), np.uint8)
    picture[0, :8] = SKIN
    colours.learn_hand(np.uint8([SKIN]))
    colours.learn_background(picture)
    hand, background = HAND_PRIOR / len(SHADING), (1 - HAND_PRIOR) * 0.02
    assert colours.probability(picture)[0, [0, 20]] == pytest.approx([255 * hand / (hand + background), 0], abs=1)


def test_gloves_are_found_from_a_sample_patch_and_bare_skin_is_not():
    assert places_of(SkinDetector(patch(GLOVE)).detect(room(GLOVE, face=SKIN), 0)) == at(PLACES)


@pytest.mark.parametrize("colour", [SKIN, DARK_SKIN])
def test_the_learned_detectors_hands_calibrate_it_and_the_face_is_set_aside(colour):
    detector = calibrated(room(colour, face=colour))
    assert places_of(detector.detect(room(colour, [(100, 200)], colour), 1, FACE)) == at([(100, 200)])
    assert detector.detect(room(colour, [], colour), 2, FACE) == []


def test_nothing_is_found_before_calibration():
    assert SkinDetector().detect(room(SKIN), 0) == []


def test_a_door_frame_and_a_speck_of_the_same_colour_are_not_hands():
    image = room(SKIN, PLACES[:1])
    image[20:460, 600:606] = image[50:58, 50:58] = SKIN
    assert places_of(calibrated(room(SKIN)).detect(image, 0)) == at(PLACES[:1])


def test_shape_raises_the_threshold_where_the_automatic_one_would_join_the_hands(monkeypatch):
    cuffs = (150, 140, 60)
    sample = np.concatenate([*[patch(GLOVE)] * 5, patch(cuffs)])
    image = room(GLOVE)
    image[295:308, 150:480] = noisy(np.full((13, 330, 3), cuffs, np.uint8))
    assert places_of(SkinDetector(sample).detect(image, 0)) == at(PLACES)
    monkeypatch.setattr("bimanual_ros.detection.blobs.skin.THRESHOLD_FACTORS", (1.0,))
    assert len(SkinDetector(sample).detect(image, 0)) < 2


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (201, 7)])
def test_a_picture_of_any_size_is_accepted(shape):
    assert SkinDetector(patch(GLOVE)).detect(np.zeros((*shape, 3), np.uint8), 0, FACE) == []


def test_gestures_are_taught_and_recognised_in_gloves(tmp_path):
    cv2.imwrite(str(tmp_path / "glove.png"), np.full((8, 8, 3), scene.SKIN, np.uint8))
    config = Config(detector="skin", skin_patch=str(tmp_path / "glove.png"))

    def frames(gestures, seed):
        return scene.Scene(perform(gestures, seed), scene.VirtualCamera(320, 240, rate=20)).frames()

    gestures = DEMO_GESTURES[2:5]
    model = teach(
        Example(gesture.label, "", [result.tracks for result in Pipeline(config=config).run(frames([gesture], seed))])
        for gesture in gestures
        for seed in range(2)
    )
    recognised = Pipeline(model, config).gestures(frames(gestures, seed=9))
    assert [each.label for each in recognised] == [gesture.label for gesture in gestures]


def test_a_blob_of_the_wrong_size_or_shape_is_no_hand():
    large, thin = room(SKIN, PLACES[:1]), room(SKIN, PLACES[:1])
    large[20:260, 400:620] = thin[20:420, 600:608] = SKIN
    for image in (large, thin):
        assert places_of(calibrated(room(SKIN)).detect(image, 0)) == at(PLACES[:1])


def test_one_stray_sample_does_not_make_a_colour_skin():
    colours = SkinColours()
    colours.learn_hand(np.uint8([SKIN] * 20000 + [GLOVE]))
    colours.learn_background(np.zeros((8, 8, 3), np.uint8))
    skin, stray = colours.probability(np.uint8([[SKIN, GLOVE]]))[0]
    assert stray < 50 < 200 < skin


def test_the_background_outlasts_one_look_at_something_else():
    colours, wall = SkinColours(), np.full((8, 8, 3), SKIN, np.uint8)
    colours.learn_hand(wall)
    colours.learn_background(wall)
    colours.learn_background(np.zeros_like(wall))
    assert colours.probability(wall).max() < 50
