"""How soon a silent camera shows, and how much a retraining disturbs the stream."""

import shutil
import time
from pathlib import Path

import numpy as np
from common import RATE, excerpt, parser, pictures, workplace
from diagnostic_msgs.msg import DiagnosticStatus
from running import Driver, Probe, Stages, stamp_of, until
from sensor_msgs.msg import Joy

from bimanual_ros.msg import HandTracks
from bimanual_ros.srv import ForgetGesture, ListGestures

DIAGNOSED_WITHIN = 2.0  # s
TRIALS = 5
SETTLING = 3  # s


def silence(folder, arguments):
    images, waits = list(pictures(arguments.video, 1.5)), []
    given = {"model": arguments.model, "image_topic": "image", "pointer": True}
    with Probe() as probe, Stages(folder, probe.namespace, **given):
        pointer, driver = probe.collect(Joy, "pointer"), Driver(probe).connect(images[0])
        for trial in range(TRIALS):
            time.sleep(trial / TRIALS)  # diagnostics come at 1 Hz: meet them at every phase
            driver.afresh()
            driver.play(images)
            began = time.monotonic()
            until(lambda: sum(stamp_of(joy) == driver.stamp for joy in pointer) == 2)
            released = time.monotonic() - began
            probe.status("camera", lambda status: status.level == DiagnosticStatus.ERROR)
            waits.append((released, time.monotonic() - began))
    released, diagnosed = np.max(waits, axis=0)
    print(f"after the last frame, at worst: pointer zeroed in {released:.2f} s, diagnosed in {diagnosed:.2f} s")
    return diagnosed <= DIAGNOSED_WITHIN


def retraining(folder, arguments):
    video = excerpt(arguments.video, arguments.seconds, Path(folder) / "video.mp4")
    model, arrivals = shutil.copy(arguments.model, Path(folder) / "model"), []
    with Probe() as probe, Stages(folder, probe.namespace, model=model, source=video):

        def note(hands):
            arrivals.append((hands.moment.sequence, (time.time_ns() - stamp_of(hands)) / 1e6))

        probe.node.create_subscription(HandTracks, "hands", note, 1000)
        label = probe.call("list_gestures", ListGestures).labels[0]
        until(lambda: len(arrivals) > SETTLING * RATE)
        first, began = len(arrivals), time.monotonic()
        assert probe.call("forget_gesture", ForgetGesture, label=label, last_example_only=True).success
        took, last = time.monotonic() - began, len(arrivals) + RATE // 2
        until(lambda: len(arrivals) > last)
    sequences, delays = zip(*arrivals[first:last], strict=True)
    lost = sequences[-1] - sequences[0] + 1 - len(sequences)
    print(f"retraining took {took:.1f} s; meanwhile {lost} frames were lost; longest delay {max(delays):.0f} ms")
    return not lost


def main():
    arguments = parser(__doc__, seconds=20).parse_args()
    with workplace() as folder:
        raise SystemExit(not all([silence(folder, arguments), retraining(folder, arguments)]))


if __name__ == "__main__":
    main()
