"""What a call, a command or a program costs."""

import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Cost(NamedTuple):
    cpu: float  # s, on all threads and children
    wall: float  # s
    memory: float = 0  # MB at the peak

    def __str__(self) -> str:
        return f"{self.cpu:.3f} s of CPU in {self.wall:.2f} s" + (f", {self.memory:.0f} MB" if self.memory else "")


def call(work: Callable[..., object], *arguments: object) -> Cost:
    cpu, wall = time.process_time(), time.perf_counter()
    work(*arguments)
    return Cost(time.process_time() - cpu, time.perf_counter() - wall)


def draining(items: Iterable[object]) -> Cost:
    return call(deque, items, 0)


def program(*words: object, statuses: tuple[int, ...] = (0,)) -> Cost:
    """A small Python stands between, or the peak would include this process's memory at the fork."""
    meter = "import resource as r, subprocess as s, sys; done = s.run(sys.argv[1:], stdout=s.DEVNULL);"
    meter += "u = r.getrusage(r.RUSAGE_CHILDREN); print(done.returncode, u.ru_utime + u.ru_stime, u.ru_maxrss / 1024)"
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-S", "-c", meter, *map(str, words)], capture_output=True, text=True)
    status, cpu, memory = map(float, done.stdout.split())
    if status not in statuses:
        raise SystemExit(f"{' '.join(map(str, words))} failed:\n{done.stderr}")
    return Cost(cpu, time.perf_counter() - started, memory)


def command(*arguments: object, statuses: tuple[int, ...] = (0,)) -> Cost:
    return program(sys.executable, "-m", "bimanual_ros.cli", *arguments, statuses=statuses)
