from PySide6.QtCore import Qt

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError
from newsdesk.jobs.job import Done, Failed, Progressed
from newsdesk.jobs.worker import Worker
from newsdesk.workflows.analysis.stored import lacking_analysis
from tests.building import write_tones


def test_many_are_queued_at_once_with_the_open_one_next(project, open_window, qtbot, press, tmp_path, monkeypatch):
    for seconds, name in enumerate("wxyz", 3):
        project.add(Broadcast(name, audio=write_tones(tmp_path / f"{name}.wav", seconds)), "ann")
    begun = {}

    def submit(worker, job):
        """In place of the child process, so that the test says when each analysis ends."""
        if job.function is lacking_analysis:
            worker._listen(job, Done(job.function(*job.arguments)))
        elif "partial" in job.relays:
            begun[job.arguments[1]] = lambda event: worker._listen(job, event)

    monkeypatch.setattr(Worker, "submit", submit)
    monkeypatch.setattr("newsdesk.gui.state.jobs._processes", lambda _: 1)
    window = open_window(project)
    session, sidebar, said = window.session, window.sidebar, []
    batch = sidebar.broadcasts.batch
    session.said.connect(said.append)
    sidebar.setFocus()
    press("Shift+Down", "Shift+Down")
    assert sidebar.selected == ["monday", "w", "x"]
    session.actions["analyze.selected"].trigger()
    qtbot.waitUntil(lambda: "Analyzing 2 broadcasts; 1 done already or without sound" in said)
    session.actions["analyze.all"].trigger()
    qtbot.waitUntil(lambda: len(window.background.analyses) == 4)
    begun["w"](Progressed("Finding turns", 0.4))
    qtbot.waitUntil(lambda: batch.stage("w") == "Analyzing, 40%")
    assert batch.stage("z") == "Waiting to be analyzed"

    session.open("z")
    begun["w"](Failed(NewsdeskError("it is damaged")))
    qtbot.waitUntil(lambda: not batch.stage("w"))
    assert list(begun) == ["w", "z"]
    assert "it is damaged" in sidebar.broadcasts.index(1).data(Qt.ItemDataRole.ToolTipRole)
    session.actions["analyze.stop"].trigger()
    assert not window.background.analyses and list(begun) == ["w", "z"]
