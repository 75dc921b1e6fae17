"""`discrete`, `graph` and the prefilter, from generated examples to announced gestures."""

import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from performances import GESTURES, SMALL, TAUGHT, announced, example, labels, model_of, outcomes, shown, tracks_of

from bimanual_ros.config import Config
from bimanual_ros.errors import InputError
from bimanual_ros.features.landmarks import LANDMARKS
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import IGNORED_LABEL, Example
from bimanual_ros.recognition.hypotheses import NO_EVIDENCE
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.recognition.thesis.movement_fitting import movements_in
from bimanual_ros.scenes.gestures import GestureScript, held, key
from bimanual_ros.scenes.hand_model import PALM, outline
from bimanual_ros.scenes.performance import fidget, perform
from bimanual_ros.scenes.scene import SKIN, Scene, VirtualCamera
from bimanual_ros.scenes.vocabulary import vocabulary
from bimanual_ros.teaching.model_file import load_model, save_model
from bimanual_ros.teaching.training import teach

each_scorer = pytest.mark.parametrize("scorer", ["discrete", "graph"])
SESSION = ("spread", "clap", "circle", "pull down", "wave", "cross")  # circle is not taught
EXPECTED = [label for label in SESSION if label in TAUGHT]


def cuts(tracks):
    return movements_in(Example("any", "", tracks))


@pytest.mark.parametrize("manner", [{}, {"hands_leave": True}])
def test_a_movement_is_cut_between_the_pauses_on_the_way_from_and_to_rest(manner):
    tracks, spans = shown("spread", "circle", "clap", **manner)
    found = [(movement.start, movement.end) for movement in cuts(tracks)]
    assert np.array(found) == pytest.approx(np.array([(span.start, span.end) for span in spans]), abs=0.3)
    assert [movement.takes_part.tolist() for movement in cuts(tracks)] == [[True, True], [False, True], [True, True]]


def test_a_hand_that_stays_up_ends_its_movement_by_a_long_pause_and_lowering_it_is_none():
    [movement] = cuts(tracks_of(perform([held("stop", "open", duration=4)], variation=0)))
    assert movement.end - movement.start < 1


def test_the_segment_under_way_is_reported():
    segmenter = Segmenter(model_of(scorer="discrete"))
    parts = [event.part for event in map(segmenter.step, shown("cross")[0]) if event.closed]
    assert parts[:3] == ["begin", "occlusion", "middle"]
    assert parts[-1] == "rest"


@each_scorer
@pytest.mark.parametrize("options", [{"takes": 1}, {}, {"prefilter": True}])
def test_each_taught_gesture_is_announced_once_and_an_untaught_one_never(scorer, options):
    assert labels(model_of(scorer=scorer, **options), shown(*SESSION)[0]) == EXPECTED


@each_scorer
@pytest.mark.parametrize("network", ["memory", "loopy"])
def test_every_network_takes_the_evidence(scorer, network):
    assert labels(model_of(scorer=scorer), shown(*SESSION)[0], network=network) == EXPECTED


@each_scorer
def test_a_single_example_of_a_single_gesture_still_has_a_none_of_these(scorer):
    assert labels(model_of(("spread",), takes=1, scorer=scorer), shown(*SESSION)[0]) == ["spread"]


@each_scorer
def test_fidgeting_is_no_gesture(scorer):
    assert labels(model_of(scorer=scorer), tracks_of(fidget(8))) == []


@each_scorer
def test_only_the_untaught_movement_is_reported_as_rejected(scorer):
    tracks, spans = shown(*SESSION)
    [rejection] = [each.rejection for each in outcomes(model_of(scorer=scorer), tracks) if each.rejection]
    assert rejection.reason == "unlike anything taught"
    assert spans[2].start < (rejection.start + rejection.end) / 2 < spans[2].end


def test_a_long_gesture_is_not_rejected_while_it_waits_to_be_scored():
    found = outcomes(model_of(scorer="graph"), shown("clap", repetitions=10)[0])
    assert [each.gesture.label for each in found if each.gesture] == ["clap"]
    assert not any(each.rejection for each in found)


@each_scorer
@pytest.mark.parametrize("step", [2, 3])
def test_a_lower_frame_rate_gives_the_same_gestures(scorer, step):
    assert labels(model_of(scorer=scorer), shown(*SESSION)[0][::step]) == EXPECTED


@each_scorer
def test_a_recording_that_ends_with_the_hands_up_is_decided_at_its_last_frame(scorer):
    tracks, [span] = shown("spread")
    *before, last = tracks[: round(span.end * SMALL.rate) + 2]
    last = replace(last, moment=replace(last.moment, last=True))
    assert labels(model_of(scorer=scorer), before) == []
    assert [each.moment for each in announced(model_of(scorer=scorer), [*before, last])] == [last.moment]


@each_scorer
@pytest.mark.parametrize("label", ["clap", "cross", "pull down"])
def test_a_movement_that_was_under_way_on_joining_is_not_announced(scorer, label):
    tracks, [span] = shown(label)
    for start in range(round(span.start * SMALL.rate), round(span.end * SMALL.rate), 6):
        assert labels(model_of(scorer=scorer), tracks[start:]) == []


