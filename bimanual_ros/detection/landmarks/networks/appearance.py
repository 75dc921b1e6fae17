"""What a hand looks like to the landmark network, halfway through its layers.

The later layers keep only what places one hand's joints. These still show the other hand's fingers between them.
"""

import numpy as np

from bimanual_ros.features.landmarks import APPEARANCE_LENGTH
from bimanual_ros.geometry import Array

LAYER_SIDE = 14  # cells
MARGIN = 2  # cells, which show mostly the background
SCALE = 0.75  # keeps a sum within a byte


def appearance(layer: Array) -> Array:
    """From the layer's 8-bit values, rows x columns x channels. Its mean over the hand keeps no picture."""
    middle = layer[MARGIN:-MARGIN, MARGIN:-MARGIN]
    sums = middle.sum(axis=0, dtype=np.int16).reshape(-1, APPEARANCE_LENGTH).sum(axis=0, dtype=np.int32)
    levels = (sums + 128 * middle.size // APPEARANCE_LENGTH) * (SCALE / len(middle) ** 2)
    return np.minimum(levels + 0.5, 255).astype(np.uint8)
