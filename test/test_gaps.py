"""Frames that stall or stop: a movement is announced, or its rejection gives the true cause."""

from dataclasses import replace

import pytest
from performances import GESTURES, SMALL, announced, labels, model_of, outcomes, shown, with_moments

from bimanual_ros.config import Config
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.records.frames import LONGEST_GAP
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene
from bimanual_ros.sources.clock import SECOND, StreamClock


def without(frames, start, seconds):
    return [frame for frame in frames if not start < frame.moment.time < start + seconds]


def restamped(frames):
    """As the camera stage would number them."""
    clock = StreamClock()
    stamps = (SECOND + round(frame.moment.time * SECOND) for frame in frames)
    return [replace(frame, moment=clock.moment(stamp, stamp)) for frame, stamp in zip(frames, stamps, strict=True)]


def said(results):
    return [
        each.gesture.label if each.gesture else each.rejection.reason
        for each in results
        if each.gesture or each.rejection
    ]


@pytest.mark.parametrize("numbered", [list, restamped], ids=["lost between stages", "lost at the camera"])
@pytest.mark.parametrize("seconds", [0.6, 0.9, 1.5])
def test_a_repeated_movement_that_begins_in_a_stall_is_announced(seconds, numbered):
    tracks, (span,) = shown("clap", repetitions=8)
    assert labels(model_of(), numbered(without(tracks, span.start - 0.1, seconds))) == ["clap"]


@pytest.mark.parametrize("label", ["clap", "wave"])
@pytest.mark.parametrize("seconds", [0.6, 0.9, 1.5])
def test_a_repeated_movement_that_goes_on_through_a_stall_is_announced_once(seconds, label):
    tracks, _ = shown(label, repetitions=10)
    (whole,) = announced(model_of(), tracks)
    assert labels(model_of(), without(tracks, whole.moment.time + 0.3, seconds)) == [label]


@pytest.mark.parametrize("announced_before", [False, True])
def test_a_repeated_movement_is_announced_once_across_a_camera_that_drops_out(announced_before):
    """A live camera sends one empty frame as it stops, and begins its next stream as if it had been joined."""
    tracks, _ = shown("clap", repetitions=10)
    stops = announced(model_of(), tracks)[0].moment.sequence + 5 if announced_before else 15
    blank = replace(tracks[stops], hands=(), occlusion=None)
    played = [*tracks[:stops], *with_moments([blank], stream=-1), *with_moments(tracks[stops + 45 :], stream=-2)]
    assert labels(model_of(), played) == ["clap"]


@pytest.mark.parametrize("numbered", [list, restamped])
@pytest.mark.parametrize(("seconds", "expected"), [(0.6, "clap"), (1.5, "not armed")])
def test_the_wake_gesture_outlasts_a_stall_but_not_a_gap(seconds, expected, numbered):
    tracks, spans = shown("spread", "clap", repetitions=8)
    stalled = numbered(without(tracks, spans[1].start - 0.3, seconds))
    assert [each for each in said(outcomes(model_of(), stalled, wake_gesture="spread")) if each != "interrupted"] == [
        "spread",
        expected,
    ]


@pytest.mark.parametrize("numbered", [list, restamped])
@pytest.mark.parametrize("seconds", [0.9, 1.5])
def test_a_movement_cut_short_by_missing_frames_is_rejected_as_interrupted(seconds, numbered):
    tracks, (span,) = shown("cross", rest=2.5)
    cut = span.start + 0.4
    results = outcomes(model_of(), numbered(without(tracks, cut, seconds)))
    assert said(results)[0] == "interrupted"
    assert set(said(results)) <= {"interrupted", "start missed"}
    rejection = next(each.rejection for each in results if each.rejection)
    if seconds > LONGEST_GAP:
        assert rejection.moment.time - rejection.end == pytest.approx(seconds, abs=0.07)


def test_a_movement_cut_short_by_a_pause_is_rejected_as_interrupted():
    tracks, (span,) = shown("cross")
    segmenter, fusion, results = Segmenter(model_of()), Fusion(), []
    for frame in tracks:
        if frame.moment.time > span.start + 0.4:
            segmenter.model = None
        results.append(fusion.step(segmenter.step(frame)))
    assert said(results) == ["interrupted"]


@pytest.mark.parametrize("label", ["spread", "clap", "circle"])
def test_a_movement_under_way_when_a_stream_is_joined_is_rejected_for_that(label):
    tracks, spans = shown(label, "cross")
    assert said(outcomes(model_of(), without(tracks, -1, 1 + spans[0].start))) == ["start missed", "cross"]


def test_a_recording_that_ends_in_mid_movement_gives_a_rejection_whichever_frame_is_last():
    tracks, (span,) = shown("cross")
    middle = round((span.start + span.end) / 2 * 30)
    for last in range(middle, middle + 4):
        ending = replace(tracks[last], moment=replace(tracks[last].moment, last=True))
        assert len(said(outcomes(model_of(), [*tracks[:last], ending]))) == 1


@pytest.mark.parametrize(("seconds", "kept"), [(LONGEST_GAP, True), (LONGEST_GAP + 0.001, False)])
def test_the_clock_and_the_stages_agree_on_what_a_gap_is(seconds, kept):
    first, second = shown("cross")[0][7:9]
    late = replace(second, moment=replace(second.moment, time=first.moment.time + seconds))
    assert late.moment.follows(first.moment) == kept
    assert len({frame.moment.stream for frame in restamped([first, late])}) == (1 if kept else 2)


def test_each_run_starts_afresh_even_within_one_stream():
    frames = list(Scene(perform([GESTURES["cross"]], 100), SMALL, 100).frames(1))
    pipeline, half = Pipeline(model_of(), Config(), postures=True), len(frames) // 2

    def seen(results):
        return [
            ([(hand.id, hand.box, hand.velocity) for hand in each.tracks.hands], said([each.outcome]))
            for each in results
        ]

    fresh = seen(pipeline.run(frames[half:]))
    list(pipeline.run(frames[:half]))
    assert seen(pipeline.run(frames[half:])) == fresh
