"""On a real Dask cluster, whose workers are processes of this machine."""

import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from newsdesk.cli.main import main
from newsdesk.formats.registry import write_broadcast
from newsdesk.jobs import cluster
from newsdesk.jobs.batch import analyze_files
from tests.building import bulletin

distributed = pytest.importorskip("distributed")

NAMES = [f"day{number}.json" for number in range(4)]
# Stops the worker in the middle of its first file, so that the test can kill it there.
STALL = """
import os, pathlib, time
from newsdesk.workflows.analysis import analyze
analyze.analysis_of = lambda *_, **__: (pathlib.Path({!r}).write_text(str(os.getpid())), time.sleep(200))
"""


@pytest.fixture
def running():
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **on_loopback) as running:
        yield running


def test_a_worker_killed_midway_loses_no_file(running, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)  # The workers stay in another folder.
    for name in NAMES:
        write_broadcast(bulletin(name[:-5]), name)
    Path("bad.json").write_text("{")
    stalled = tmp_path / "stalled"
    with distributed.Client(running) as client:
        client.run(exec, STALL.format(str(stalled)), {}, workers=[min(client.nthreads())])
    with ThreadPoolExecutor() as thread:
        line = ["analyze", *NAMES, "bad.json", "-o", "out/", "--scheduler", running.scheduler_address]
        status = thread.submit(main, line)
        while not (status.done() or (stalled.exists() and stalled.read_text())):
            time.sleep(0.02)
        psutil.Process(int(stalled.read_text())).kill()
    assert status.result() == 1
    (fault,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("newsdesk: ")]
    assert "bad.json" in fault
    analyze_files(NAMES, "here/")
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == {
        name: Path("here", name).read_bytes() for name in NAMES
    }
    assert len(analyze_files(NAMES, "out/").skipped) == len(NAMES)


def test_no_scheduler_and_no_dask_are_each_one_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.1)
    write_broadcast(bulletin(), "a.json")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        line = ["analyze", "a.json", "-o", "out/", "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}"]
        assert main(line) == 1
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert main(line) == 1
    silence, missing = capsys.readouterr().err.splitlines()
    assert "no Dask scheduler answers" in silence and "newsdesk[cluster]" in missing and not Path("out").exists()
