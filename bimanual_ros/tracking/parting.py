"""Which hand is which when a blob falls apart."""

from bimanual_ros.segmentation.detections import HandDetection
from bimanual_ros.tracking.occlusion import Occlusion
from bimanual_ros.tracking.rectangle import offset


def weigh_parting(occlusion: Occlusion, first: HandDetection, second: HandDetection) -> float:
    """Log odds that these are the occlusion's first and second hand, in that order."""
    gaps = zip(occlusion.gaps, offset(first.box, second.box), strict=True)
    return sum(gap.log_likelihood(px / occlusion.size) - gap.log_likelihood(-px / occlusion.size) for gap, px in gaps)
