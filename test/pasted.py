"""Scenes for the real networks, with known truth: photographed hands pasted on frames of the shared clips."""

from itertools import count

import cv2
import numpy as np

from bimanual_ros.records.frames import Frame, Moment

SPRITE_HAND = 75.0  # px from wrist to fingertip
_streams = count(1)


def read_clip(path):
    capture = cv2.VideoCapture(str(path))
    while (image := capture.read()[1]) is not None:
        yield image


def sign(data, label):
    return list(read_clip(next((data / "asl" / label).glob("*.mp4"))))


def frames(images, rate=30.0, times=None):
    stream = next(_streams)
    for index, image in enumerate(images):
        yield Frame(Moment(stream, index, times[index] if times else index / rate), image)


class Studio:
    """`person` stands in the middle of 640 x 480, with their own hands out of sight; `room` is empty."""

    def __init__(self, data):
        self._sprites = {path.stem: cv2.imread(str(path), cv2.IMREAD_UNCHANGED) for path in data.glob("hands/*.png")}
        self.person = cv2.resize(next(read_clip(data / "asl/hungry/p05_01.mp4"))[:384, 64:576], (640, 480))
        self.room = cv2.resize(next(read_clip(data / "idle/people_walking/p00_01.mp4"))[:, 80:560], (640, 480))

    def paste(self, image, place, side="right", shape="spread", size=SPRITE_HAND, degrees=0.0):
        sprite = self._sprites[shape] if side == "right" else self._sprites[shape][:, ::-1]
        scale = size / SPRITE_HAND
        sprite = cv2.resize(sprite, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        half = len(sprite) / 2
        left, top = (max(int(at - half), 0) for at in place)
        image = image.copy()
        part = image[top : top + len(sprite), left : left + len(sprite)]
        matrix = cv2.getRotationMatrix2D((half, half), degrees, 1)
        matrix[:, 2] += np.subtract(place, (left + half, top + half))
        layer = cv2.warpAffine(sprite, matrix, part.shape[1::-1])
        alpha = layer[..., 3:] / np.float32(255)
        part[:] = part * (1 - alpha) + layer[..., :3] * alpha
        return image

    def pair(self, image, right, left, **looks):
        return self.paste(self.paste(image, left, "left", **looks), right, "right", **looks)
