import json
from functools import partial

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QInputDialog, QLineEdit

from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.cli.main import main
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.variables import VARIABLES
from newsdesk.gui.shell.sidebar import ReviewProgress
from newsdesk.gui.state import jobs
from newsdesk.jobs.job import Done, Failed
from newsdesk.project.project import Project
from newsdesk.workflows.analysis.gathering import gather
from newsdesk.workflows.analysis.stored import analyze_stored
from tests.building import DESK, bulletin, write_tones
from tests.summary.bulletin import make_bulletin


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.store_settings(replace(project.settings, retrain=False))
    project.add(make_bulletin(tmp_path / "evening.wav"), "ann")
    return project


@pytest.fixture
def analyses(monkeypatch):
    """Gathers and draws waveforms in this process. An analysis waits here, by broadcast, for the test to end it."""
    waiting = {}

    class Pool:
        def __init__(self, _processes, hear, wait_for_saves, _idle):
            self._hear, self._wait_for_saves = hear, wait_for_saves

        def submit(self, job):
            if job.function is analyze_stored:
                waiting[job.arguments[1]] = partial(self._hear, job)
            elif job.function in (gather, compute_peaks):
                QTimer.singleShot(0, partial(self._run, job))

        def _run(self, job):
            self._wait_for_saves()
            self._hear(job, Done(job.function(*job.arguments)))

        cancel = promote = close = lambda *_: None

    monkeypatch.setattr(jobs, "Pool", Pool)
    return waiting


def cuts(summary):
    return [(cut.broadcast.id, round(cut.start, 3), round(cut.end, 3)) for cut in summary.cuts]


def test_a_digest_waits_for_its_recordings_and_says_what_it_lacks(
    project, analyses, open_window, qtbot, click, tmp_path
):
    for name, seconds in (("late", 24), ("night", 25)):
        project.add(Broadcast(name, audio=write_tones(tmp_path / f"{name}.wav", seconds)), "ann")
    window = open_window(project)
    session = window.session
    session.summaries.open_digest("Tonight", ["evening", "late", "night"], Length(150, "seconds"), play=True)
    view = window.views["listen"]

    def says(words):
        qtbot.waitUntil(lambda: not view.planner.busy and words in view.notices.lacking.message.text(), timeout=60_000)

    says("Waiting for the analysis of late, night. So far this digest holds 1 of its 3 broadcasts.")
    project.update_found("late", lambda found: found.with_turns(make_bulletin(tmp_path / "x.wav").turns[:2]))
    analyses["late"](Done(None))
    says("Waiting for the analysis of night. So far this digest holds 2 of its 3 broadcasts.")
    session.actions["listen.lock"].trigger()
    assert not session.playback.playing and not view.planner.is_locked

    analyses.pop("night")(Failed(NewsdeskError("the disk is full")))
    says("This digest holds 2 of its 3 broadcasts: night could not be analyzed (the disk is full).")
    assert session.playback.playing and "night" not in analyses
    qtbot.waitUntil(lambda: load_peaks(tmp_path / "late.wav") is not None)
    click(view.notices, "Analyze")
    says("Waiting for the analysis of night")


def test_a_saved_digest_from_making_to_export(project, analyses, open_window, qtbot, press, shown, tmp_path):
    project.add(bulletin(labelled=True), "ann")
    window = open_window(project)
    session = window.session
    session.summaries.open_digest("Tonight", ["evening", "monday"], Length(35, "seconds"))
    view, listed = window.views["listen"], window.sidebar.summaries

    def after(*keys):
        press(*keys)
        qtbot.waitUntil(lambda: not view.planner.busy, timeout=60_000)
        return cuts(view.planner.lineup.summary)

    def sentences():
        return {each.text for cut in view.planner.lineup.summary.cuts for each in cut.sentences}

    after()
    first = sentences()
    view.cut_panel.spares.setFocus()
    after("Return")
    pinned = sentences()
    view.setFocus()
    assert first - pinned and view.notices.displaced.message.text().startswith("Making room for your edit")
    after("B")
    assert sentences() >= first | pinned and not view.notices.displaced.isVisible()

    whole = after("K")
    locked = after("Home", "Del")
    assert locked == whole[1:] and after("+", "2") == locked
    assert {cut[0] for cut in locked} == {"evening", "monday"}
    press("N")
    field = shown(QInputDialog).findChild(QLineEdit)
    qtbot.keyClicks(field, "A & <b>")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    with qtbot.waitActive(window):
        window.activateWindow()
    assert after("Ctrl+Shift+D") == locked and listed.names == ["A & <b> (2)", "A & <b>"]
    press("Shift+Del")
    assert listed.names == ["A & <b>"] and view.planner.saved is None
    assert after("Ctrl+Z") == locked and len(listed.names) == 2
    press("Ctrl+Z", "Ctrl+Z")
    assert after("Ctrl+Z") == whole and listed.names == ["Tonight"] and after("Ctrl+Shift+Z") == locked

    # It stays while another broadcast is open in Annotate, and gives way to one that is chosen in Listen.
    press("Ctrl+1", "Ctrl+PgDown", "Ctrl+PgUp", "Ctrl+PgDown")
    assert session.editor.id == "monday" and after("Ctrl+2") == locked
    broadcasts = window.sidebar.list
    qtbot.mouseClick(
        broadcasts.viewport(), Qt.MouseButton.LeftButton, pos=broadcasts.visualRect(broadcasts.currentIndex()).center()
    )
    assert view.planner.saved is None and after("Ctrl+Shift+PgDown") == locked

    window.close()
    assert (
        main(["summarize", "--project", str(project.folder), "--saved", "tonight", "--cues", str(tmp_path / "c.json")])
        == 0
    )
    rows = json.loads((tmp_path / "c.json").read_text())["turns"]
    assert [(round(row["start"], 3), round(row["end"], 3)) for row in rows] == [cut[1:] for cut in locked]

    project.remove("monday")
    window = open_window(project)
    window.session.show_tab("listen")
    view = window.views["listen"]
    assert after() == [cut for cut in locked if cut[0] == "evening"]
    assert view.notices.lacking.message.text().endswith("1 of its 2 broadcasts: monday is no longer in the project.")


def test_a_labelled_broadcast_is_not_new_for_want_of_codes():
    variables = {**VARIABLES, DESK.name: DESK}
    assert ReviewProgress.of(bulletin(), variables).wording == "new"
    assert ReviewProgress.of(bulletin(labelled=True), variables).wording == "begun"
