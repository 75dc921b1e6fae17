"""Distances to many fixed points, group by group."""

from collections.abc import Sequence

import numpy as np

from bimanual_ros.geometry import Array


class Points:
    def __init__(self, groups: Sequence[Array]) -> None:
        """Each group is points x its values."""
        # |x - m|² is spelt out as |x|² - 2 x·m + |m|², so that a group costs one matrix product.
        self._cross = [np.ascontiguousarray(-2 * group.T, np.float32) for group in groups]
        self._norms = np.array([(group * group).sum(axis=1) for group in groups], np.float32)
        self._edges = np.cumsum([0, *(group.shape[1] for group in groups[:-1])])

    def squared_distances(self, groups: Sequence[Array]) -> Array:
        """Instants x groups x points, from each group as instants x its values."""
        distances = np.empty((len(groups[0]), *self._norms.shape), np.float32)
        for number, (group, cross) in enumerate(zip(groups, self._cross, strict=True)):
            np.matmul(group, cross, out=distances[:, number])
        distances += self._norms
        distances += np.add.reduceat(np.square(np.concatenate(groups, axis=1)), self._edges, axis=1)[..., None]
        return distances
