"""Spread independent jobs over the processor's cores."""

import logging
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from bimanual_ros.errors import LOG_FORMAT

Job = TypeVar("Job")
Product = TypeVar("Product")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(work: Callable[[Job], Product], jobs: Sequence[Job]) -> Iterator[Product]:
    """Like `map`. The workers are spawned, since a fork can inherit OpenCV's and LiteRT's locks."""
    workers = min(core_count(), len(jobs))
    if workers < 2:
        yield from map(work, jobs)
        return
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            # Workers inherit the mask, so Ctrl-C reaches this process alone, which then ends them.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                futures = [pool.submit(work, job) for job in jobs]
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            for future in futures:
                yield future.result()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start_worker() -> None:
    logging.basicConfig(format=LOG_FORMAT)
