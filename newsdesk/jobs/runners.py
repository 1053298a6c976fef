"""Ways to run a batch of jobs on this machine. Each tells `listen` of every event, on the caller's thread."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from queue import Empty, SimpleQueue

from newsdesk.jobs.child import run_job
from newsdesk.jobs.job import Ending, Event, Failed, Job
from newsdesk.jobs.pool import Pool
from newsdesk.jobs.worker import ProcessDiedError

Listen = Callable[[Job[object], Event], None]


def run_here(jobs: Sequence[Job[object]], listen: Listen, seconds: float = math.inf) -> list[Job[object]]:
    """Returns the jobs that are left after so many seconds, if there are several."""
    deadline = time.monotonic() + seconds
    for done, job in enumerate(jobs, 1):
        listen(job, run_job(job.call, partial(listen, job)))
        if time.monotonic() >= deadline and len(jobs) - done > 1:
            return list(jobs[done:])
    return []


def run_in_processes(size: int, jobs: Sequence[Job[object]], listen: Listen) -> None:
    """A job whose process dies is tried again at the end, alone, since the others may have taken its memory."""
    events: SimpleQueue[tuple[Job[object], Event]] = SimpleQueue()
    unfinished, died = len(jobs), []
    with closing(Pool(size, lambda job, event: events.put((job, event)))) as pool:
        for job in jobs:
            pool.submit(job)
        while unfinished:
            # Windows does not let Ctrl+C into a wait that has no end.
            with suppress(Empty):
                job, event = events.get(timeout=0.5)
                unfinished -= isinstance(event, Ending)
                if size > 1 and isinstance(event, Failed) and isinstance(event.error, ProcessDiedError):
                    died.append(job)
                else:
                    listen(job, event)
    if died:
        run_in_processes(1, died, listen)
