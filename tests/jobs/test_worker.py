import json
import os
import subprocess
import sys
import time
from multiprocessing import active_children
from queue import Queue
from threading import Semaphore

import pytest

from newsdesk.core.errors import FileError
from newsdesk.jobs.job import Cancelled, Done, Ending, Failed, Job, Progressed
from newsdesk.jobs.worker import Worker
from newsdesk.project.project import Project
from newsdesk.storage.files import replacing
from newsdesk.storage.home import home_folder


def endless(progress):
    while True:
        progress(str(os.getpid()), 0.5)


def half_writing(path, progress):
    with replacing(path) as scratch:
        scratch.write_bytes(b"half")
        endless(progress)


def crashing():
    os._exit(3)


@pytest.fixture
def events():
    return Queue()


@pytest.fixture
def worker(events):
    worker = Worker(lambda _, event: events.put(event))
    yield worker
    worker.close()


def ending(events):
    while not isinstance(event := events.get(timeout=60), Ending):
        pass
    return event


def test_a_job_can_be_cancelled_while_its_process_is_starting(worker, events):
    before = set(active_children())
    worker.submit(job := Job(endless))
    while not set(active_children()) - before:
        time.sleep(0.001)
    time.sleep(0.01)
    worker.cancel(job)
    assert isinstance(ending(events), Cancelled)


def test_a_cancelled_job_stops_and_the_next_runs_in_another_process(worker, events):
    job = Job(endless)
    worker.submit(job)
    worker.submit(Job(os.getpid))
    first = int(events.get(timeout=60).doing)
    worker.cancel(job)
    assert isinstance(ending(events), Cancelled)
    assert ending(events).value not in (first, os.getpid())


def test_a_cancelled_job_leaves_no_half_written_file(worker, events, tmp_path):
    (folder := tmp_path / "out").mkdir()
    worker.submit(job := Job(half_writing, folder / "summary.mp3"))
    while not isinstance(events.get(timeout=60), Progressed):
        pass
    assert len(list(folder.iterdir())) == 1
    worker.cancel(job)
    assert (ending(events), list(folder.iterdir())) == (Cancelled(), [])


def test_errors_and_crashes_are_reported_and_work_goes_on(worker, events, tmp_path):
    worker.submit(Job(Project.open, tmp_path))
    assert isinstance(error := ending(events).error, FileError) and error.path == tmp_path
    worker.submit(Job(json.loads, "{"))
    assert str(home_folder() / "errors.log") in str(ending(events).error)
    assert "JSONDecodeError" in (home_folder() / "errors.log").read_text()
    worker.submit(Job(crashing))
    assert isinstance(event := ending(events), Failed) and "stopped unexpectedly" in str(event.error)
    worker.submit(Job(json.loads, "7"))
    assert ending(events) == Done(7)


def test_no_child_outlives_a_killed_parent(pytestconfig):
    script = (
        "import time, timeit; from newsdesk.jobs.job import Job; from newsdesk.jobs.worker import Worker\n"
        "Worker(print).submit(Job(timeit.timeit, 'print(1, flush=True); import time; time.sleep(200)'))\n"
        "time.sleep(200)"
    )
    parent = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=pytestconfig.rootpath)
    assert parent.stdout.readline().strip() == b"1"
    parent.kill()
    # The pipe closes only when every process that inherited it has gone.
    assert parent.communicate(timeout=30)[0] == b""


def test_a_job_cancelled_while_it_is_prepared_for_spares_the_process(events):
    preparing, go = Queue(), Semaphore(1)
    worker = Worker(lambda _, event: events.put(event), lambda: (preparing.put(None), go.acquire()))
    for job in (jobs := [Job(os.getpid) for _ in range(3)]):
        worker.submit(job)
    preparing.get(timeout=60), preparing.get(timeout=60)
    worker.cancel(jobs[1])
    go.release(2)
    first, *rest = (ending(events) for _ in jobs)
    worker.close()
    assert rest == [Cancelled(), first]
