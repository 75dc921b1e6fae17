"""Draw the built-in gestures from their generated performances: `python docs/make_builtin.py`."""

from pathlib import Path

import cv2
import numpy as np

from bimanual_ros.builtin.performances import FACE_CENTRE, HAND_SIZE, POSES, Placed
from bimanual_ros.geometry import Array

UNIT, SHRINK = 200, 3  # px to a hand size while drawing; the picture is then made so much smaller
LEFT, TOP, RIGHT, BOTTOM = -2.4, -0.8, 1.5, 2.8  # hand sizes from the face's centre
INK, SKIN, BODY, SLEEVE, ARROW = (70, 60, 50), (170, 205, 245), (235, 228, 222), (200, 160, 110), (50, 80, 220)
SHOULDER = (0.95, 1.05)
ELBOWS = {"stop": 2.2, "wave": 1.7, "point": 1.25}  # their height, where the forearm does not continue the hand
PALM = [0, 1, 2, 5, 9, 13, 17]


class Drawing:
    def __init__(self, shift: float) -> None:
        self._origin = np.array([LEFT - shift, TOP])
        self.image = np.full((round((BOTTOM - TOP) * UNIT), round((RIGHT - LEFT) * UNIT), 3), 255, np.uint8)

    def pixels(self, points: Array | list) -> Array:
        return ((np.array(points)[:, :2] - self._origin) * UNIT).round().astype(np.int32)

    def limb(self, points: Array | list, width: float, colour: tuple[int, ...], *, filled: bool = False) -> None:
        line = self.pixels(points)
        for paint, extra in ((INK, 8), (colour, 0)):
            cv2.polylines(self.image, [line], filled, paint, round(width * UNIT) + extra, cv2.LINE_AA)
        if filled:
            cv2.fillPoly(self.image, [line], colour, cv2.LINE_AA)

    def body(self) -> None:
        x, y = SHOULDER
        self.limb([(-x + 0.1, y), (x - 0.1, y), (x - 0.25, 3.5), (0.25 - x, 3.5)], 0.45, BODY, filled=True)
        self.limb([(0, -0.12), (0, 0.15)], 0.85, BODY)

    def arm(self, hand: Placed, elbow_height: float | None) -> None:
        outward = -1 if hand.side == "right" else 1
        wrist, along = np.array(hand.wrist), np.array(hand.along[:2]) / np.hypot(*hand.along[:2])
        elbow = wrist - 1.25 * along if elbow_height is None else np.array([1.4 * outward, elbow_height])
        if hand.side == "left" and abs(along[0]) < 0.2:  # the wrist of a T's upright hand is bent
            elbow = wrist + np.array([1.0, 0.4])
        self.limb([(outward * SHOULDER[0], SHOULDER[1]), elbow, wrist], 0.27, SLEEVE)

    def hand(self, hand: Placed) -> None:
        points = (hand.pixels() - (*FACE_CENTRE, 0)) / HAND_SIZE
        parts = [points[PALM], *points[1:].reshape(5, 4, 3)]
        for part in sorted(parts, key=lambda each: -round(each[:, 2].mean(), 1)):
            self.limb(part, 0.105, SKIN, filled=len(part) == len(PALM))


def picture(label: str) -> Array:
    drawing = Drawing(shift=1.0 if label == "point" else -0.45 if len(POSES[label]) == 2 else 0.0)
    drawing.body()
    for hand in POSES[label]:
        drawing.arm(hand, ELBOWS.get(label))
    for hand in POSES[label]:
        drawing.hand(hand)
        for way in (-1, 1) if hand.swing else ():
            x, y = hand.wrist
            start, end = drawing.pixels([(x, y - 1.15), (x + 0.6 * way, y - 1.1)]).tolist()
            cv2.arrowedLine(drawing.image, start, end, ARROW, 10, cv2.LINE_AA, tipLength=0.25)
    return cv2.resize(drawing.image, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)


if __name__ == "__main__":
    (folder := Path(__file__).with_name("builtin")).mkdir(exist_ok=True)
    for name in POSES:
        cv2.imwrite(str(folder / f"{name}.png"), picture(name), [cv2.IMWRITE_PNG_COMPRESSION, 9])
