"""Tasks run side by side on a core each, which wastes less than sharing the cores within a task."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

_In = TypeVar("_In")
_Out = TypeVar("_Out")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Each worker holds a batch in memory, so many cores must not mean many workers.
WORKERS = min(4, CORES)
# The most that a process takes while it recognises speech.
_PROCESS_BYTES = 1_000_000_000 + 500_000_000 * WORKERS
# A container sees the whole machine's memory, and its own limit only here.
_CONTAINER_LIMITS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")


def processes_that_fit(wanted: int) -> int:
    """As many of those as the free memory holds, and at least one."""
    import psutil

    free: int = psutil.virtual_memory().available
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(limit.read_text()))
    return max(1, min(wanted, free // _PROCESS_BYTES))


def in_parallel(work: Callable[[_In], _Out], tasks: Iterable[_In]) -> Iterator[_Out]:
    """The results in order. Tasks are drawn only just ahead of the workers, so that they can be streamed."""
    waiting: deque[Future[_Out]] = deque()
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(WORKERS) as pool:
        try:
            for task in tasks:
                waiting.append(pool.submit(work, task))
                if len(waiting) > 2 * WORKERS:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
