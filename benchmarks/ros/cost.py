"""The default graph's CPU a frame beside a peer's, its memory, and the time until it is ready.

The graph runs in real time with a subscriber to `gesture`. CPU counts all threads; start-up and video decoding
are measured separately and taken off both.
"""

import os
import shlex
import statistics
import subprocess
import time
from pathlib import Path

import psutil
from common import RATE, excerpt, parser, workplace
from delay import publish
from running import Probe, Stages, until

from bimanual_ros.msg import Gesture, HandTracks
from bimanual_ros.sources.opening import open_source

MOST_MEMORY = 300  # MB
READY_WITHIN = 3  # s
MOST_SHARE = 0.4  # of the peer's CPU


def usage(process):
    """CPU seconds and peak MB of a process that ends by itself."""
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6


def graph_usage(folder, probe, video, model):
    with Stages(folder, probe.namespace, source=video, model=model) as stages:
        return usage(stages.processes["camera"])


def listening_seconds(folder, probe, video, model):
    """With the images coming from a reliable driver."""
    with Stages(folder, probe.namespace, image_topic="image", model=model) as stages:
        probe.status("camera")
        process = psutil.Process(stages.processes["camera"].pid)
        before = sum(process.cpu_times()[:2])
        publish(video, f"{probe.namespace}/image", "reliable", {})
        return sum(process.cpu_times()[:2]) - before


def readiness(folder, video, model):
    with Probe() as probe:
        hands, began = probe.collect(HandTracks, "hands"), time.monotonic()
        with Stages(folder, probe.namespace, source=video, model=model):
            until(lambda: hands)
            return time.monotonic() - began


def main():
    options = parser(__doc__, seconds=30)
    options.add_argument("--peer", required=True, help="a command that runs MediaPipe on the video named after it")
    arguments = options.parse_args()
    with workplace() as folder, Probe() as probe:
        probe.collect(Gesture, "gesture")
        video = excerpt(arguments.video, arguments.seconds, Path(folder) / "video.mp4")
        blink = excerpt(arguments.video, 2 / RATE, Path(folder) / "blink.mp4")
        began = time.process_time()
        with open_source(video) as source:
            frames = sum(1 for _ in source)
        decoding = time.process_time() - began
        peer = [
            usage(subprocess.Popen([*shlex.split(arguments.peer), x], stdout=subprocess.DEVNULL))
            for x in (video, blink)
        ]
        graph = [graph_usage(folder, probe, x, arguments.model) for x in (video, blink)]
        theirs, ours = (1000 * (whole[0] - start[0] - decoding) / frames for whole, start in (peer, graph))
        listening = 1000 * listening_seconds(folder, probe, video, arguments.model) / frames
        ready = statistics.median(readiness(folder, video, arguments.model) for _ in range(3))
    print(f"ms of CPU a frame: peer {theirs:.2f}, graph {ours:.2f}, graph on a driver's topic {listening:.2f}")
    print(f"the graph takes {ours / theirs:.0%} of the peer's CPU, or {listening / theirs:.0%} on a driver's topic")
    print(f"peak memory {graph[0][1]:.0f} MB; first hands {ready:.2f} s after the process starts")
    raise SystemExit(ours > MOST_SHARE * theirs or graph[0][1] > MOST_MEMORY or ready > READY_WITHIN)


if __name__ == "__main__":
    main()
