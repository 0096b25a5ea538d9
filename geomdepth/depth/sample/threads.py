"""Running compiled searches on worker threads, so that Ctrl-C is heard while they work."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context

import numpy as np

_POLL_SECONDS = 0.1


def available_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_quick(count: int, dim: int, queries: int) -> bool:
    """Whether even the worst case is too short to be worth a thread."""
    return queries * count ** max(dim - 1, 1) < 1_500_000


def run_on_threads(
    work: Callable[[], object], threads: int, stop: np.ndarray, waiting: Callable[[], None]
) -> None:
    """Run ``work`` on each thread, calling ``waiting`` now and then. On leaving, set ``stop``."""
    pool = ThreadPoolExecutor(threads)
    try:
        running = {pool.submit(copy_context().run, work) for _ in range(threads)}
        while running:
            finished, running = wait(running, _POLL_SECONDS)
            for future in finished:
                future.result()
            waiting()
    finally:
        stop[0] = 1
        # A thread that is still compiling cannot see ``stop``, so it is left to finish alone.
        pool.shutdown(wait=False)
