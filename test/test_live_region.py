import pytest

from bimanual_ros.detection.settings import SegmentationSettings
from bimanual_ros.detection.stage import Segmentation
from bimanual_ros.records.frames import Frame, Moment
from bimanual_ros.sources.opening import open_source


@pytest.mark.parametrize("detector", ["learned", "skin"])
def test_a_new_region_counts_within_the_stream(shared_data, detector):
    with open_source(next(shared_data.glob("asl/walk/*.mp4"))) as source:
        images = [frame.image for frame in source]
    middle = images[len(images) // 2 - 8 :][:16]
    stage, sequence = Segmentation(SegmentationSettings(detector=detector)), 0
    for region, seen in (((0, 0, 1, 1), True), ((0, 0, 0.05, 0.05), False), ((0, 0, 1, 1), True)):
        stage.set_region(region)
        for image in middle + middle[::-1]:
            found = stage.step(Frame(Moment(1, sequence, sequence / 30), image))
            sequence += 1
        assert bool(found.hands) == seen
