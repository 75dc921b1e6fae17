"""Floors under the accuracy of the whole pipeline, so that a change cannot lose it unnoticed."""

from itertools import islice

import cv2
import numpy as np
import pytest
from performances import announced, tracks_of

from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.vocabulary import vocabulary
from bimanual_ros.sources.opening import open_source
from bimanual_ros.teaching.training import teach


def test_generated_gestures_from_one_example_each():
    gestures = vocabulary(18, seed=11)
    taught = gestures[:12]
    model = teach(Example(each.label, "1", tracks_of(perform([each], seed))) for seed, each in enumerate(taught))
    found = announced(model, tracks_of(perform(gestures[::-1], 99, rest=0)))
    assert [gesture.label for gesture in found] == [each.label for each in taught[::-1]]


@pytest.fixture(scope="module")
def signs(shared_data):
    return {path.parent.name: path for path in sorted(shared_data.glob("asl/*/*.mp4"))}


@pytest.fixture(scope="module")
def sign_model(signs):
    pipeline, taught = Pipeline(), list(signs)[::2]
    return teach(Example(label, "1", [each.tracks for each in pipeline.run(signs[label])]) for label in taught)


def seen_otherwise(path, stream):
    """Further off, turned, darker and a third faster. Each sign has one take, so this stands for a second."""
    with open_source(path) as source:
        images, rate = [frame.image for frame in source], source.frame_rate
    view = cv2.getRotationMatrix2D((260, 260), 5, 0.8)
    kept = np.arange(0, len(images), 1.3).astype(int)
    for sequence, index in enumerate(kept):
        image = cv2.warpAffine(images[index], view, images[0].shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        moment = Moment(stream, sequence, sequence / rate, last=sequence == len(kept) - 1)
        yield Frame(moment, cv2.convertScaleAbs(image, alpha=0.6))


def test_real_signs_are_recognised_from_another_view_and_untaught_ones_ignored(signs, sign_model):
    pipeline = Pipeline(sign_model)
    found = {
        label: [gesture.label for gesture in pipeline.gestures(seen_otherwise(path, stream))]
        for stream, (label, path) in enumerate(signs.items())
    }
    false = {label: events for label, events in found.items() if events not in ([], [label])}
    assert false == {}
    assert sum(found[label] == [label] for label in sign_model.labels) >= 9


def test_idle_footage_gives_no_event(shared_data, sign_model):
    pipeline = Pipeline(sign_model)
    for path in shared_data.glob("idle/*/*.mp4"):
        with open_source(path) as source:
            assert list(pipeline.gestures(islice(source, 600))) == []
