"""Jobs as the window runs them."""

import errno
import os
import subprocess
import sys
from threading import Event

from newsdesk.gui.state.jobs import JobSlot, Lane
from newsdesk.jobs.job import Job, Relay


def first_mark(project):
    return project.labelled("monday", "ann").turns[0].summary


def count_to(last, each):
    for number in range(last):
        each(number)
    return last


def test_a_job_waits_for_a_slow_save_while_the_window_goes_on(project, open_window, press, qtbot, monkeypatch):
    session, disk, seen = open_window(project).session, Event(), []
    session.jobs.submit(Job(first_mark, project), lane=Lane.FILES, on_done=seen.append)
    qtbot.waitUntil(lambda: seen == [None], timeout=60_000)
    monkeypatch.setattr(os, "fsync", lambda _: disk.wait(60))
    press("S")
    session.jobs.submit(Job(first_mark, project), lane=Lane.FILES, on_done=seen.append)
    qtbot.wait(200)
    press("Down")
    assert (session.row, session.saver.saved, seen) == (1, False, [None])
    disk.set()
    qtbot.waitUntil(lambda: seen == [None, True], timeout=60_000)


def test_while_an_edit_cannot_be_saved_only_jobs_on_files_refuse(project, open_window, press, qtbot, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    window, seen = open_window(project), []
    with monkeypatch.context() as broken:
        broken.setattr(os, "fsync", full)
        press("S")
        for lane in (Lane.FILES, Lane.QUICK):
            window.session.jobs.submit(Job(os.fspath, lane.name), lane=lane, on_done=seen.append)
        qtbot.waitUntil(lambda: not window.session.jobs.tasks, timeout=60_000)
    assert seen == ["QUICK"] and "No space left" in window.banners.texts["error"]


def test_relayed_values_arrive_in_order_before_the_result(project, open_window, qtbot):
    seen = []
    open_window(project).session.jobs.submit(Job(count_to, 3, each=Relay(seen.append)), on_done=seen.append)
    qtbot.waitUntil(lambda: seen == [0, 1, 2, 3], timeout=60_000)


def test_launching_imports_no_model():
    script = "import sys, newsdesk.gui.shell.application; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in modules if name.startswith(("newsdesk.models.default.", "newsdesk.evaluation"))] == []


def test_a_slot_runs_only_its_latest_job(project, open_window, qtbot):
    slot, seen = JobSlot(open_window(project).session.jobs, Lane.FILES), []
    for name in ("first", "second"):
        slot.submit(Job(os.fspath, name), seen.append)
    assert slot.busy
    qtbot.waitUntil(lambda: not slot.busy, timeout=60_000)
    assert seen == ["second"]
