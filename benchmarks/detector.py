"""The learned detector's delay and range. Photographed hands are pasted on real frames.

python benchmarks/detector.py SHARED_DATA

Fails when over a tenth of the hands of 45 px or more take longer than 0.2 s.
"""

import argparse
import itertools
import math
import sys
from pathlib import Path

import cv2
import numpy as np

from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.geometry import centre
from bimanual_ros.tables import table

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from pasted import Studio, frames

RATE = 30.0
PATIENCE = 20  # frames
TARGET_DELAY = 0.2  # s
SHAPES = ("back", "fist", "flat", "spread")


def delay(stage, studio, backdrop, size, rng):
    """Seconds from the frame in which a drifting hand appears to the first that reports it."""
    wait = rng.integers(10, 20)
    looks = {"side": rng.choice(["left", "right"]), "shape": rng.choice(SHAPES), "degrees": rng.uniform(-45, 45)}
    places = rng.uniform((170, 200), (470, 380)) + np.arange(PATIENCE)[:, None] * rng.uniform(-1, 1, 2) * size / RATE
    shown = (studio.paste(backdrop, place, size=size, **looks) for place in places)
    for frame in frames(itertools.chain([backdrop] * wait, shown), RATE):
        hands, age = stage.step(frame).hands, frame.moment.sequence - wait
        if age >= 0 and any(math.dist(centre(hand.box), places[age]) < size / 2 for hand in hands):
            return age / RATE
    return math.inf


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    stage, studio, rng = Segmentation(), Studio(arguments.data), np.random.default_rng(arguments.seed)
    small_person = cv2.copyMakeBorder(cv2.resize(studio.person, (256, 192)), 130, 158, 192, 192, cv2.BORDER_REPLICATE)
    scenes = [("before a person", studio.person, 75), ("before a distant person", small_person, 30)]
    scenes += [("in an empty room", studio.room, size) for size in (150, 75, 45, 30)]
    rows, slowest = [], 0.0
    for name, backdrop, size in scenes:
        delays = np.array([delay(stage, studio, backdrop, size, rng) for _ in range(arguments.trials)])
        slowest = max(slowest, np.percentile(delays, 90, method="lower") if size >= 45 else 0.0)
        shares = (f"{np.mean(within):.0%}" for within in (delays <= TARGET_DELAY, delays < math.inf))
        rows.append((name, f"{size} px", f"{np.median(delays):.2f} s", *shares))
    print(table([("a hand appears", "size", "median delay", "within 0.2 s", "within 0.7 s"), *rows]))
    raise SystemExit(bool(slowest > TARGET_DELAY))


if __name__ == "__main__":
    main()
