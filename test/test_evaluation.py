import json
from html.parser import HTMLParser

import numpy as np
import pytest

from bimanual_ros.errors import InputError
from bimanual_ros.evaluation.folds import names_say_who, split
from bimanual_ros.evaluation.page import page
from bimanual_ros.evaluation.report import Figures, Report
from bimanual_ros.evaluation.scoring import Event, Trial, Truth, match
from bimanual_ros.evaluation.timeline import Timeline
from bimanual_ros.recognition.examples import Example

TAUGHT = ("clap", "wave")
TRUTHS = [Truth(label, 10 * n, 10 * n + 2) for n, label in enumerate(["clap", "clap", "wave", "wave", "yawn", "yawn"])]
EVENTS = [
    Event("clap", 0.995, 0, 2, 2.25),
    Event("clap", 0.95, 10, 11, 11.75),
    Event("clap", 0.95, 11, 12, 12.5),
    Event("clap", 0.7, 20, 22, 22),
    Event("wave", 0.7, 40, 42, 42),
    Event("wave", 0.7, 100, 102, 102),
]
REPORT = Report("worked example", [Trial("a.mp4", 120, TAUGHT, TRUTHS, EVENTS)])


def test_each_event_and_each_truth_gets_its_verdict():
    verdicts = [pair.verdict for pair in match(TRUTHS, EVENTS, TAUGHT)]
    assert verdicts == ["right", "right", "repeated", "wrong", "missed", "false", "ignored", "false"]


def test_the_figures_of_a_worked_example():
    assert REPORT.figures() == Figures(4, 6, 2, precision=2 / 6, recall=2 / 4, false_per_minute=2, median_delay=0)
    assert REPORT.figures("wave") == Figures(2, 2, 0, precision=0, recall=0, false_per_minute=1, median_delay=None)
    assert REPORT.confusion() == {
        ("clap", "clap"): 2,
        ("wave", "clap"): 1,
        ("wave", None): 1,
        (None, "clap"): 1,
        (None, "wave"): 2,
        (None, None): 1,
    }
    calibration = [(row["from"], row["events"], row["accuracy"]) for row in REPORT.calibration()]
    assert calibration == [(0.6, 3, 0), (0.9, 2, 0.5), (0.99, 1, 1)]


def test_the_text_names_mistakes_and_untaught_labels():
    assert "a.mp4: wrong: wave from 20.0 to 22.0 s gave clap (70%) at 22.0 s" in REPORT.text()
    assert "expected to give no event: yawn." in REPORT.text()


def test_an_event_on_the_border_goes_to_the_gesture_that_it_names():
    pairs = match([Truth("clap", 0, 2), Truth("wave", 2, 4)], [Event("wave", 1, 1.2, 2.6, 2.7)], TAUGHT)
    assert [pair.verdict for pair in pairs] == ["missed", "right"]


def test_whatever_the_timing_every_event_is_judged_once_and_no_truth_is_lost():
    rng = np.random.default_rng(0)
    for _ in range(50):
        truths = [Truth(rng.choice([*TAUGHT, "yawn"]), t, t + rng.uniform(0, 3)) for t in rng.uniform(0, 30, 8)]
        events = [Event(rng.choice(TAUGHT), 0.9, t, t + 1, t + 1) for t in np.sort(rng.uniform(0, 30, 8))]
        pairs = match(truths, events, TAUGHT)
        assert sorted((pair.event for pair in pairs if pair.event), key=lambda event: event.start) == events
        assert {pair.truth for pair in pairs} >= set(truths)
        right = [pair.truth for pair in pairs if pair.verdict == "right"]
        assert len(right) == len(set(right))


def test_a_report_with_nothing_in_it_has_no_made_up_figure():
    report = Report("idle", [Trial("a.mp4", 60, TAUGHT, [], [])])
    summary = json.loads(json.dumps(report.summary(), allow_nan=False))
    assert (summary["precision"], summary["recall"], summary["false_per_minute"]) == (None, None, 0)
    assert report.text().endswith("No mistakes.")
    assert "no mistake" in page(report)


def test_the_timeline_keeps_only_changes():
    timeline = Timeline()
    for time, (part, belief) in enumerate([("rest", 0), ("rest", 0.01), ("begin", 0.5), ("begin", 0.51), ("end", 1)]):
        timeline.add(time, part, np.array([0, belief, 1 - belief]), TAUGHT)
    assert timeline.parts == [(0, "rest"), (2, "begin"), (4, "end")]
    assert timeline.beliefs == [(0, "", 0), (2, "wave", 0.5), (4, "wave", 1)]


def test_labels_stay_text_in_a_page_that_loads_nothing():
    label, timeline = '<img src="x"> & $title', Timeline()
    timeline.add(0, "begin", np.array([0.9, 0.1]), [label])
    truths, events = (
        [Truth(label, 0, 9), Truth(f"un{label}", 20, 29)],
        [Event(label, 1, t, t + 9, t + 9) for t in (0, 20)],
    )
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(page(Report(label, [Trial(label, 30, (label,), truths, events, timeline)], untested=[label])))
    assert not tags & {"img", "script", "link", "src", "href"}
    assert "svg" in tags
    assert texts.count(label) > 5


def examples(*paths):
    return [Example(*path.split("/"), ()) for path in paths]


def held_out(folds):
    assert not any(example in fold.taught for fold in folds for example in fold.held_out)
    return [[f"{example.label}/{example.name}" for example in fold.held_out] for fold in folds]


def test_folds_by_take_hold_each_example_out_once_but_never_a_gestures_only_one():
    folds = split(examples("a/1", "a/2", "a/3", "b/1", "b/2", "c/1", "_none/1"), "take")
    assert held_out(folds) == [["a/1", "b/1", "_none/1"], ["a/2", "b/2"], ["a/3"]]


def test_folds_by_person_never_teach_from_the_person_tested():
    people = examples("a/Anna_1", "a/anna_2", "a/p02-1", "b/anna 1", "b/p02-1")
    assert names_say_who(people)
    assert held_out(split(people, "person")) == [["a/Anna_1", "a/anna_2", "b/anna 1"], ["a/p02-1", "b/p02-1"]]


@pytest.mark.parametrize("paths", [("a/01", "a/02"), ("a/take_1", "a/take_2"), ("a/a_1", "b/b_1"), ("a/1_x", "a/2_x")])
def test_ordinary_names_are_not_taken_for_people(paths):
    assert not names_say_who(examples(*paths))


@pytest.mark.parametrize(("by", "cause"), [("take", "second take"), ("person", "a/1 does not say who")])
def test_a_split_that_cannot_be_made_says_why(by, cause):
    with pytest.raises(InputError, match=cause):
        split(examples("a/1", "b/1"), by)
