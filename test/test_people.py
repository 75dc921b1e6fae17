"""Faces, whose a hand is, and which of the networks' answers count as a hand. The networks are stand-ins."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from stand_ins import SIZE, STILL, WALL, changed, measured, networks, palm, picture

from bimanual_ros.detection.camera_motion import NO_MOTION, Motion
from bimanual_ros.detection.landmarks import detector
from bimanual_ros.detection.landmarks.exposure import Exposure
from bimanual_ros.detection.landmarks.faces import Face, Faces
from bimanual_ros.detection.landmarks.networks.inference import BoxDetection
from bimanual_ros.detection.landmarks.operator_rule import Hand, Operator, could_pair, is_idle, owner
from bimanual_ros.detection.landmarks.people import People, Sighting
from bimanual_ros.detection.settings import SegmentationSettings


def face_at(x=320, score=0.9, size=SIZE):
    return BoxDetection(score, x, 80, size, 0)


def known_face():
    faces = Faces()
    faces.search(picture().whole, networks(faces=[face_at()]))
    return faces, faces.known[0]


@pytest.mark.parametrize(("first", "second", "count"), [(0.9, 0.0, 1), (0.7, 0.8, 1), (0.8, 0.65, 0)])
def test_a_doubtful_face_needs_a_second_look(first, second, count):
    faces = Faces()
    faces.search(picture().whole, networks(faces=[face_at(score=first)], close_faces=[face_at(score=second)]))
    assert len(faces.known) == count


@pytest.mark.parametrize(("shift", "checks"), [(1, [0.6, 1.8]), (20, [0.6, 1.2, 1.8])])
def test_the_operators_face_is_checked_more_often_while_it_moves(shift, checks):
    faces, face = known_face()
    times = set()
    for time in (0.3, 0.6, 1.2, 1.8):
        faces.check(networks(time, close_faces=[face_at(face.x + shift)]), face, [])
        times.add(face.looked)
    assert sorted(times - {0}) == checks


def test_a_faces_jitter_is_smoothed_and_its_steps_are_followed():
    (_, jittering), (_, stepping) = known_face(), known_face()
    jittering.update(face_at(322, size=SIZE + 10), 1)
    stepping.update(face_at(350), 1)
    assert 320.5 < jittering.x < 321 and SIZE < jittering.size < SIZE + 5 and stepping.x == 350


@pytest.mark.parametrize(("hands", "seconds", "kept"), [([], 2, 1), ([], 3, 0), ([(325, 50, 385, 110)], 5, 1)])
def test_a_face_that_is_not_seen_is_forgotten_unless_a_hand_covers_it(hands, seconds, kept):
    faces, _ = known_face()
    for time in range(1, seconds + 1):
        faces.check(networks(time), None, hands)
        faces.propagate(NO_MOTION)
    assert len(faces.known) == kept


def person(x, size=SIZE):
    return Face(x, 80, size, 0, 0)


@pytest.mark.parametrize(
    ("later", "wall", "same"),
    [
        pytest.param(Sighting(380, 80, SIZE, 0.1), WALL, True, id="a step aside"),
        pytest.param(Sighting(520, 80, SIZE, 0.1), WALL, False, id="faster than anyone walks"),
        pytest.param(Sighting(520, 80, SIZE, 1.0), WALL, True, id="walking"),
        pytest.param(Sighting(320, 600, SIZE, 9.0), WALL, False, id="far away"),
        pytest.param(Sighting(320, 80, SIZE, 11.0), WALL, False, id="long after"),
        pytest.param(Sighting(320, 80, SIZE / 2, 1.0), WALL, False, id="far smaller"),
        pytest.param(Sighting(320, 80, SIZE, 1.0), WALL - 15, True, id="in other light"),
        pytest.param(Sighting(320, 80, SIZE, 1.0), WALL // 2, False, id="in other clothes"),
    ],
)
def test_who_is_known_again(later, wall, same):
    people = People()
    first = people.identify(Sighting(320, 80, SIZE, 0), picture(), set())
    assert (people.identify(later, picture(later.seen, wall), set()) == first) == same


def test_two_alike_people_side_by_side_have_two_ids():
    faces = Faces()
    faces.search(picture().whole, networks(faces=[face_at(), face_at(390)]))
    assert [face.person for face in faces.known] == [1, 2]


@pytest.mark.parametrize(
    ("held", "size", "lively", "takes_over"),
    [
        pytest.param({}, 1.2, True, True, id="nearer"),
        pytest.param({}, 1.05, True, False, id="about as near"),
        pytest.param({}, 1.2, False, False, id="a larger poster"),
        pytest.param({"lively": False}, 0.8, True, True, id="from a poster"),
        pytest.param({"frozen": True}, 0.8, True, True, id="from a paused screen"),
    ],
)
def test_who_takes_over_from_a_raised_hand(held, size, lively, takes_over):
    operator, faces = Operator((0, 0, 1, 1)), [person(150), person(480, size * SIZE)]
    operator.review([Hand(150, 200, SIZE, 0, **held)], faces, picture())
    assert operator.yields_to(Hand(480, 200, size * SIZE, 0, lively=lively), faces, picture(0.1)) == takes_over


def test_a_hand_belongs_to_a_face_within_reach_that_fits_its_size():
    near, far = person(200), person(330, SIZE / 2)
    assert owner(Hand(200, 500, SIZE, 0), [near]) is near
    assert owner(Hand(200, 600, SIZE, 0), [near]) is owner(Hand(200, 200, 20, 0), [near]) is None
    assert owner(Hand(200, 200, 200, 0), [near]) is None
    assert owner(Hand(300, 160, SIZE, 0), [near, far]) is near


@pytest.mark.parametrize(("x", "kept"), [(330, True), (420, False)])
def test_a_followed_hand_goes_to_a_neighbour_only_if_they_are_clearly_nearer(x, kept):
    operator, faces = Operator((0, 0, 1, 1)), [person(200), person(420)]
    operator.face = faces[0]
    assert operator.review([Hand(x, 200, SIZE, 0)], faces, picture()) == [kept]
    assert operator.is_free(0.8) != kept and operator.is_free(1.2)


@pytest.mark.parametrize(
    ("y", "degrees", "idle"), [(200, 180, False), (280, 180, True), (280, 100, False), (340, 0, True)]
)
def test_a_hand_is_idle_below_the_waist_or_hanging_below_the_ribs(y, degrees, idle):
    assert is_idle(Hand(200, y, SIZE, math.radians(degrees)), person(200)) == idle


@pytest.mark.parametrize(
    ("other", "pair"),
    [
        pytest.param(Hand(300, 0, SIZE, 0, 2), True, id="perhaps of the same side"),
        pytest.param(Hand(300, 0, SIZE, 0, 5), False, id="surely of the same side"),
        pytest.param(Hand(60, 0, SIZE, 0, 5), True, id="touching, which misleads the network"),
        pytest.param(Hand(700, 0, SIZE, 0), False, id="beyond an arm span"),
        pytest.param(Hand(300, 0, SIZE / 3, 0), False, id="far smaller"),
    ],
)
def test_which_hands_can_be_one_persons(other, pair):
    assert could_pair(Hand(0, 0, SIZE, 0, 5), other) == pair


class Scripted:
    """The whole detector, with networks that always give the same answers."""

    def __init__(self, monkeypatch, palms=(), hand=None, faces=()):
        self.calls, self.palms, self.hand = [], list(palms), hand

        def boxes(name, answers):
            def find(pixels, window, least):
                self.calls.append((name, window))
                return [each for each in answers if each.score > least]

            return SimpleNamespace(find=find)

        def landmarks(name):
            return SimpleNamespace(measure=lambda pixels, window: self.calls.append((name, window)) or self.hand)

        stand_ins = SimpleNamespace(
            palms=boxes("palms", self.palms),
            faces=boxes("faces", faces),
            lite_landmarks=landmarks("lite"),
            full_landmarks=landmarks("full"),
        )
        monkeypatch.setattr(detector, "Networks", lambda folder, arithmetic: stand_ins)
        self.detector = detector.LearnedDetector(SegmentationSettings())
        self.detector.restart()

    def hands(self, time=0.0, motion=STILL):
        return self.detector.find(picture(time), motion)[0]

    def windows(self, name):
        return [window for called, window in self.calls if called == name]


@pytest.mark.parametrize(
    ("palm_score", "hand", "count"),
    [
        pytest.param(0.6, measured(score=0.8), 1, id="fair scores"),
        pytest.param(0.2, measured(), 0, id="hardly a palm"),
        pytest.param(0.95, measured(score=0.55), 0, id="weak landmarks"),
        pytest.param(0.5, measured(score=0.7), 0, id="both middling"),
        pytest.param(0.6, measured(score=0.8, size=1.3 * SIZE), 1, id="somewhat large"),
        pytest.param(0.6, measured(score=0.8, size=2.2 * SIZE), 0, id="of an odd size"),
        pytest.param(0.6, measured(320, 80, score=0.8), 0, id="fair scores on the face"),
        pytest.param(0.9, measured(320, 80), 1, id="high scores on the face"),
        pytest.param(0.9, measured(320, 80, size=SIZE / 2), 0, id="a nose"),
    ],
)
def test_what_it_takes_to_begin_following_a_hand(monkeypatch, palm_score, hand, count):
    assert len(Scripted(monkeypatch, [palm(score=palm_score)], hand, [face_at()]).hands()) == count


@pytest.mark.parametrize(("y", "count"), [(240, 2), (70, 1)], ids=["before the chest", "before the face"])
def test_what_shows_of_a_face_behind_a_hand_is_no_second_hand(monkeypatch, y, count):
    scripted = Scripted(monkeypatch, [palm(340, y)], measured(340, y, right=4), [face_at()])
    scripted.hands()
    scripted.palms[:] = []
    for step in range(1, 4):  # the survey ends
        scripted.hands(step / 20)
    scripted.palms[:], scripted.hand = [palm(315, y)], measured(315, y, right=-4)
    assert len(scripted.hands(0.24)) == count


@pytest.mark.parametrize(("score", "change", "count"), [(0.5, 100, 1), (0.5, 0, 0), (0.25, 100, 0)])
def test_a_clear_palm_that_moves_needs_less_of_its_blurred_fingers(monkeypatch, score, change, count):
    scripted = Scripted(monkeypatch, [palm(score=0.95)], measured(score=score), [face_at()])
    assert len(scripted.hands(motion=Motion(NO_MOTION, changed(250, 200, 250 + change, 320), False))) == count
    assert bool(scripted.windows("full")) == bool(change)


def test_with_nobody_in_view_a_weak_palm_is_ignored_and_few_palms_are_tried(monkeypatch):
    assert not Scripted(monkeypatch, [palm(score=0.4)], measured()).hands()
    many = Scripted(monkeypatch, [palm(x) for x in (100, 200, 300, 400)], measured(score=0))
    assert not many.hands() and len(many.windows("lite")) == 2


@pytest.mark.parametrize(("size", "network"), [(SIZE, "lite"), (3 * SIZE, "full")])
def test_a_moving_hand_in_a_close_view_gets_the_full_network(monkeypatch, size, network):
    scripted = Scripted(monkeypatch, [palm(size=size)], measured(size=size))
    assert scripted.hands(motion=Motion(NO_MOTION, changed(250, 200, 350, 320), False)) and scripted.windows(network)


@pytest.mark.parametrize(("palms", "searches"), [([], 2), ([palm()], 3)])
def test_a_missing_face_is_sought_more_often_and_around_the_hand_if_there_is_one(monkeypatch, palms, searches):
    scripted = Scripted(monkeypatch, palms, measured(), [face_at(score=0.5)])
    for step in range(20):
        scripted.hands(step / 5, Motion(NO_MOTION, changed(0, 0, 4, 4), False))
    assert len(scripted.windows("faces")) == searches and scripted.windows("faces")[-1].side > 8 * SIZE


def test_fewer_frames_are_skipped_under_a_fast_camera(monkeypatch):
    def longest_gap(shift):
        scripted = Scripted(monkeypatch, faces=[face_at()])
        for step in range(5):
            scripted.hands(step / 15, Motion(np.array([[1.0, 0, shift], [0, 1, 0]]), STILL.changed, False))
        return scripted.detector.longest_gap

    assert 2 / 60 < longest_gap(30) < 2 / 30 < longest_gap(3) < 3 / 30


def exposed(*images):
    exposure = Exposure()
    for step, image in enumerate(images):
        exposure.review(picture(step / 10, image), now=False)
    return exposure.corrected(images[-1])[-1, -1].tolist()


def test_dim_pictures_are_brightened_within_limits_and_grey_ones_tinted():
    dim, bright = np.full_like(WALL, (20, 40, 50)), np.full_like(WALL, (140, 180, 200))
    lamp = dim.copy()
    lamp[:20] = 255
    assert exposed(dim)[0] == 210 and exposed(lamp)[0] == 170
    assert exposed(bright) == [200, 180, 140] and exposed(dim // 10)[0] < 50
    red, green, blue = exposed(np.full_like(WALL, (120, 120, 121)))
    assert red > 1.2 * green > 1.2 * blue
    assert exposed(bright, dim) != exposed(bright, dim, dim, dim) == exposed(dim)
