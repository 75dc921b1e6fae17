"""Eigenspaces of hand images, and Gaussian classes in them."""

import numpy as np

from bimanual_ros.geometry import Array

DIMENSIONS = 7  # 4.4: further ones held mostly noise


def project(images: Array, basis: Array) -> tuple[Array, Array]:
    """The images' points, and their squared distances from the space.

    `basis` is the mean image, then the axes. With leading axes it is many spaces, and so are the results.
    """
    mean, axes = basis[..., :1, :], basis[..., 1:, :]
    # Written out, so that no space needs its own centred copy of the images.
    products = images @ basis.swapaxes(-1, -2)
    points = products[..., 1:] - mean @ axes.swapaxes(-1, -2)
    from_mean = (images**2).sum(axis=-1) - 2 * products[..., 0] + (mean**2).sum(axis=-1)
    return points, np.maximum(from_mean - (points**2).sum(axis=-1), 0)


def mahalanobis(points: Array, centres: Array, whitenings: Array) -> Array:
    """Squared distances, classes x points. A whitening's columns are a class's axes over its spread along each."""
    return (((points[..., None, :, :] - centres[..., None, :]) @ whitenings) ** 2).sum(axis=-1)
