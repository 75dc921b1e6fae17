"""The rows, and the check that cost grows no faster than the input."""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from timing.meters import Cost

GROWTH, MOST_GROWTH = 10, 11  # times the input, and times the CPU
ROUNDS = 3


class Sample(NamedTuple):
    path: Path
    count: int  # frames, examples or entries
    decoding: float = 0  # s of CPU to read its images, which is the codec's work


class Pair(NamedTuple):
    name: str
    small: Sample
    large: Sample
    unit: str = "frame"


Measure = Callable[[Path], Cost]


class Report:
    def __init__(self) -> None:
        self.too_steep: list[str] = []

    def row(self, feature: str, interface: str, given: str, result: object, target: str = "") -> None:
        print(f"{feature:22} {interface:8} {given:30} {result}{f'  [target: {target}]' if target else ''}", flush=True)

    def compare(self, feature: str, pair: Pair, target: str = "", **interfaces: Measure | None) -> None:
        """The cost of each further unit is the difference between the two runs, so it holds no start-up."""
        for interface, measure in interfaces.items():
            if not measure:
                continue
            is_tenfold = pair.large.count == GROWTH * pair.small.count
            small, large = _costs(measure, pair, 1 + 3 * (interface == "API" and is_tenfold), is_tenfold)
            further = large.cpu - pair.large.decoding - (small - pair.small.decoding)
            result = f"{1000 * further / (pair.large.count - pair.small.count):7.3f} ms/{pair.unit}; {small:.3f} s"
            result += f" and {large}" + f"; {large.cpu / small:.1f} times" * is_tenfold
            self.row(feature, interface, pair.name, result, target * (interface == "API"))
            if is_tenfold and large.cpu > MOST_GROWTH * small:
                self.too_steep.append(f"{feature}, {interface}, {pair.name}")


def _costs(measure: Measure, pair: Pair, small_runs: int, is_tenfold: bool) -> tuple[float, Cost]:
    """The small input's seconds of CPU, and the large one's cost.

    Work that is linear sits just under the limit, and other programs only ever add to a time. So a pair that is over
    the limit is measured again, and the least of each counts.
    """
    smalls, larges = [], []
    for _ in range(ROUNDS):
        before = [measure(pair.small.path).cpu for _ in range(small_runs // 2)]
        larges.append(measure(pair.large.path))
        smalls.append(fmean(before + [measure(pair.small.path).cpu for _ in range(small_runs - len(before))]))
        if not is_tenfold or min(larges).cpu <= MOST_GROWTH * min(smalls):
            break
    return min(smalls), min(larges)
