from dataclasses import replace

import cv2
import numpy as np
import pytest
import staged
from pasted import sign

from bimanual_ros.builtin.performances import POSES, shown, tracks_of
from bimanual_ros.config import Config
from bimanual_ros.locating.body import landmark_pixels
from bimanual_ros.overlay import canvas as canvas_module
from bimanual_ros.overlay.annotation import FRESH, Overlay
from bimanual_ros.overlay.canvas import Canvas
from bimanual_ros.overlay.lettering import font_for, in_ascii, lettering
from bimanual_ros.overlay.style import SIDE_COLOURS
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.records.outcomes import Rejection

SIZES = [(320, 240), (1920, 1080), (240, 320)]


@pytest.fixture(scope="module")
def results(shared_data):
    return list(Pipeline(staged.sign_model(shared_data)).run(staged.recording(sign(shared_data, "again"))))


@pytest.fixture
def written(monkeypatch):
    """Each line of text that is drawn: its words, and whether all of it is inside the picture."""
    lines, write = [], Canvas.write

    def noting(canvas, text, left, top, ink, row=0):
        inside = left + canvas.text_width(text, row) <= canvas.width and 0 <= top <= canvas.height - (row or canvas.row)
        lines.append((text, inside))
        write(canvas, text, left, top, ink, row)

    monkeypatch.setattr(canvas_module.Canvas, "write", noting)
    return lines


def later(tracks, seconds):
    return replace(tracks, moment=replace(tracks.moment, time=tracks.moment.time + seconds))


def test_the_fingers_are_drawn_on_the_hands_and_the_person_is_named(results, written):
    tracks = results[len(results) // 2].tracks
    for hand in tracks.hands:  # each alone, since they touch
        picture = Overlay().draw(np.zeros((480, 640, 3), np.uint8), replace(tracks, hands=(hand,)))
        tips = landmark_pixels(hand, tracks.view)[4::4].round().astype(int)
        around = [picture[y - 1 : y + 2, x - 1 : x + 2].reshape(-1, 3) for x, y in tips]
        assert sum(np.abs(each - np.array(SIDE_COLOURS[hand.side])).sum(axis=1).min() < 100 for each in around) >= 4
    assert len(tracks.hands) == 2
    assert (f"following person {tracks.view.person}", True) in written


def test_progress_grows_through_a_gesture_and_ends_when_it_is_announced(results, written):
    overlay, shown = Overlay(), []
    for result in results:
        overlay.note(result.segment, result.outcome.belief, result.outcome.rejection, result.outcome.gesture)
        overlay.draw(result.frame.image, result.tracks)
        shown.append(overlay.progress(result.tracks.moment))
    (decided,) = [index for index, result in enumerate(results) if result.gesture]
    completions = [each.completion for each in shown[:decided] if each and each.label == "again"]
    assert completions[0] < 0.5 < completions[-1]
    assert shown[0] is None and not any(each and each.label == "again" for each in shown[decided:])
    assert f"again? {completions[-1]:.0%} done" in dict(written)
    assert f"again {results[decided].gesture.confidence:.0%}" in dict(written)


@pytest.mark.parametrize("size", SIZES)
def test_a_rejection_is_shown_whole_then_with_its_age_and_not_in_another_stream(results, written, size):
    tracks, blank = replace(results[0].tracks, hands=()), np.zeros((*size[::-1], 3), np.uint8)
    rejection = Rejection(tracks.moment, "bring me the große Kiste", 0.2, "unlike anything taught", 0, 1, "occlusion")
    overlay = Overlay()
    overlay.note(rejection)

    def said(tracks):
        written.clear()
        overlay.draw(blank, tracks)
        assert all(inside for _, inside in written)
        return " ".join(text for text, _ in reversed(written))

    assert str(rejection) in said(tracks) and "ago" not in said(later(tracks, FRESH / 2))
    assert f"{rejection}, 12 s ago" in said(later(tracks, 12))
    assert "ignored" not in said(replace(tracks, moment=replace(tracks.moment, stream=0)))


@pytest.mark.parametrize("size", SIZES)
def test_capitals_are_large_enough_to_read_and_grow_with_the_picture(size):
    row = Canvas(np.zeros((*size[::-1], 3), np.uint8)).row
    assert max(8, min(size) / 55) <= (lettering("H", row) > 100).any(axis=1).sum() < row


def test_a_long_label_is_cut_but_what_follows_it_is_not():
    canvas = Canvas(np.zeros((240, 320, 3), np.uint8))
    text = canvas.shortened("long " * 200, 150, ending=" x3")
    assert text.startswith("long long") and text.endswith(".. x3") and canvas.text_width(text) <= 150


@pytest.mark.parametrize(("first", "second"), [("停止", "前进"), ("стоп", "вниз"), ("قف", "هو"), ("👍", "👎")])
def test_labels_in_any_script_differ_from_each_other_and_from_question_marks(first, second):
    masks = [lettering(text, 20) for text in (first, second, "?" * len(first))]
    assert len({mask.tobytes() for mask in masks}) == 3 and all(mask.any() for mask in masks)


def test_letters_come_from_an_installed_font_that_has_them():
    if not font_for("ö"):
        pytest.skip("there is no Pillow, fontconfig or font")
    plain, accented = ((lettering(text, 40) > 100).astype(np.uint8) for text in ("o", "ö"))
    assert [cv2.connectedComponents(mask)[0] - 1 for mask in (plain, accented)] == [1, 3]
    assert font_for("\U0010fffd") is None


def test_without_a_font_accents_are_dropped_and_other_letters_escaped():
    assert in_ascii("café 停 한") == r"cafe \u505c \ud55c"


def test_a_picture_smaller_than_its_text_is_drawn_on(results):
    overlay = Overlay()
    overlay.note(*(each.outcome.gesture for each in results))
    assert overlay.draw(np.zeros((8, 8, 3), np.uint8), results[-1].tracks).any()


@pytest.mark.parametrize("label", ["stop", "time_out"])
def test_a_built_in_pose_shows_its_progress_until_it_is_announced(label):
    overlay, shown_so_far, announced = Overlay(), [], []
    for result in Pipeline(config=Config(builtin="all")).run(tracks_of(shown(POSES[label]))):
        overlay.note(result.segment, result.outcome.belief, result.outcome.rejection, result.outcome.gesture)
        announced += filter(None, [result.gesture])
        if progress := overlay.progress(result.tracks.moment):
            assert progress.label == label and not announced
            shown_so_far.append(progress.completion)
    assert len(announced) == 1 and shown_so_far == sorted(shown_so_far) and shown_so_far[0] < shown_so_far[-1] <= 1
