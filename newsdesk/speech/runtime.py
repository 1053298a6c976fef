"""Networks run on one core each, side by side, which wastes less than sharing the cores within a network."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias, TypeVar

import onnxruntime
from threadpoolctl import threadpool_limits

from newsdesk.core.errors import FileError

Session: TypeAlias = onnxruntime.InferenceSession
Task = TypeVar("Task")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Each worker holds a batch in memory, so many cores must not mean many workers.
WORKERS = min(4, _CORES)


def open_network(path: Path) -> Session:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Plans are kept for each shape of input, and ours keep changing.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    try:
        return Session(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise FileError(path, "this is not an ONNX model, or it is damaged") from error


def in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """The results in order. Tasks are drawn only just ahead of the workers, so that they can be streamed."""
    waiting: deque[Future[Result]] = deque()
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
