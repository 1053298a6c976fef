"""Run a batch of jobs on a Dask cluster."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify
from newsdesk.jobs.child import run_job
from newsdesk.jobs.job import Call, Event, Failed, Job, Progressed
from newsdesk.jobs.runners import Listen
from newsdesk.jobs.worker import ProcessDiedError

CONNECT_SECONDS = 10
_QUIET_SECONDS = 3


def run_on_cluster(address: str, notify: Notify, jobs: Sequence[Job[object]], listen: Listen) -> None:
    """A job's events arrive together, when it ends. The scheduler gives a lost worker's jobs to the others."""
    lost = NewsdeskError(f"{address}: the scheduler was lost; run this again to do the files that are left")
    ended: SimpleQueue[Any] = SimpleQueue()
    client = _connect(address)
    try:
        # Not `pure`, or Dask would answer from its memory for a file that has changed since.
        futures = client.map(_run, [job.call for job in jobs], release=version("newsdesk"), pure=False)
        waiting = dict(zip(futures, jobs, strict=True))
        for future in futures:
            future.add_done_callback(ended.put)
        while waiting:
            try:
                future = ended.get(timeout=_QUIET_SECONDS)
            except Empty:
                if not client.nthreads():
                    notify(f"The cluster at {address} has no workers. Waiting for one to join.")
                continue
            job = waiting.pop(future)
            for event in _events(future):
                listen(job, event)
            future.release()
    except (CancelledError, OSError) as error:
        if client.status == "running":
            raise
        raise lost from error
    finally:
        client.close()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise NewsdeskError('a cluster needs Dask, which `pip install "newsdesk[cluster]"` adds') from error
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise NewsdeskError(f"{address}: no Dask scheduler answers there") from error
    except (TypeError, ValueError, RuntimeError) as error:
        raise NewsdeskError(f"{address}: this is no usable address, such as tcp://host:8786 ({error})") from error


def _events(future: Any) -> list[Event]:
    from distributed import KilledWorker

    try:
        return list(future.result())
    except KilledWorker:
        return [Failed(ProcessDiedError())]
    except ImportError as error:
        raise NewsdeskError(f"a worker lacks {error.name}; install newsdesk on every machine") from error


def _run(call: Call, release: str) -> list[Event]:
    if (own := version("newsdesk")) != release:
        return [Failed(NewsdeskError(f"its worker has newsdesk {own}, and this is {release}; install the same on all"))]
    events: list[Event] = []
    events.append(run_job(call, events.append))
    return [event for event in events if not isinstance(event, Progressed)]
