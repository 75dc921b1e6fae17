"""Hands as blobs: an outline's geometric features, and a silhouette. Blobs merge when the hands touch."""

import numpy as np

from bimanual_ros.features.outline import SILHOUETTE_SIDE, ShapeFeatures
from bimanual_ros.geometry import Array
from bimanual_ros.records.hand_kind import Group, HandKind


class _Blobs(HandKind):
    silhouette_length = SILHOUETTE_SIDE**2
    shows_fingers = True

    def mirror(self, hands: Array) -> None:
        super().mirror(hands)
        squares = hands["silhouette"].reshape(*hands.shape, SILHOUETTE_SIDE, SILHOUETTE_SIDE)
        hands["silhouette"] = np.flip(squares, axis=-1).reshape(*hands.shape, -1)


BLOBS = _Blobs(
    "blobs",
    (Group("outline", len(ShapeFeatures._fields), 0.23, 2.0, 0.57),),
    handed=tuple(ShapeFeatures._fields.index(name) for name in ("axis_sin", "protrusion_x")),
)
