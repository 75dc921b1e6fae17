"""A camera's intrinsics."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Calibration:
    """Of the images as they come. It serves them at any resolution of the same proportions."""

    width: int  # px, of the picture that it describes; 0 for the frame's own
    height: int
    fx: float  # px
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's coefficients
    fisheye: bool = False  # they are those of the equidistant model
