"""Distances to many fixed points, group by group."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bimanual_ros.geometry import Array


class Points:
    def __init__(self, points: Array, columns: Sequence[slice]) -> None:
        """`points` has a row each, and `columns` says where each group stands in it."""
        # |x - m|² + 1 is spelt out as (x, x², 1) · (-2 m, 1, |m|² + 1), so that a group costs one matrix product.
        self._factors = [
            np.vstack([-2 * group.T, np.ones(len(group)), (group * group).sum(axis=1) + 1]).astype(np.float32)
            for group in (points[:, own] for own in columns)
        ]
        values, groups = points.shape[1], len(columns)
        self._in_group = np.zeros((values, groups + 1), np.float32)
        for number, own in enumerate(columns):
            self._in_group[own, number] = 1
        terms = [[*range(values)[own], values + number, values + groups] for number, own in enumerate(columns)]
        self._terms = np.concatenate(terms)
        self._columns = [slice(*edges) for edges in pairwise(np.cumsum([0, *map(len, terms)]).tolist())]

    def spreads(self, values: Array) -> Array:
        """Groups x instants x points: 1 plus the squared distance."""
        norms = (values * values) @ self._in_group
        norms[:, -1] = 1
        terms = np.concatenate([values, norms], axis=1, dtype=np.float32).take(self._terms, axis=1)
        spreads = np.empty((len(self._factors), len(values), self._factors[0].shape[1]), np.float32)
        for own, factors, out in zip(self._columns, self._factors, spreads, strict=True):
            np.dot(terms[:, own], factors, out=out)
        return spreads