@each_scorer
def test_the_other_hand_counts_only_with_either_hand(scorer):
    left_handed = tracks_of(perform([GESTURES["wave"]], seed=50), mirrored=True)
    assert labels(model_of(scorer=scorer), left_handed) == []
    assert labels(model_of(scorer=scorer, either_hand=True), left_handed) == ["wave"]


@each_scorer
def test_a_swipe_is_told_from_its_reverse(scorer):
    keys = np.array([key(-2.4, -0.5), key(-0.6, -0.5)])
    swipes = [GestureScript("in", 0.8, keys, None), GestureScript("out", 0.8, keys[::-1], None)]
    model = teach(
        [Example("in", "", tracks_of(perform(swipes[:1], n))) for n in (0, 1)], TeachingSettings(scorer=scorer)
    )
    assert labels(model, tracks_of(perform(swipes, seed=7))) == ["in"]


@each_scorer
def test_a_look_alike_can_be_taught_as_a_movement_to_ignore(scorer):
    spread = GESTURES["spread"]
    alike, again = (tracks_of(perform([replace(spread, left=spread.left[[0, 0, 1]])], seed)) for seed in (3, 4))
    examples, options = [example("spread", 0)], TeachingSettings(scorer=scorer)
    assert labels(teach(examples, options), again) == ["spread"]
    warned = teach([*examples, Example(IGNORED_LABEL, "", alike)], options)
    assert labels(warned, again) == []
    assert labels(warned, shown("spread")[0]) == ["spread"]


def test_the_prefilter_forwards_few_gestures_and_the_right_one_among_them():
    camera = VirtualCamera(320, 240, rate=15)
    gestures = vocabulary(20, kinds=("one-handed",))
    examples = [Example(each.label, "", tracks_of(perform([each], n), camera)) for n, each in enumerate(gestures)]
    segmenter = Segmenter(teach(examples, TeachingSettings(scorer="graph", prefilter=True)))
    events = [event for event in map(segmenter.step, tracks_of(perform(gestures[:4], 99), camera)) if len(event.left)]
    totals = np.array([event.left + event.right + event.pair for event in events])
    assert totals.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert (totals == NO_EVIDENCE).mean() > 0.5


def test_the_prefilter_is_refused_by_name_for_chains():
    with pytest.raises(InputError, match="prefilter: needs the discrete or graph scorer"):
        model_of(prefilter=True)


def test_an_example_with_no_movement_is_named():
    still = Example("wait", "1.mp4", shown("spread")[0][:12])
    with pytest.raises(InputError, match=r"wait/1\.mp4: has no movement between two pauses"):
        teach([still], TeachingSettings(scorer="discrete"))


@each_scorer
def test_a_saved_model_gives_the_same_gestures_without_the_teaching_libraries(scorer, tmp_path):
    save_model(model_of(scorer=scorer, prefilter=True), path := tmp_path / "taught.model")
    assert labels(load_model(path), shown(*SESSION)[0]) == EXPECTED
    program = (
        "import sys; from bimanual_ros.teaching.model_file import load_model;"
        "from bimanual_ros.recognition.segmenter import Segmenter; model = load_model(sys.argv[1]);"
        "list(map(Segmenter(model).step, model.examples[0].tracks)); print({'sklearn', 'hmmlearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True) == "set()\n"


def as_landmarks(labels, seed):
    """The generated hands' own joints, in the learned detector's form."""
    performance = perform([GESTURES[label] for label in labels], seed)

    def with_landmarks(hand, time):
        right = hand.side == "right"
        points = outline(performance.at(time)[1 - right], right)
        joints = np.vstack([points[:2].mean(axis=0), points[len(PALM) :]])
        joints -= (joints.min(axis=0) + joints.max(axis=0)) / 2
        return replace(hand, shape=np.pad(joints, ((0, 0), (0, 1))).ravel(), silhouette=np.zeros(0, np.uint8))

    return [
        replace(
            frame,
            view=replace(frame.view, detector="learned", hand_kind=LANDMARKS),
            hands=tuple(with_landmarks(hand, frame.moment.time) for hand in frame.hands),
        )
        for frame in shown(*labels, seed=seed)[0]
    ]


@each_scorer
def test_hand_images_are_drawn_from_landmarks(scorer):
    examples = [Example(label, "", as_landmarks([label], seed)) for label in TAUGHT for seed in range(2)]
    assert labels(teach(examples, TeachingSettings(scorer=scorer)), as_landmarks(SESSION, 100)) == EXPECTED


def test_the_skin_detectors_silhouettes_serve_too(tmp_path):
    cv2.imwrite(str(patch := tmp_path / "glove.png"), np.full((8, 8, 3), SKIN, np.uint8))

    def tracks(seed, *names):
        frames = Scene(perform([GESTURES[name] for name in names], seed), VirtualCamera(320, 240, rate=15)).frames()
        return [result.tracks for result in Pipeline(config=Config(detector="skin", skin_patch=str(patch))).run(frames)]

    examples = [Example(label, "", tracks(0, label)) for label in ("spread", "pull down")]
    session = tracks(9, "pull down", "wave", "spread")
    for scorer in ("discrete", "graph"):
        assert labels(teach(examples, TeachingSettings(scorer=scorer)), session) == ["pull down", "spread"]
