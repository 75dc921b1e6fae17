"""What a hand looks like to the landmark network, halfway through its layers.

The later layers keep only what places one hand's joints. These still show the other hand's fingers between them.
"""

import numpy as np

from bimanual_ros.detection.landmarks.networks.landmark_graph import RELU6_RANGE
from bimanual_ros.features.landmarks import APPEARANCE_LENGTH
from bimanual_ros.geometry import Array

LAYER_SIDE = 14  # cells
MARGIN = 2  # cells, which show mostly the background
SCALE = 0.75  # keeps a sum within a byte


def appearance(layer: Array) -> Array:
    """From rows x columns x channels, the same in either arithmetic. The mean over the hand keeps no picture."""
    middle = layer[MARGIN:-MARGIN, MARGIN:-MARGIN]
    if layer.dtype == np.int8:
        sums = middle.sum(axis=0, dtype=np.int16).reshape(-1, APPEARANCE_LENGTH).sum(axis=0, dtype=np.int32)
        sums += 128 * middle.size // APPEARANCE_LENGTH
    else:
        sums = middle.sum(axis=0).reshape(-1, APPEARANCE_LENGTH).sum(axis=0) * (255 / RELU6_RANGE[1])
    return np.minimum(sums * (SCALE / len(middle) ** 2) + 0.5, 255).astype(np.uint8)
