"""From examples to a model."""

import hashlib
from collections.abc import Callable, Iterable

import numpy as np

from bimanual_ros.errors import InputError
from bimanual_ros.segments.chains import TICKS_A_STATE, Chains
from bimanual_ros.segments.emissions import States
from bimanual_ros.segments.examples import Example
from bimanual_ros.segments.features import layout_for
from bimanual_ros.segments.model import Calibration, Model
from bimanual_ros.segments.settings import TeachingSettings
from bimanual_ros.teaching.review import example_problem
from bimanual_ros.teaching.strokes import stroke, ticks_of


def teach(
    examples: Iterable[Example], options: TeachingSettings | None = None, progress: Callable[[], object] | None = None
) -> Model:
    examples, options = tuple(examples), options or TeachingSettings()
    if not any(example.label != "_none" for example in examples):
        raise InputError("there is no example of a gesture to teach from")
    for example in examples:
        if problem := example_problem(example):
            raise InputError(f"{example.name}: {problem}")
    detector = examples[0].packed.detector
    labels = tuple(sorted({example.label for example in examples if example.is_gesture}))
    digest = hashlib.sha256(repr(options).encode())
    for example in examples:
        digest.update(example.label.encode() + example.packed.rows.tobytes())
    if not labels:
        return Model(digest.hexdigest()[:16], labels, detector, options, examples, None, None)
    layout = layout_for(detector)
    found, gestures = [], []
    for index, label in enumerate(labels):
        for example in (each for each in examples if each.label == label):
            ticks, rows = ticks_of(example)
            core = ticks[stroke(ticks, rows)]
            edges = np.arange(0, len(core), TICKS_A_STATE)
            takes_part = core.engaged.mean(axis=0) > 0.3
            channels = np.append(takes_part, takes_part.all())
            weights = np.add.reduceat(core.weights, edges)
            spread = core.weights[:, layout.group_of_value]
            means = np.add.reduceat(core.values * spread, edges) / (weights[:, layout.group_of_value] + 1e-9)
            weights = weights / TICKS_A_STATE * channels[layout.channels]
            found.append((means, weights, weights[:, layout.velocity_groups], np.tile(~takes_part, (len(edges), 1))))
            gestures.append(index)
    states = States(*(np.concatenate(each).astype(np.float32) for each in zip(*found, strict=True)))
    lengths = np.array([len(each[0]) for each in found])
    chains = Chains(states, np.zeros(lengths.sum(), int), lengths, np.array(gestures))
    shares = np.array([np.bincount(layout.channels, (each[1] * layout.gains).mean(axis=0)) for each in found]).T
    calibration = Calibration(0.55 * shares, 0.1, 1e-4)
    return Model(digest.hexdigest()[:16], labels, detector, options, examples, chains, calibration)
