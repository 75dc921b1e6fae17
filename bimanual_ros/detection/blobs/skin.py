"""The textbook's detector: hands are the blobs of a learnt colour that are shaped most like hands."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from bimanual_ros.detection.blobs.masks import SMALLEST_AREA, as_hand, borders_above, split_level, two_largest
from bimanual_ros.detection.blobs.skin_colours import SkinColours
from bimanual_ros.geometry import Array, Box, centre
from bimanual_ros.records.detections import HandDetection

SEARCH_STRIDE = 2  # blobs are sought in every other pixel, then traced in all
REVIEW_TIME = 0.5  # s between looks at the background and the threshold
THRESHOLD_FACTORS = (1.0, 0.6, 1.4)  # times the automatic threshold, for shape to choose from
LEVEL_RANGE = (50.0, 220.0)  # of 255; below it a picture with no hand in it would yield some
CALIBRATION_HANDS = 12  # measured hands from which the colour is learnt
HAND_AREA = 0.4  # hand sizes²
AREA_SPREAD = 0.8  # standard deviation of its logarithm: from a fist edge-on to two open hands
LEAST_COMPACTNESS = 0.2  # of spread fingers; door frames and ragged patches have less
SURE_SHARE = 0.9  # of the picture's highest probability, which some part of a true hand reaches
SURENESS_POWER = 8  # how steeply a blob loses likeness below that share
LEAST_LIKENESS = 0.25  # a blob that is less like a hand is dropped
HEAD_MARGINS = (-0.2, -0.6, 0.2, 0.5)  # face sizes by which hair, ears and neck exceed the face's box
PALM_LANDMARKS = (0, 1, 5, 9, 13, 17)
FINGER_LANDMARKS = ((1, 2, 3), (5, 6, 7), (9, 10, 11), (13, 14, 15), (17, 18, 19))


class SkinDetector:
    """Finds nothing until it has a `patch` (BGR, all glove or skin) or has been shown hands with `learn`."""

    def __init__(self, patch: Array | None = None) -> None:
        self._colours = SkinColours()
        self._has_patch = patch is not None
        self._sizes: list[float] = []
        self._level = LEVEL_RANGE[0]
        self._reviewed = -math.inf
        if patch is not None:
            self._colours.learn_hand(patch)

    @property
    def calibrated(self) -> bool:
        return self._has_patch or self._colours.samples >= CALIBRATION_HANDS

    def learn(self, image: Array, hands: Sequence[HandDetection]) -> None:
        """Take colour and size from the learned detector's hands, which are in this image's pixels."""
        for hand in hands:
            pixels = _pixels_under(hand, image) if hand.measured else np.empty(0)
            if pixels.size:
                self._colours.learn_hand(pixels)
                self._sizes = [*self._sizes[-CALIBRATION_HANDS:], hand.size]
                self._reviewed = -math.inf

    def detect(self, image: Array, time: float, face: Box | None = None) -> list[HandDetection]:
        if not self._colours.samples:
            return []
        due = not 0 <= time - self._reviewed < REVIEW_TIME
        if due:
            self._reviewed = time
            self._colours.learn_background(image)
        head = _head(face) if face else None
        coarse = self._probability(image, head, (0, 0), SEARCH_STRIDE)
        if due:
            self._level = self._shape_guided_level(coarse)
        traced = (self._trace(image, border, head) for border in self._choose(self._candidates(coarse, self._level)))
        return [as_hand(border) for border in traced if border is not None]

    def _probability(self, image: Array, head: Box | None, corner: tuple[int, int], stride: int) -> Array:
        """Smoothed, which keeps borders from fraying, and with the head set aside."""
        probability = cv2.GaussianBlur(self._colours.probability(image, stride), (3, 3) if stride > 1 else (5, 5), 0)
        if head:
            left, top, right, bottom = (max(round((side - corner[n % 2]) / stride), 0) for n, side in enumerate(head))
            probability[top:bottom, left:right] = 0
        return probability

    def _shape_guided_level(self, coarse: Array) -> float:
        """Of some levels around the automatic one, that which gives two good hands and little else."""

        def merit(level: float) -> float:
            likenesses = sorted((likeness for likeness, _, _ in self._candidates(coarse, level)), reverse=True)
            return sum(likenesses[:2]) - sum(likenesses[2:])

        automatic, _ = split_level(coarse)
        return max(np.clip(automatic * np.array(THRESHOLD_FACTORS), *LEVEL_RANGE).tolist(), key=merit)

    def _candidates(self, coarse: Array, level: float) -> list[tuple[float, float, Array]]:
        """Each blob's likeness to a hand, from 0 to 1, its area and its border; the largest first."""
        expected = HAND_AREA * (sum(self._sizes) / len(self._sizes) / SEARCH_STRIDE) ** 2 if self._sizes else 0.0
        candidates, best = [], cv2.minMaxLoc(coarse)[1]
        for area, border in borders_above(coarse, level, SMALLEST_AREA / SEARCH_STRIDE**2):
            likeness = min(4 * math.pi * area / cv2.arcLength(border, closed=True) ** 2 / LEAST_COMPACTNESS, 1) ** 2
            if expected:
                likeness *= math.exp(-((math.log(area / expected) / AREA_SPREAD) ** 2) / 2)
            left, top, width, height = cv2.boundingRect(border)
            peak = cv2.minMaxLoc(coarse[top : top + height, left : left + width])[1]
            likeness *= min(peak / best / SURE_SHARE, 1) ** SURENESS_POWER
            if likeness >= LEAST_LIKENESS:
                candidates.append((likeness, area, border))
        return candidates

    def _choose(self, candidates: list[tuple[float, float, Array]]) -> list[Array]:
        if self._sizes:
            return [border for _, _, border in sorted(candidates, key=lambda each: -each[0])[:2]]
        return two_largest([(area, border) for _, area, border in candidates])

    def _trace(self, image: Array, coarse_border: Array, head: Box | None) -> Array | None:
        left, top, width, height = (SEARCH_STRIDE * side for side in cv2.boundingRect(coarse_border))
        corner = max(left - SEARCH_STRIDE, 0), max(top - SEARCH_STRIDE, 0)
        window = image[corner[1] : top + height + SEARCH_STRIDE, corner[0] : left + width + SEARCH_STRIDE]
        blobs = borders_above(self._probability(window, head, corner, 1), self._level)
        # The other hand may reach into the window: this one is the blob that spans it.
        borders = (border for _, border in blobs)
        border = max(borders, key=lambda border: math.prod(cv2.boundingRect(border)[2:]), default=None)
        return None if border is None else border + np.array(corner, np.int32)


def _head(face: Box) -> Box:
    size = max(face[2] - face[0], face[3] - face[1])
    left, top, right, bottom = (side + margin * size for side, margin in zip(face, HEAD_MARGINS, strict=True))
    return left, top, right, bottom


def _pixels_under(hand: HandDetection, image: Array) -> Array:
    """Those of the palm and along the finger bones, where a landmark's error is least likely to hit the wall."""
    points = np.rint(hand.shape.reshape(-1, 3)[:, :2] * hand.size + centre(hand.box)).astype(np.int32)
    mask = np.zeros(image.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(points[list(PALM_LANDMARKS)]), (255,))
    cv2.polylines(mask, list(points[np.array(FINGER_LANDMARKS)]), False, (255,))
    left, top, width, height = cv2.boundingRect(mask)
    window = np.s_[top : top + height, left : left + width]
    return image[window][mask[window] > 0]
