"""Frames lost, and the delay from an image's stamp to a subscriber of `hands`, at 640 x 480 and 30 Hz.

Run it on an idle machine. The first seconds of each case, while the processes find each other, are left out.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from common import RATE, excerpt, parser, workplace
from running import LARGE_IMAGES, Probe, Stages, stamp_of

from bimanual_ros.msg import HandTracks
from bimanual_ros.ros.transport import profile_variable
from bimanual_ros.sources.opening import open_source

SETTLING = 5  # s
LONGEST_DELAY = 33  # ms at the 99th percentile
PROFILE = {profile_variable(): str(LARGE_IMAGES)}
CASES = {  # separate processes, the driver's reliability, the driver's environment
    "one process": (False, None, {}),
    "five processes": (True, None, {}),
    "reliable driver": (False, "reliable", {}),
    "reliable driver, our profile": (False, "reliable", PROFILE),
    "best-effort driver, our profile": (False, "best_effort", PROFILE),
    "best-effort driver (for comparison)": (False, "best_effort", {}),
}


def publish(video, topic, reliability, environment):
    command = [sys.executable, Path(__file__).with_name("publisher.py"), video, topic, reliability]
    subprocess.run(command, env=os.environ | environment, check=True)


def delays(folder, video, model, separate, reliability, environment):
    """In ms, by stamp."""
    found = {}
    with Probe() as probe:

        def note(hands):
            found.setdefault(stamp_of(hands), (time.time_ns() - stamp_of(hands)) / 1e6)

        probe.node.create_subscription(HandTracks, "hands", note, 1000)
        source = {"image_topic": "image"} if reliability else {"source": video}
        with Stages(folder, probe.namespace, model=model, separate_processes=separate, **source) as stages:
            if reliability:
                publish(video, f"{probe.namespace}/image", reliability, environment)
            else:
                stages.wait(patience=3600)
    return found


def main():
    options = parser(__doc__, seconds=20)
    options.add_argument("--cases", nargs="+", default=list(CASES), choices=CASES)
    arguments, met = options.parse_args(), True
    expected = round(arguments.seconds * RATE)
    with workplace() as folder:
        video = excerpt(arguments.video, SETTLING + arguments.seconds + 1, Path(folder) / "video.mp4")
        with open_source(video) as source:
            if source.frame_count < expected + (SETTLING + 1) * RATE:
                raise SystemExit(f"{arguments.video} is shorter than {arguments.seconds + SETTLING + 1:g} s")
        for name in arguments.cases:
            found = delays(folder, video, arguments.model, *CASES[name])
            end = max(found) - 1e9 + 0.5e9 / RATE  # the last second is left out too, since the graph is ending
            kept = [delay for stamp, delay in found.items() if end - 1e9 * expected / RATE < stamp < end]
            median, worst = np.percentile(kept, [50, 99])
            print(f"{name:36} lost {expected - len(kept)} of {expected}; median {median:.1f} ms, 99% {worst:.1f} ms")
            met &= "comparison" in name or (len(kept) == expected and worst <= LONGEST_DELAY)
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
