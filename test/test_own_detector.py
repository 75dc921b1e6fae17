"""A detector that is passed in, with a kind of hand of its own, on generated silhouettes."""

from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

import cv2
import numpy as np
import pytest

from bimanual_ros.clips import find_clips, track_examples
from bimanual_ros.config import Config
from bimanual_ros.detection.detector import Detector
from bimanual_ros.detection.detectors import DETECTORS
from bimanual_ros.errors import InputError
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.records.detections import HandDetection
from bimanual_ros.records.hand_kind import Group, HandKind
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach

BLACK = np.zeros((240, 320, 3), np.uint8)
HAND = HandDetection((10, 10, 50, 50), 40, shape=np.zeros(3))


class Patches(Detector):
    name = "patches"
    kind = HandKind("patch", (Group("sides", 2, 0.15), Group("lean", 1, 0.04)), handed=(2,))

    def find(self, picture, motion):
        mask = (picture.image[..., 1] > 100).astype(np.uint8)
        borders = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        return [self.hand(border) for border in borders if cv2.contourArea(border) > 100], None

    def hand(self, border):
        (left, top, width, height), moments = cv2.boundingRect(border), cv2.moments(border)
        size = 1.6 * moments["m00"] ** 0.5
        shape = np.array([width / size, height / size, moments["nu11"]])
        return HandDetection((left, top, left + width, top + height), size, shape=shape)


class Fixed(Patches):
    def __init__(self, *hands):
        self.hands = hands

    def find(self, picture, motion):
        return self.hands, None


@cache
def examples(taught):
    clips = [clip for clip in find_clips(taught / "examples") if clip.label != "cross"]
    return list(track_examples(clips, detector=Patches()))


@pytest.mark.parametrize("either_hand", [False, True])
def test_a_model_taught_with_it_saves_opens_and_runs(taught, tmp_path, either_hand):
    save_model(teach(examples(taught), TeachingSettings(either_hand=either_hand)), tmp_path / "model")
    assert load_model(tmp_path / "model").kind == Patches.kind
    gestures = Pipeline(tmp_path / "model", detector=Patches()).gestures(taught / "session.mp4")
    assert [gesture.label for gesture in gestures] == ["spread", "clap"]


def test_a_model_refuses_another_detector_or_description(taught):
    model, changed = teach(examples(taught)), Patches()
    changed.kind = replace(Patches.kind, handed=())
    with pytest.raises(InputError, match="described its hands otherwise"):
        Pipeline(model, detector=changed)
    with pytest.raises(InputError, match=r"taught with the patches detector, which only Pipeline\(detector="):
        Pipeline(model).feed(BLACK, 0)
    with pytest.raises(InputError, match="taught with the threshold detector, not patches"):
        Pipeline(taught / "gestures.model", detector=Patches())


def test_what_needs_fingers_says_so(taught):
    with pytest.raises(InputError, match="postures need landmarks or silhouettes"):
        Pipeline(detector=Patches(), postures=True)
    with pytest.raises(InputError, match="graph scorers need landmarks or silhouettes"):
        teach(examples(taught), TeachingSettings(scorer="graph"))


def test_a_kind_with_code_of_its_own_is_not_saved_without_it(taught, tmp_path):
    class Derived(HandKind):
        pass

    with pytest.raises(InputError, match="only once it stands in KINDS"):
        save_model(replace(teach(examples(taught)), kind=Derived("patch", Patches.kind.groups)), tmp_path / "model")


@pytest.mark.parametrize(
    ("hands", "cause"),
    [
        ([HAND] * 3, "3 hands were given"),
        ([replace(HAND, shape=np.zeros(4))], r"shape must be a flat array of 3 values, not \(4,\)"),
        ([replace(HAND, shape=[0, 0, 0])], "shape must be a flat array"),
        ([replace(HAND, shape=np.array([0, np.nan, 0]))], "not finite"),
        ([replace(HAND, box=(0, 0, np.nan, 5))], "not finite"),
        ([replace(HAND, size=0)], "size must be above 0"),
    ],
)
def test_bad_hands_get_one_line_that_names_the_detector(hands, cause):
    with pytest.raises(InputError, match=f"^the patches detector: .*{cause}"):
        Pipeline(detector=Fixed(*hands)).feed(BLACK, 0)


@pytest.mark.parametrize(("region", "count"), [((0, 0, 0.5, 1), 1), ((0.5, 0, 1, 1), 0)])
def test_the_region_holds_for_a_detector_that_knows_nothing_of_it(region, count):
    assert len(Pipeline(config=Config(region=region), detector=Fixed(HAND)).feed(BLACK, 0).tracks.hands) == count


@pytest.mark.parametrize("face", [(0, 0, 0, 0), (9, 0, 0, 9), (0, 0, np.nan, 9)])
def test_a_face_with_no_size_gets_one_line_that_names_the_detector(face):
    detector = Fixed(HAND)
    detector.find = lambda picture, motion: ([HAND], face)
    with pytest.raises(InputError, match=r"^the patches detector: a face must be"):
        Pipeline(detector=detector).feed(BLACK, 0)


def test_a_low_score_is_no_miss():
    (hand,) = Pipeline(detector=Fixed(replace(HAND, score=0.0))).feed(BLACK, 0).tracks.hands
    assert (hand.state, hand.missed) == ("visible", False)


def test_what_is_no_detector_is_refused():
    with pytest.raises(InputError, match="must be a Detector"):
        Pipeline(detector="skin")


@pytest.mark.parametrize("name", DETECTORS)
def test_each_detector_in_the_table_bears_its_name(name):
    assert resolve_name(DETECTORS[name]).name == name
