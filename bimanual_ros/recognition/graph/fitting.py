"""Teach `graph`: an eigenspace and a HyperClass for each hand of each gesture (4.3.1)."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.features.observations import PAIR
from bimanual_ros.geometry import Array
from bimanual_ros.recognition.graph.scoring import VERTICES, GraphMatcher, headings
from bimanual_ros.recognition.lessons import Lessons
from bimanual_ros.recognition.thesis.calibration import Method, calibrated
from bimanual_ros.recognition.thesis.eigenspace import project
from bimanual_ros.recognition.thesis.eigenspace_fitting import eigenspace, gaussians
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.recognition.thesis.movement_fitting import classes_of

RETAKE_LOSS, MOST_MARGIN = 2.4, 0.85
LEAST_SPREAD = 0.7  # of a class along any axis, in the eigenspace's units: one pixel from black to white is 1
LEAST_OFF_SPACE = 4.0  # added to the examples' own squared distance from their eigenspace, which flatters them


def fit(lessons: Lessons) -> dict[str, Array]:
    return calibrated(Method(fit_hyperclasses, GraphMatcher, RETAKE_LOSS, MOST_MARGIN), classes_of(lessons), lessons)


def fit_hyperclasses(gestures: Sequence[list[Movement]]) -> dict[str, Array]:
    rows = np.full((PAIR, len(gestures)), -1)
    hyperclasses: list[tuple[Array, ...]] = []
    for hand, gesture in np.ndindex(rows.shape):
        if movements := [movement for movement in gestures[gesture] if movement.takes_part[hand]]:
            rows[hand, gesture] = len(hyperclasses)
            hyperclasses.append(_hyperclass(movements, hand))
    columns = map(np.array, zip(*hyperclasses, strict=True))
    return {"hyperclass": rows, **dict(zip(("bases", "centres", "whitenings", "off_space"), columns, strict=True))}


def _hyperclass(movements: list[Movement], hand: int) -> tuple[Array, ...]:
    images = np.concatenate([movement.images[hand] for movement in movements])
    velocities = np.concatenate([movement.velocities[hand] for movement in movements])
    basis = eigenspace(images)
    points, off_space = project(images, basis)
    centres, whitenings = gaussians(np.hstack([points, headings(velocities)]), VERTICES, LEAST_SPREAD)
    repeated = np.arange(VERTICES) % len(centres)  # a manifold of fewer points than that
    return basis, centres[repeated], whitenings[repeated], off_space.mean() + LEAST_OFF_SPACE
