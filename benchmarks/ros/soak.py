"""Loop a video for an hour as one unbroken stream, as fast as it goes; watch the memory and the gestures.

It needs ffmpeg.
"""

import subprocess
import time
from pathlib import Path

import psutil
from common import excerpt, parser, workplace
from running import Probe, Stages

from bimanual_ros.msg import Gesture

SETTLING = 180  # s of video
MOST_GROWTH = 0.05


def main():
    options = parser(__doc__, seconds=60)
    options.add_argument("--minutes", type=float, default=60)
    arguments = options.parse_args()
    loops = round(60 * arguments.minutes / arguments.seconds)
    with workplace() as folder, Probe() as probe:
        once, looped = excerpt(arguments.video, arguments.seconds, Path(folder) / "once.mp4"), f"{folder}/looped.mp4"
        subprocess.run(
            ["ffmpeg", "-v", "error", "-stream_loop", f"{loops - 1}", "-i", once, "-c", "copy", looped], check=True
        )
        gestures, memory = probe.collect(Gesture, "gesture"), []
        replay = {"replay": True, "rate": 0, "wait_for_subscribers": 1}
        with Stages(folder, probe.namespace, source=looped, model=arguments.model, **replay) as stages:
            graph = stages.processes["camera"]
            while graph.poll() is None:
                if (size := psutil.Process(graph.pid).memory_info().rss) and gestures:
                    memory.append((gestures[-1].moment.time, size / 1e6))
                time.sleep(1)
    settled = [size for seconds, size in memory if seconds >= SETTLING]
    growth = max(settled) / settled[0] - 1
    print(f"memory: {settled[0]:.1f} MB after {SETTLING} s of video, then at most {max(settled):.1f} MB: {growth:+.1%}")
    by_loop = [[] for _ in range(loops)]
    for gesture in gestures:
        by_loop[int(gesture.moment.time // arguments.seconds)].append(gesture.label)
    print(f"first loop: {by_loop[0]}\nlast loop:  {by_loop[-1]}")
    print(f"{by_loop.count(by_loop[0])} of {loops} loops give the first's gestures")
    print(f"{len(gestures)} gestures, {len({gesture.event_id for gesture in gestures})} event ids")
    raise SystemExit(graph.returncode or growth >= MOST_GROWTH or not by_loop[0] or by_loop[-1] != by_loop[0])


if __name__ == "__main__":
    main()
