"""From a program's start to its exit, with next to nothing to do."""

from itertools import islice

from recordings import write_bag, write_video

from timing.graph import HAS_ROS, replay
from timing.inputs import BLINK, Inputs
from timing.meters import command
from timing.report import Report


def start(inputs: Inputs, report: Report) -> None:
    report.row("--help", "command", "", command("--help"), "0.3 s")
    images = list(islice(inputs.real_images(1), BLINK))
    sources = {
        "video": write_video(inputs.folder / "blink.mp4", images),
        "bag": write_bag(inputs.folder / "blink", images),
    }
    command("track", sources["video"])  # the first use downloads the networks, and times the arithmetics
    for kind, source in sources.items():
        report.row("track", "command", f"two frames, {kind}", command("track", source), "1.5 s")
        if HAS_ROS:
            report.row("track", "ROS", f"two frames, {kind}", replay(source), "1.5 s")
    report.row("demo", "command", "", command("demo", "--video", inputs.folder / "demo.mp4"), "20 s")
