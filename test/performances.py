"""Generated performances as tracks, through the real threshold detector and tracker."""

from dataclasses import replace
from functools import cache
from itertools import count

from bimanual_ros.config import Config
from bimanual_ros.fusion.settings import FusionSettings
from bimanual_ros.fusion.stage import Fusion
from bimanual_ros.pipeline import Pipeline
from bimanual_ros.recognition.examples import Example
from bimanual_ros.recognition.segmenter import Segmenter
from bimanual_ros.recognition.settings import TeachingSettings
from bimanual_ros.scenes.gestures import DEMO_GESTURES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import Scene, VirtualCamera
from bimanual_ros.teaching.training import teach

GESTURES = {gesture.label: gesture for gesture in DEMO_GESTURES}
TAUGHT = ("clap", "cross", "pull down", "spread", "wave")
SMALL = VirtualCamera(320, 240)
_streams = count(1)


def tracks_of(performance, camera=SMALL, seed=0, **settings):
    frames = Scene(performance, camera, seed).frames(next(_streams))
    return [result.tracks for result in Pipeline(config=Config(detector="threshold", **settings)).run(frames)]


@cache
def shown(*labels, seed=100, camera=SMALL, **manner):
    """The tracks of a fresh performance, and its true spans."""
    performance = perform([GESTURES[label] for label in labels], seed, **manner)
    return tracks_of(performance, camera, seed), performance.spans


def example(label, take, filed_as=None):
    return Example(filed_as or label, str(take), shown(label, seed=take)[0])


@cache
def model_of(labels=TAUGHT, takes=3, **options):
    return teach([example(label, take) for label in labels for take in range(takes)], TeachingSettings(**options))


def outcomes(model, tracks, prior=None, **settings):
    segmenter, fusion = Segmenter(model), Fusion(FusionSettings(**settings), prior)
    return [fusion.step(segmenter.step(frame)) for frame in tracks]


def announced(model, tracks, **options):
    return [outcome.gesture for outcome in outcomes(model, tracks, **options) if outcome.gesture]


def labels(model, tracks, **options):
    return [gesture.label for gesture in announced(model, tracks, **options)]


def with_moments(tracks, **changes):
    return [replace(frame, moment=replace(frame.moment, **changes)) for frame in tracks]
