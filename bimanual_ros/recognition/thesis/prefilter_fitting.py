"""Teach the prefilter: Gaussian classes of the shapes that the gestures start with (6.3.3)."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.thesis.eigenspace import project
from bimanual_ros.recognition.thesis.eigenspace_fitting import eigenspace, gaussians
from bimanual_ros.recognition.thesis.movement import Movement
from bimanual_ros.recognition.thesis.prefilter import Prefilter, start_images

GESTURES_A_CLASS = 4  # 6.4.2
LEAST_SPREAD = 0.5  # of a class along any axis, in the eigenspace's units


def fit_prefilter(gestures: Sequence[list[Movement]]) -> dict[str, Array]:
    images = np.concatenate([start_images(movement) for movements in gestures for movement in movements])
    basis = eigenspace(images)
    centres, whitenings = gaussians(project(images, basis)[0], len(gestures) // GESTURES_A_CLASS + 1, LEAST_SPREAD)
    starters = np.zeros((len(centres), len(gestures)), bool)
    fitted = {"start_basis": basis, "start_centres": centres, "start_whitenings": whitenings, "starters": starters}
    prefilter = Prefilter(fitted)
    for gesture, movements in enumerate(gestures):
        starters[[prefilter.ranked_classes(movement)[0] for movement in movements], gesture] = True
    used = starters.any(axis=1)  # a class that is no example's likeliest would forward nothing
    return {name: array if array is basis else array[used] for name, array in fitted.items()}
