"""A source's rate, drops and stamps."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from bimanual_ros.doctor.findings import Finding, fault, ok, warning
from bimanual_ros.records.frames import LONGEST_GAP, Moment
from bimanual_ros.sources.clock import SECOND
from bimanual_ros.sources.stamp_offset import ORDINARY_DELAY, StampOffset

LEAST_RATE, FAIR_RATE = 4.5, 9.5  # Hz; most real signs are recognised at 6 and at 10, and hardly any at 3
FEW_DROPS = 0.1  # of the frames
FASTER = "Ask the camera for a higher rate or a smaller picture, or MJPG. In dim light it lowers its rate by itself."
FEWER_DROPS = (
    "For a topic, start its driver with the package's config/large_images.xml as its Fast DDS profile "
    "(docs/robot.md), or use its compressed topic. Otherwise check the cable and the processor's load."
)
_SET_THE_CLOCK = (
    "Synchronise the driver's host with this one (chrony), or update the driver: usb_cam 0.8.1 stamps up to 1 s "
    "early. Gesture conditions allow for a steady offset, but TF lookups with these stamps go wrong."
)


@dataclass
class Timing:
    moments: list[Moment] = field(default_factory=list)
    stamps: list[tuple[int, int]] = field(default_factory=list)  # ns; each with the time at which it arrived
    dropped: int = 0  # as the source counts them

    @property
    def steps(self) -> list[float]:
        """s between the frames that follow each other."""
        return [later.time - earlier.time for earlier, later in pairwise(self.moments) if later.follows(earlier)]

    @property
    def rate(self) -> float:
        return len(steps) / sum(steps) if (steps := self.steps) else 0.0


def check_rate(timing: Timing) -> Iterator[Finding]:
    if len(timing.moments) == 1:
        yield fault("rate", "there was only one frame", f"A gesture needs a second or more of video. {FASTER}")
        return
    if not (steps := timing.steps):
        yield fault("rate", f"no frame follows another within {LONGEST_GAP:g} s, so no movement is followed", FASTER)
        return
    # Not every middleware counts what it loses, but the stamps show it too.
    lost = max(timing.dropped, round(sum(steps) / median(steps)) - len(steps))
    is_lossy = lost > FEW_DROPS * (len(timing.moments) + lost)
    text, remedy = f"{timing.rate:.1f} frames a second", FEWER_DROPS if is_lossy else FASTER
    if timing.rate < LEAST_RATE:
        yield fault("rate", f"{text}, too few to follow a gesture", remedy)
    elif timing.rate < FAIR_RATE:
        yield warning("rate", f"{text}, at which quick gestures are missed", remedy)
    else:
        yield ok("rate", text)
    text = f"{lost} of {len(timing.moments) + lost} frames are lost or unusable"
    yield warning("drops", text, FEWER_DROPS) if is_lossy else ok("drops", text)
    if jumps := len(timing.moments) - 1 - len(steps):
        text = f"time jumps or frames stop at {jumps} of {len(timing.moments)} frames, and no gesture spans that"
        yield warning("gaps", text, "Check the cable, the driver's clock, and that only one node publishes the topic.")


def check_stamps(timing: Timing, *, is_live: bool) -> Iterator[Finding]:
    """A bag is played by its stamps alone, so an offset in one only tells of the robot that recorded it."""
    if len(timing.stamps) < 2:
        return
    stamp, arrival = timing.stamps[-1]
    if not stamp or (is_live and stamp == arrival):  # a topic's clock has already put the arrival in its place
        text = "they are zero or do not advance, so arrival times are used"
        yield warning("stamps", text, "Have the driver stamp each image with its capture time.")
        return
    offset = StampOffset()
    for stamp, arrival in timing.stamps:
        offset.observe(stamp, arrival)
    lag = median(arrival - stamp for stamp, arrival in timing.stamps)
    if offset.nanoseconds:
        yield offset_finding(offset, is_live=is_live)
    elif abs(lag) > ORDINARY_DELAY:
        text = f"they are {abs(lag) / SECOND:.2f} s {'before' if lag > 0 else 'after'} the arrival, but not steadily"
        yield warning("stamps", text, f"Frames may be queueing. {FEWER_DROPS}")
    else:
        yield ok("stamps", f"frames arrive {lag / SECOND:.3f} s after their stamps")


def offset_finding(offset: StampOffset, *, is_live: bool) -> Finding:
    clock = "this host's" if is_live else "the recorder's"
    return (fault if is_live else warning)("stamps", f"{offset}, a steady offset from {clock} clock", _SET_THE_CLOCK)
