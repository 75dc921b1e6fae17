"""The detectors that the `detector` setting chooses among.

Each is a `Detector` that is made from the `SegmentationSettings`. It is imported only when it is chosen.
"""

DETECTORS = {
    "learned": "bimanual_ros.detection.landmarks.detector:LearnedDetector",
    "skin": "bimanual_ros.detection.blobs.detectors:SkinFinder",
    "threshold": "bimanual_ros.detection.blobs.detectors:ThresholdFinder",
}
