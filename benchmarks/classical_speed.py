"""CPU time a frame of the segmentation stage under each classical detector, and of the tracker, on generated video.

Fails when the stage takes more than 1.5 ms at 640 x 480.
"""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from bimanual_ros.scenes.gestures import DEMO_GESTURES
from bimanual_ros.scenes.performance import perform
from bimanual_ros.scenes.scene import SKIN, Camera, Scene
from bimanual_ros.segmentation.settings import SegmentationSettings
from bimanual_ros.segmentation.stage import Segmentation
from bimanual_ros.tables import table
from bimanual_ros.tracking.tracker import Tracker

TARGET = 1.5  # ms
CAMERAS = {
    "320 x 240, still": Camera(320, 240),
    "640 x 480, still": Camera(),
    "640 x 480, panning": Camera(pan=1.0),
    "1920 x 1080, still": Camera(1920, 1080),
}


def milliseconds(settings: SegmentationSettings, camera: Camera) -> tuple[float, float]:
    """Of the segmentation stage and of the tracker."""
    scene = Scene(perform(DEMO_GESTURES), camera)
    segmentation, tracker = Segmentation(settings), Tracker()
    finding = tracking = 0.0
    for frame in scene.frames():
        began = time.process_time()
        detections = segmentation.step(frame)
        found = time.process_time()
        tracker.step(detections)
        finding, tracking = finding + found - began, tracking + time.process_time() - found
    return 1000 * finding / scene.frame_count, 1000 * tracking / scene.frame_count


def main() -> None:
    rows, worst = [["ms a frame", "segmentation", "tracker"]], 0.0
    with tempfile.TemporaryDirectory() as folder:
        patch = str(Path(folder, "patch.png"))
        cv2.imwrite(patch, np.full((8, 8, 3), SKIN, np.uint8))
        for detector in ("threshold", "skin"):
            for name, camera in CAMERAS.items():
                finding, tracking = milliseconds(SegmentationSettings(detector=detector, skin_patch=patch), camera)
                rows.append([f"{detector}, {name}", f"{finding:.2f}", f"{tracking:.3f}"])
                worst = max(worst, finding) if camera.width == 640 else worst
    print(table(rows))
    raise SystemExit(worst > TARGET)


if __name__ == "__main__":
    main()
