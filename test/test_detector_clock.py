"""What a detector sees does not depend on how long the stream has run."""

import numpy as np
import pytest
from pasted import frames

from bimanual_ros.detection.detector import Detector
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.features.landmarks import LANDMARKS


class Stopwatch(Detector):
    name, kind = "stopwatch", LANDMARKS

    def restart(self):
        self.times = []

    def find(self, picture, motion):
        self.times.append(picture.time)
        return [], None


@pytest.mark.parametrize("rate", [15, 25, 30, 60])
def test_the_same_number_of_frames_always_takes_exactly_the_same_time(rate):
    detector = Stopwatch()
    stage, stamps = Segmentation(detector=detector), [round(3600 + n / rate, 9) for n in range(40)]
    for frame in frames([np.zeros((8, 8, 3), np.uint8)] * 40, times=stamps):
        stage.step(frame)
    (duration,) = set(np.subtract(detector.times[9:], detector.times[:-9]))
    assert 9 / rate <= duration < 9 / rate + 1e-4
