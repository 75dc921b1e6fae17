"""How likely each colour is to be a hand's: two histograms and Bayes' rule (textbook 2.1.2.1)."""

import cv2
import numpy as np

from bimanual_ros.geometry import Array

LEVELS = 32  # of each channel
HAND_PRIOR = 0.1
UNSEEN_COLOUR = 2e-5  # its likelihood under the background, so that one stray sample does not make a colour skin
SHADING = (0.8, 0.9, 1.0, 1.1, 1.2)  # gains under which a hand is seen as it turns
BACKGROUND_STRIDE = 4
BACKGROUND_MEMORY = 0.7  # share of the background's histogram that outlasts a new look


def _cells(image: Array, stride: int) -> Array:
    """The histogram cell of every `stride`-th pixel of every `stride`-th row: five bits of each channel (2.13)."""
    return cv2.cvtColor(image[::stride], cv2.COLOR_BGR2BGR555).view(np.uint16)[:, ::stride, 0]


def _histogram(image: Array, stride: int = 1) -> Array:
    cells = _cells(image, stride).ravel()
    return np.bincount(cells, minlength=LEVELS**3).astype(np.float32) / len(cells)


class SkinColours:
    def __init__(self) -> None:
        self.samples = 0
        self._hand = np.zeros(LEVELS**3, np.float32)
        self._background: Array | None = None
        self._table: Array | None = None

    def learn_hand(self, pixels: Array) -> None:
        """`pixels` are BGR, in any arrangement, and all of a hand or a glove."""
        row = pixels.reshape(1, -1, 3)
        self._hand += _histogram(np.concatenate([cv2.convertScaleAbs(row, alpha=gain) for gain in SHADING]))
        self.samples += 1
        self._table = None

    def learn_background(self, image: Array) -> None:
        """The hands may be in the picture: they are a small part of it."""
        seen = _histogram(image, BACKGROUND_STRIDE)
        old = seen if self._background is None else self._background
        self._background = BACKGROUND_MEMORY * old + (1 - BACKGROUND_MEMORY) * seen
        self._table = None

    def probability(self, image: Array, stride: int = 1) -> Array:
        """That each pixel is a hand's (2.8), from 0 to 255."""
        if self._table is None:
            hand = HAND_PRIOR * self._hand / max(self.samples, 1)
            background = (1 - HAND_PRIOR) * ((0 if self._background is None else self._background) + UNSEEN_COLOUR)
            self._table = (255 * hand / (hand + background)).astype(np.uint8)
        return self._table.take(_cells(image, stride))
