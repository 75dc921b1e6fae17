"""How the ROS graph is wired. These stand outside ros/ so that one settings file serves the command line too."""

from dataclasses import dataclass

from bimanual_ros.settings import Settings, setting

NAMESPACE = "bimanual"
MODEL_NAME = "gestures.model"  # of the file that is used when none is named


def absolute_namespace(asked: str | None) -> str:
    """The one that a user typed, or else the default."""
    return "/" + (NAMESPACE if asked is None else asked).strip("/")


@dataclass(frozen=True)
class GraphSettings(Settings):
    source: str = setting("0", "A camera's index, /dev/v4l/by-id path or GStreamer pipeline; or a video or bag.")
    image_topic: str = setting("", "A driver's Image or CompressedImage topic, to listen to instead of the source.")
    camera_frame: str = setting("camera_optical_frame", "The optical frame of a source that names none.")
    calibration: str = setting(
        "", "The camera's calibration YAML, for bearings and positions where there is no CameraInfo."
    )
    model: str = setting("", "The model file. Empty: this namespace's own under ~/.ros, which teaching creates.")
    replay: bool = setting(False, "Play the source without dropping a frame, then end. replay.launch.py sets this.")
    rate: float = setting(1.0, "Speed of a video or bag; 0 is as fast as possible.", unit="times", limits=(0, 1000))
    clock: bool = setting(False, "Publish a video's or bag's time on /clock.")
    record: str = setting("", "In a replay, a new bag folder for the outputs.")
    labels: str = setting("", "In a replay, a CSV of label, start and end to score the gestures against.")
    wait_for_subscribers: int = setting(0, "A replay waits for this many subscribers to `gesture`.", limits=(0, 100))
    history: bool = setting(
        True, "Keep recent events and rejections with their tracks, for `bimanual history`.", live=True
    )
    history_size: int = setting(
        100, "How many events the history keeps, and as many rejections.", limits=(1, 10000), live=True
    )
