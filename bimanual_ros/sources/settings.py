"""Settings of the camera stage."""

from dataclasses import dataclass

from bimanual_ros.errors import InputError
from bimanual_ros.settings import Settings, setting

LONGEST_SIDE = 8192  # px


@dataclass(frozen=True)
class CameraSettings(Settings):
    camera_width: int = setting(640, "Width asked of a device; 0 keeps its own.", unit="px", limits=(0, LONGEST_SIDE))
    camera_height: int = setting(480, "Height asked of a device; 0 keeps its own.", unit="px", limits=(0, LONGEST_SIDE))
    camera_rate: float = setting(30.0, "Frame rate asked of a device; 0 keeps its own.", unit="Hz", limits=(0, 240))
    pixel_format: str = setting("", "Four-letter format asked of a device, such as MJPG or YUYV; empty keeps its own.")
    bag_topic: str = setting("", "The topic of images or hands to read from a bag that has several.")
    depth_topic: str = setting("", "Depth images aligned to the colour ones, live or in the bag, for positions.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.pixel_format) not in (0, 4):
            raise InputError(f"setting pixel_format: {self.pixel_format!r} is not a four-letter code such as MJPG")
