"""What a change of operator does to gestures."""

from dataclasses import replace

import pytest
import staged
from performances import model_of, shown

from bimanual_ros.config import Config
from bimanual_ros.pipeline import Pipeline


def made_by(tracks, *turns, **settings):
    """Each turn is the time from which a person is the operator, and their id."""

    def named(frame):
        person = [person for start, person in turns if start <= frame.moment.time][-1]
        return replace(frame, view=replace(frame.view, person=person))

    gestures = Pipeline(model_of(), Config(**settings)).gestures(map(named, tracks))
    return [(gesture.label, gesture.person) for gesture in gestures]


@pytest.mark.parametrize(("first", "second", "events"), [(1, 2, []), (1, 0, []), (0, 2, [("cross", 2)])])
def test_no_gesture_spans_a_change_of_person_but_one_may_span_finding_their_face(first, second, events):
    tracks, (span,) = shown("cross")
    assert made_by(tracks, (0, first), (span.start + 0.6 * (span.end - span.start), second)) == events


@pytest.mark.parametrize("other", [2, 0], ids=["a bystander", "someone whose face is unseen"])
@pytest.mark.parametrize("always_armed", [(), ("cross",)])
def test_a_wake_gesture_arms_only_its_maker_also_after_anothers_turn(other, always_armed):
    tracks, (_, second, third) = shown("spread", "cross", "pull down")
    turns = (0, 1), (second.start - 0.2, other), (third.start - 0.2, 1)
    events = made_by(tracks, *turns, wake_gesture="spread", armed_time=20, always_armed=always_armed)
    assert events == [("spread", 1), *((label, other) for label in always_armed), ("pull down", 1)]


def test_of_two_real_people_only_the_one_who_woke_it_is_obeyed(shared_data):
    near, far = (staged.performing(shared_data, each, 300) for each in ({0: "again", 230: "help"}, {110: "book"}))
    pipeline = Pipeline(staged.sign_model(shared_data), Config(wake_gesture="again", armed_time=10))
    assert staged.commands(pipeline, staged.side_by_side(near, far, True), True) == [
        ("again", "nearer"),
        ("help", "nearer"),
    ]
