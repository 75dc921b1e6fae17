"""The segmenter and fusion together, on generated performances."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from performances import (
    GESTURES,
    TAUGHT,
    announced,
    example,
    labels,
    model_of,
    outcomes,
    shown,
    tracks_of,
    with_moments,
)

from bimanual_ros.errors import InputError
from bimanual_ros.fusion.settings import STRICTNESS_LIMITS, FusionSettings
from bimanual_ros.fusion.stage import ODDS, Fusion
from bimanual_ros.recognition.chains import fitting, ignoring
from bimanual_ros.recognition.chains.scoring import ChainScorer
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.scenes.gestures import GestureScript, held
from bimanual_ros.scenes.performance import Performance, fidget, perform
from bimanual_ros.scenes.scene import VirtualCamera
from bimanual_ros.teaching.review import review
from bimanual_ros.teaching.training import teach

SESSION = ("spread", "clap", "circle", "cross", "wave", "pull down", "spread")
EXPECTED = [label for label in SESSION if label in TAUGHT]
NETWORKS = ("tree", "memory", "loopy")


@pytest.mark.parametrize("takes", [1, 3])
@pytest.mark.parametrize("network", NETWORKS)
def test_each_taught_gesture_comes_once_and_an_untaught_one_never(takes, network):
    assert labels(model_of(takes=takes), shown(*SESSION)[0], network=network) == EXPECTED


def test_gestures_need_no_pause_between_them():
    assert labels(model_of(), shown(*SESSION, rest=0)[0]) == EXPECTED


@pytest.mark.parametrize("label", TAUGHT)
def test_a_vocabulary_of_one_gesture_from_one_example_rejects_the_rest(label):
    assert labels(model_of((label,), takes=1), shown(*SESSION)[0]) == [label] * SESSION.count(label)


@pytest.mark.parametrize(
    "camera", [VirtualCamera(320, 240, 10), VirtualCamera(320, 240, 60), VirtualCamera(640, 480, 15)], ids=str
)
def test_another_frame_rate_or_resolution_gives_the_same_gestures(camera):
    assert labels(model_of(), shown("spread", "clap", "pull down", camera=camera)[0]) == ["spread", "clap", "pull down"]


@pytest.mark.parametrize("speed", [0.6, 1.6])
def test_speed_does_not_matter(speed):
    gestures = [replace(GESTURES[label], duration=GESTURES[label].duration / speed) for label in ("cross", "wave")]
    assert labels(model_of(), tracks_of(perform(gestures, 7, variation=0.3))) == ["cross", "wave"]


def test_events_span_the_gesture_and_come_soon_after_it():
    tracks, spans = shown("spread", "cross", "pull down")
    gestures = announced(model_of(), tracks)
    for gesture, span in zip(gestures, spans, strict=True):
        assert gesture.start == pytest.approx(span.start, abs=0.35)
        assert gesture.end == pytest.approx(span.end, abs=0.3)
        assert gesture.end <= gesture.moment.time < span.end + 0.5
        left, top, right, bottom = gesture.hands
        assert 0 <= left < 160 < right <= 320 and top < bottom
    assert len({gesture.event_id for gesture in gestures}) == 3


def test_cutting_a_recording_short_changes_nothing_decided_before_the_cut():
    tracks = shown(*SESSION)[0]
    whole = announced(model_of(), tracks)
    for cut in np.random.default_rng(0).integers(30, len(tracks), 4):
        short = [*tracks[:cut], *with_moments([tracks[cut]], last=True)]
        before = [gesture for gesture in announced(model_of(), short) if gesture.moment.sequence < cut]
        assert before == [gesture for gesture in whole if gesture.moment.sequence < cut]


def test_a_recording_that_ends_with_the_gesture_still_gives_it():
    tracks, (span,) = shown("pull down")
    cut = round((span.end + 0.1) * 30)
    assert labels(model_of(), [*tracks[:cut], *with_moments([tracks[cut]], last=True)]) == ["pull down"]


@pytest.mark.parametrize("label", ["clap", "wave"])
@pytest.mark.parametrize("repetitions", [2, 9])
def test_any_number_of_repetitions_is_one_event_with_a_running_count(label, repetitions):
    results = outcomes(model_of(), shown(label, repetitions=repetitions)[0])
    assert [each.gesture.label for each in results if each.gesture] == [label]
    counts = [each.belief.repetitions for each in results if each.belief.repetitions]
    assert counts == sorted(counts)
    assert counts[-1] == pytest.approx(repetitions, abs=1)


def test_a_change_of_movement_with_no_rest_is_caught_within_about_a_cycle():
    tracks, spans = shown("clap", "wave", "clap", rest=0, repetitions=5)
    gestures = announced(model_of(), tracks)
    assert [gesture.label for gesture in gestures] == ["clap", "wave", "clap"]
    for gesture, span in zip(gestures, spans, strict=True):
        assert gesture.moment.time < span.start + 1.5 * (span.end - span.start) / span.repetitions


def test_the_same_gesture_after_a_rest_is_a_new_event():
    assert labels(model_of(), shown("clap", "clap", "spread", "spread")[0]) == ["clap", "clap", "spread", "spread"]


def test_a_pose_held_for_long_is_one_event():
    model = teach(Example("stop", str(seed), tracks_of(perform([held("stop", "open")], seed))) for seed in range(2))
    assert labels(model, tracks_of(perform([held("stop", "open", 12)], 8))) == ["stop"]


def test_a_gesture_that_begins_like_a_shorter_one_is_not_taken_for_it():
    short, sequel = GESTURES["spread"], GESTURES["pull down"]
    long = GestureScript(
        "spread and pull", 2.4, np.vstack([short.right, sequel.right]), np.vstack([short.left, sequel.left])
    )
    examples = [Example(long.label, str(seed), tracks_of(perform([long], seed))) for seed in range(3)]
    model = teach([*examples, *(example("spread", take) for take in range(3))])
    assert labels(model, tracks_of(perform([long, short, long], 50))) == [long.label, "spread", long.label]


@pytest.mark.parametrize(
    "camera", [VirtualCamera(320, 240), VirtualCamera(320, 240, pan=1.0)], ids=["still", "panning"]
)
@pytest.mark.parametrize("label", ["wave", "clap", "spread"])
def test_hands_held_still_in_a_gestures_pose_are_no_gesture(label, camera):
    performance = perform([GESTURES[label]], 3)
    pose = performance.at(performance.spans[0].start + 0.2)
    assert labels(model_of(), tracks_of(Performance(np.repeat(pose[None], 360, axis=0)), camera)) == []


def test_aimless_movement_is_rejected_with_its_reason():
    results = outcomes(model_of(), tracks_of(fidget(12, seed=2)))
    assert not any(each.gesture for each in results)
    assert {each.rejection.reason for each in results if each.rejection} == {"unlike anything taught"}


def test_a_recognised_gesture_is_not_also_rejected():
    assert not any(each.rejection for each in outcomes(model_of(), shown("spread", "clap", "pull down")[0]))


def rejections(model, tracks, **settings):
    return [(each.nearest_label, each.reason) for o in outcomes(model, tracks, **settings) if (each := o.rejection)]


def test_two_labels_for_one_movement_are_ambiguous():
    model = teach([example("spread", take, filed_as=label) for label in "ab" for take in range(2)])
    assert labels(model, shown("spread")[0]) == []
    assert rejections(model, shown("spread")[0]) == [("a", "ambiguous")]


def test_small_and_lost_hands_are_given_as_reasons():
    small = [replace(f, hands=tuple(replace(hand, size=15) for hand in f.hands)) for f in shown("circle")[0]]
    assert [reason for _, reason in rejections(model_of(), small)] == ["too small"]
    lost = [
        replace(f, hands=tuple(replace(h, state="hidden") if h.side == "left" else h for h in f.hands))
        for f in shown("circle")[0]
    ]
    assert [reason for _, reason in rejections(model_of(), lost)] == ["hand lost"]


def test_one_hand_of_a_two_handed_gesture_is_not_the_gesture():
    halves = [replace(GESTURES[label], left=None) for label in ("spread", "pull down", "clap")]
    assert labels(model_of(), tracks_of(perform(halves, 5))) == []


@pytest.mark.parametrize(
    ("unseen", "expected"), [((-9, 0.4), 1), ((0.3, 0.7), 1), ((0.6, 9), 1), ((-9, 0.85), 0), ((0.15, 9), 0)]
)
def test_a_hand_may_be_lost_for_a_part_of_the_gesture_but_not_for_most_of_it(unseen, expected):
    tracks, (span,) = shown("spread")
    start, end = (span.start + share * (span.end - span.start) for share in unseen)
    tracks = [
        replace(frame, hands=tuple(hand for hand in frame.hands if hand.side == "right"))
        if start < frame.moment.time < end
        else frame
        for frame in tracks
    ]
    assert labels(model_of(), tracks) == ["spread"] * expected


def test_a_path_that_lingers_in_an_announced_gesture_does_not_swallow_the_next():
    tracks, spans = shown("spread", "cross")
    segmenter, fusion, found = Segmenter(model_of()), Fusion(), []
    spread, cross = map(model_of().labels.index, ("spread", "cross"))
    for event in map(segmenter.step, tracks):
        if len(event.left) and event.left[cross] > 0:
            for name in ("left", "right", "pair", "motion", "ago", "part_evidence", "part_shares"):
                by_label = getattr(event, name).reshape(-1, len(TAUGHT))
                by_label[:, spread] = by_label[:, cross]
            event.duration[spread] = event.moment.time - event.ago[spread] - spans[0].start
        found.append(fusion.step(event).gesture)
    assert [gesture.label for gesture in found if gesture] == ["spread", "cross"]


@pytest.mark.parametrize(("either_hand", "expected"), [(False, []), (True, ["wave"])])
def test_the_other_hand_counts_only_if_taught_so(either_hand, expected):
    model = model_of(either_hand=either_hand)
    assert labels(model, tracks_of(perform([GESTURES["wave"]], 9), mirrored=True)) == expected
    assert labels(model, shown("wave")[0]) == ["wave"]


def test_a_movement_filed_under_none_is_ignored():
    takes = [drooping(0.9, seed) for seed in range(4)]
    examples = [example("spread", take) for take in range(3)]
    assert labels(teach(examples), takes[3]) == ["spread"]
    model = teach([*examples, *(Example("_none", "drooping", take) for take in takes[:3])])
    assert model.labels == ("spread",)
    assert labels(model, takes[3]) == []
    assert labels(model, shown("spread")[0]) == ["spread"]


@pytest.mark.parametrize(("ignored", "crowded"), [("spread", ["spread"]), ("clap", ["clap"]), ("circle", [])])
def test_the_review_names_a_movement_under_none_that_resembles_a_gesture(ignored, crowded):
    examples = [example(label, take) for label in ("spread", "clap") for take in range(3)]
    findings = review(teach([*examples, example(ignored, 7, filed_as="_none")]))
    assert [str(each).split(",")[0] for each in findings] == [f"_none/7: looks like {label}" for label in crowded]


def test_only_a_correction_makes_a_model_with_nothing_but_movements_to_ignore():
    unwanted = example("spread", 0, filed_as="_none")
    assert teach([replace(unwanted, name="correction 1")]).labels == ()
    with pytest.raises(InputError, match="no example of a gesture"):
        teach([unwanted])


def drooping(by, seed):
    spread = GESTURES["spread"]
    lower = np.zeros_like(spread.right)
    lower[-1, 1] = by
    return tracks_of(perform([replace(spread, right=spread.right + lower, left=spread.left + lower)], seed))


def test_a_correction_counts_however_many_examples_there_are(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_CHAINS", 1)
    monkeypatch.setattr(ignoring, "MOST_COUNTERS", 0)
    examples, unwanted = [example("spread", take) for take in range(3)], drooping(0.9, 3)
    for name, expected in (("plain", ["spread"]), ("correction 1", [])):
        assert labels(teach([*examples, Example("_none", name, unwanted)]), unwanted) == expected
        missed = replace(example("cross", 0, filed_as="spread"), name=name)
        assert labels(teach([*examples, missed]), missed.tracks) == ["spread"] * (not expected)


def test_a_correction_mends_what_only_a_lenient_gesture_would_take_for_itself(monkeypatch):
    assert np.log(ODDS * STRICTNESS_LIMITS[0]) > ignoring.EVER_ANNOUNCED
    monkeypatch.setattr(ignoring, "WORTH_IGNORING", np.inf)  # so that this movement has too little evidence
    examples, unwanted = [example("spread", take) for take in range(3)], drooping(0.9, 3)
    for name, expected in (("plain", ["spread"]), ("correction 1", [])):
        assert labels(teach([*examples, Example("_none", name, unwanted)]), unwanted, strictness=0.3) == expected


def test_the_prior_alone_changes_the_events():
    tracks = shown("spread", "cross")[0]
    assert labels(model_of(), tracks) == ["spread", "cross"]
    assert labels(model_of(), tracks, prior={"spread": 1e-20}) == ["cross"]


def test_strictness_trades_misses_for_false_commands_per_gesture():
    def events(evidence, **settings):
        fusion, segmenter = Fusion(FusionSettings(**settings)), Segmenter(model_of())
        found = []
        for frame in shown("spread", "cross")[0]:
            event = segmenter.step(frame)
            capped = {name: np.minimum(getattr(event, name), evidence / 3) for name in ("left", "right", "pair")}
            if len(event.left):  # as a scorer without parts would give it
                capped |= {"part_evidence": 0 * event.part_evidence, "part_shares": 0 * event.part_shares}
            found.append(fusion.step(replace(event, **capped)).gesture)
        return [gesture.label for gesture in found if gesture]

    assert events(3) == ["spread", "cross"]
    assert events(3, strictness=100) == []
    assert events(3, gesture_strictness=("cross=100",)) == ["spread"]
    assert events(3, strictness=100, gesture_strictness=("cross=1",)) == ["cross"]


def test_the_wake_gesture_arms_the_others_for_a_while_and_a_stop_needs_none():
    tracks = shown("cross", "pull down", "spread", "cross", "wave", "cross")[0]
    settings = {"wake_gesture": "spread", "armed_time": 2.5, "always_armed": ("pull down",)}
    assert labels(model_of(), tracks, **settings) == ["pull down", "spread", "cross"]
    unarmed = [(label, "not armed") for label in ("cross", "wave", "cross")]
    assert rejections(model_of(), tracks, **settings) == unarmed


@pytest.mark.parametrize("settings", [{"wake_gesture": "Spread"}, {"always_armed": ("halt",)}])
def test_a_setting_that_names_no_taught_gesture_is_refused(settings):
    with pytest.raises(InputError, match=f"setting {next(iter(settings))}: the model has no gesture"):
        FusionSettings(**settings).check_labels(TAUGHT)


@pytest.mark.parametrize("entry", ["clap", "clap=", "clap=high", "=2", "clap=0", "clap=nan"])
def test_a_malformed_strictness_is_refused(entry):
    with pytest.raises(InputError, match="gesture_strictness"):
        FusionSettings(gesture_strictness=(entry,))


@pytest.mark.parametrize("label", ["spread", "clap"])
@pytest.mark.parametrize("late", ["segmenter", "fusion"])
def test_a_stage_that_joins_mid_stream_does_not_announce_the_movement_under_way(label, late):
    tracks, spans = shown(label, "cross", repetitions=6)
    joins = round((spans[0].start + 0.15) * 30)
    segmenter, fusion = Segmenter(model_of()), Fusion()
    events = [segmenter.step(frame) for frame in (tracks[joins:] if late == "segmenter" else tracks)]
    found = [fusion.step(event).gesture for event in events if event.moment.sequence >= joins]
    assert [gesture.label for gesture in found if gesture] == ["cross"]


def test_no_gesture_spans_a_jump_in_time():
    tracks, (span,) = shown("cross")
    middle = round((span.start + span.end) / 2 * 30)
    assert labels(model_of(), [*tracks[:middle], *with_moments(tracks[middle:], stream=-1)]) == []


def test_segments_follow_the_thesis_order_and_close_in_turn():
    segmenter = Segmenter(model_of())
    events = [segmenter.step(frame) for frame in shown("cross")[0]]
    assert [part for part, _ in groupby(event.part for event in events)] == [
        "rest",
        "begin",
        "occlusion",
        "end",
        "rest",
    ]
    assert [event.moment.time for event in events if event.closed] == sorted({e.part_start for e in events})[1:]


def test_beliefs_are_distributions_that_rest_on_none():
    beliefs = [each.belief for each in outcomes(model_of(), shown("spread", rest=1.5)[0])]
    for vector in (vector for belief in beliefs for vector in (belief.root, belief.left, belief.right)):
        assert vector.shape == (len(TAUGHT) + 1,) and vector.sum() == pytest.approx(1, abs=1e-5)
    assert beliefs[0].root[-1] > 0.99 and beliefs[-1].root[-1] > 0.99
    assert max(belief.root[TAUGHT.index("spread")] for belief in beliefs) > 0.95


def test_tracks_of_another_detector_are_refused_by_name():
    frame = shown("spread")[0][0]
    with pytest.raises(InputError, match="taught with the threshold detector, not skin"):
        Segmenter(model_of()).step(replace(frame, view=replace(frame.view, detector="skin")))


def held_still(frame, seconds):
    """That frame, repeated from time 0."""
    hands = tuple(replace(hand, velocity=(0, 0)) for hand in frame.hands)
    moments = (replace(frame.moment, sequence=n, time=n / 30, last=False) for n in range(round(30 * seconds)))
    return [replace(frame, hands=hands, moment=moment) for moment in moments]


@pytest.mark.parametrize("hands", [0, 2])
def test_nothing_is_weighed_during_a_long_rest_and_the_next_gesture_is_found(hands):
    tracks, (span,) = shown("spread")
    tracks = tracks[round(30 * span.start) - 3 :]
    rest = held_still(replace(tracks[0], hands=tracks[0].hands[:hands]), 5)
    after = [
        replace(frame, moment=replace(frame.moment, sequence=n, time=n / 30)) for n, frame in enumerate(tracks, 150)
    ]
    segmenter = Segmenter(model_of())
    weighed = [event.moment.time for frame in rest if len((event := segmenter.step(frame)).left)]
    assert weighed and max(weighed) < 2.5
    assert labels(model_of(), [*rest, *after]) == ["spread"]


def test_a_pose_that_only_the_fingers_take_up_ends_a_rest():
    model = teach(Example("stop", str(seed), tracks_of(perform([held("stop", "open")], seed))) for seed in range(2))
    fist, flat = (tracks_of(perform([held("stop", pose, 3)], 8))[75] for pose in ("fist", "open"))
    opened = replace(fist, hands=tuple(replace(a, shape=b.shape) for a, b in zip(fist.hands, flat.hands, strict=True)))
    assert labels(model, held_still(fist, 4)) == []
    assert labels(model, [*held_still(fist, 4), *held_still(opened, 12)[120:]]) == ["stop"]


@pytest.mark.parametrize("rate", [15, 30])
def test_gathering_ticks_saves_steps_and_changes_no_event(monkeypatch, rate):
    def run():
        segmenter, fusion = Segmenter(model_of()), Fusion()
        events = [segmenter.step(frame) for frame in shown(*SESSION, camera=VirtualCamera(320, 240, rate))[0]]
        gestures = [gesture for event in events if (gesture := fusion.step(event).gesture)]
        return gestures, sum(len(event.left) > 0 for event in events)

    gathered, few = run()
    monkeypatch.setattr(ChainScorer, "_ticks_to_gather", lambda *_: 1)
    prompt, many = run()
    assert [each.label for each in gathered] == [each.label for each in prompt] == EXPECTED
    assert [each.end for each in gathered] == pytest.approx([each.end for each in prompt], abs=0.11)
    assert [each.moment.time for each in gathered] == pytest.approx([each.moment.time for each in prompt], abs=0.11)
    assert few < 0.8 * many
