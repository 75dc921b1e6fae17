"""Lines and labels whose size follows the picture's."""

from collections.abc import Sequence

import cv2
import numpy as np

from bimanual_ros.geometry import Array, Box
from bimanual_ros.overlay.lettering import lettering
from bimanual_ros.overlay.style import DARK, Colour

ROWS = 22  # lines of text that fit the picture's shorter side
LEAST_ROW = 17  # px; smaller text cannot be read
_SUBPIXEL_BITS = 3


class Canvas:
    def __init__(self, image: Array) -> None:
        self.image = image
        self.height, self.width = image.shape[:2]
        self.row = max(round(min(self.height, self.width) / ROWS), LEAST_ROW)  # px, of a line of text
        self.margin = self.row // 4
        self._stroke = max(round(self.row / ROWS), 1)

    def outline(self, box: Box, colour: Colour, weight: int = 1) -> None:
        self._rectangle(box, colour, weight * self._stroke)

    def fill(self, box: Box, colour: Colour) -> None:
        self._rectangle(box, colour, cv2.FILLED)

    def lines(self, lines: Sequence[Array], colour: Colour, weight: int) -> None:
        """On a dark edge, so that they show against skin of any colour."""
        points = [np.round(line * 2**_SUBPIXEL_BITS).astype(np.int32) for line in lines]
        for ink, thickness in ((DARK, weight + self._stroke), (colour, weight)):
            cv2.polylines(self.image, points, False, ink, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def text_width(self, text: str, row: int = 0) -> int:
        return int(lettering(text, row or self.row).shape[1]) + 2 * self.margin

    def write(self, text: str, left: int, top: int, ink: Colour, row: int = 0) -> None:
        mask, left = lettering(text, row or self.row), left + self.margin
        patch = self.image[top : top + len(mask), left : left + mask.shape[1]]
        if patch.size:
            weights = mask[: patch.shape[0], : patch.shape[1]].astype(np.float32)
            patch[:] = cv2.blendLinear(np.full_like(patch, ink), patch, weights, 255 - weights)

    def tag(self, text: str, left: float, top: float, paper: Colour, ink: Colour, row: int = 0) -> None:
        """Text on a patch, moved into the picture if it would stick out."""
        width, row = self.text_width(text, row), row or self.row
        left, top = max(0, min(round(left), self.width - width)), max(0, min(round(top), self.height - row))
        self.fill((left, top, left + width - 1, top + row - 1), paper)
        self.write(text, left, top, ink, row)

    def shortened(self, text: str, width: int, row: int = 0, ending: str = "") -> str:
        """With its `ending`, which is never cut, in so many pixels."""
        kept, shown = len(text), text
        while kept > 1 and (needed := self.text_width(shown + ending, row)) > width:
            kept = min(kept - 1, max(kept * width // needed, 1))
            shown = f"{text[:kept]}.."
        return shown + ending

    def wrapped(self, text: str, width: int, row: int = 0) -> list[str]:
        lines: list[str] = []
        for word in text.split():
            if lines and self.text_width(f"{lines[-1]} {word}", row) <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(self.shortened(word, width, row))
        return lines

    def _rectangle(self, box: Box, colour: Colour, thickness: int) -> None:
        left, top, right, bottom = (round(side) for side in box)
        cv2.rectangle(self.image, (left, top), (right, bottom), colour, thickness)
