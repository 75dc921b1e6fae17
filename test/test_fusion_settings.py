from dataclasses import replace

import numpy as np
import pytest
from performances import model_of, shown

from bimanual_ros.errors import InputError
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.recognition.segmenter import Segmenter


def running_after_a_spread(**settings):
    """A stage that has seen "spread", and the events of the "clap" that follows."""
    tracks, spans = shown("spread", "clap")
    segmenter, fusion = Segmenter(model_of()), Fusion(FusionSettings(**settings))
    events = [segmenter.step(frame) for frame in tracks]
    seen = [fusion.step(event) for event in events if event.moment.time < spans[1].start]
    return fusion, events[len(seen) :]


def announced(fusion, events):
    return [outcome.gesture.label for outcome in map(fusion.step, events) if outcome.gesture]


@pytest.mark.parametrize(
    ("before", "change", "expected"),
    [
        ({"wake_gesture": "spread"}, {"strictness": 2}, ["clap"]),
        ({"wake_gesture": "spread"}, {"wake_gesture": "wave"}, []),
        ({"wake_gesture": "spread"}, {"armed_time": 0.5}, []),
        ({"wake_gesture": "spread", "armed_time": 0.5}, {"armed_time": 10}, ["clap"]),
        ({"wake_gesture": "wave"}, {"always_armed": ("clap",)}, ["clap"]),
        ({"wake_gesture": "wave"}, {"wake_gesture": ""}, ["clap"]),
        ({}, {"wake_gesture": "wave"}, []),
    ],
)
def test_arming_changes_on_a_running_stage(before, change, expected):
    fusion, rest = running_after_a_spread(**before)
    fusion.settings = replace(fusion.settings, **change)
    assert announced(fusion, rest) == expected


@pytest.mark.parametrize(("strictness", "expected"), [(1, ["clap"]), (1000, [])])
def test_strictness_changes_on_a_running_stage(strictness, expected):
    fusion, rest = running_after_a_spread(strictness=1001 - strictness)
    fusion.settings = FusionSettings(strictness=strictness)
    channels = ("left", "right", "pair")
    weak = [replace(event, **{name: np.minimum(getattr(event, name), 1) for name in channels}) for event in rest]
    assert announced(fusion, weak) == expected


def test_a_label_that_the_model_lacks_is_refused_and_the_old_settings_stay():
    fusion, rest = running_after_a_spread()
    with pytest.raises(InputError, match="no gesture 'wvae'"):
        fusion.settings = FusionSettings(wake_gesture="wvae")
    assert announced(fusion, rest) == ["clap"]
