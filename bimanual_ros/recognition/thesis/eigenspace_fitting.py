"""Principal components, vector quantisation (appendix B) and Gaussian classes, on scikit-learn."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from bimanual_ros.geometry import Array
from bimanual_ros.recognition.thesis.eigenspace import DIMENSIONS

MOST_IMAGES = 3000  # more add time and change no axis
SHARED_SPREAD = 0.5  # the share of a class's covariance that is all the classes': few points make a poor one


def eigenspace(images: Array) -> Array:
    """The mean image, then the axes; blank axes where the images span fewer."""
    images = images[:: len(images) // MOST_IMAGES + 1]
    basis = np.zeros((1 + DIMENSIONS, images.shape[1]), np.float32)
    basis[0] = images.mean(axis=0)
    if np.ptp(images, axis=0).any():
        pca = PCA(min(DIMENSIONS, len(images) - 1), svd_solver="randomized", iterated_power=2, random_state=0)
        axes = pca.fit(images).components_
        basis[1 : 1 + len(axes)] = axes
    return basis


def quantise(points: Array, count: int) -> tuple[Array, Array]:
    """At most `count` codevectors, and each point's."""
    count = min(count, len(np.unique(points.round(2), axis=0)))
    # Evenly along the movements. A random start differs between releases of scikit-learn, and so would the model.
    start = points[((np.arange(count) + 0.5) * len(points) / count).astype(int)]
    means = KMeans(count, init=start, n_init=1, max_iter=30).fit(points)
    return means.cluster_centers_, means.labels_


def gaussians(points: Array, count: int, least_spread: float) -> tuple[Array, Array]:
    """The centres and whitenings of at most `count` clusters."""
    centres, labels = quantise(points, count)
    offsets = points - centres[labels]
    members = labels == np.arange(len(centres))[:, None]
    own = np.einsum("cp,pi,pj->cij", members / np.maximum(members.sum(axis=1, keepdims=True), 1), offsets, offsets)
    variances, axes = np.linalg.eigh((1 - SHARED_SPREAD) * own + SHARED_SPREAD * offsets.T @ offsets / len(points))
    return centres, (axes / np.sqrt(variances + least_spread**2)[:, None]).astype(np.float32)
