"""Codes, dates and outlets on their way into and out of the window."""

import pytest
from PySide6.QtWidgets import QApplication

from newsdesk.core.codebook import NEWS
from newsdesk.formats.registry import read_broadcasts
from newsdesk.gui.dialogs.details import DetailsDialog
from newsdesk.gui.dialogs.export import ExportDialog
from newsdesk.gui.dialogs.import_flow import add_files
from newsdesk.gui.dialogs.import_preview import PreviewDialog
from newsdesk.gui.dialogs.report import ReportDialog
from tests.building import bulletin


@pytest.fixture
def shown(shown, qtbot):
    """A dialog that opens at once gets the keyboard only when events are next handled."""

    def focused(kind):
        dialog = shown(kind)
        qtbot.waitUntil(lambda: dialog.isAncestorOf(QApplication.focusWidget()))
        return dialog

    return focused


@pytest.fixture
def says(qtbot):
    def waiting(window, words):
        return qtbot.waitSignal(window.session.said, check_params_cb=lambda line: words in line, timeout=60_000)

    return waiting


def test_export_is_one_dialog_and_asks_only_before_replacing_somebodys_file(
    project, open_window, press, shown, reply, says, qtbot, tmp_path
):
    def export(format=""):
        window.session.actions["export"].trigger()
        shown(ExportDialog)
        press("Return", text=format)

    window, folder = open_window(project), tmp_path / "project labels"
    press("S")
    with says(window, "Exported 1"):
        export()
    assert read_broadcasts(folder / "monday.json")[0].turns[0].summary is True
    for format in ("ELAN", ""):
        with says(window, "Exported 1"):
            export(format)
    (target := folder / "monday.eaf").write_text("mine")
    export()
    question = reply()
    assert "monday.eaf" in question and "--overwrite" not in question
    qtbot.waitUntil(lambda: not window.session.jobs.tasks, timeout=60_000)
    assert target.read_text() == "mine"
    export()
    with says(window, "Exported 1"):
        reply("Replace")
    assert read_broadcasts(target)[0].turns[0].summary is True


def test_blind_mode_exports_only_ones_own_labels(project, open_window, press, shown):
    project.add(bulletin(labelled=True), "bob")
    open_window(project, jobs=False)
    press("Ctrl+B", "Ctrl+E")
    dialog = shown(ExportDialog)
    assert (dialog.whose.count(), dialog.whose.currentData()) == (1, "ann")
    press("Escape")


def test_import_offers_a_variable_for_an_unknown_column(project, open_window, press, shown, qtbot, tmp_path):
    project.set_codebook(NEWS)
    rows = "start,end,speaker,text,Section,mood,score\n0,5,Ann,Good evening,WAR,calm,0.9\n5,9,Bob,It rose,odd,sad,0.7\n"
    (path := tmp_path / "friday.csv").write_text(rows)
    window = open_window(project)
    add_files(window.session, [path], window)
    dialog = shown(PreviewDialog)
    qtbot.waitUntil(lambda: dialog.turns.items[0].codes == {"section": "war", "mood": "calm"}, timeout=20_000)
    press("Return")
    report = shown(ReportDialog).details.toPlainText()
    assert "added the variable mood" in report and "“odd” to the values of section" in report
    press("Return")
    qtbot.waitUntil(lambda: window.session.editor.id == "friday")
    assert window.session.turns[1].codes == {"section": "odd", "mood": "sad"}


def test_the_date_and_outlet_are_edited_and_undone(project, open_window, press, shown, says, qtbot):
    def details():
        return [(project.base(name).date, project.base(name).outlet) for name in ("monday", "monday 2", "other")]

    for name in ("monday 2", "other"):
        project.add(bulletin(name, date="2026-03-09"), "ann")
    window = open_window(project)
    press("Ctrl+I")
    dialog = shown(DetailsDialog)
    press("Return", text="3/4/2026")
    assert dialog.error.text().startswith("Write the date")
    press("Ctrl+A")
    press("Tab", text="2 March 2026")
    press("Tab", "Space", text="Radio 4")
    with says(window, "in 2 broadcasts"):
        press("Return")
    assert details() == [("2026-03-02", "Radio 4"), ("2026-03-09", "Radio 4"), ("2026-03-09", "")]
    qtbot.waitUntil(lambda: window.session.editor.broadcast.outlet == "Radio 4" and not window.session.history.is_busy)
    with says(window, "Undid"):
        window.session.undo()
    assert details() == [(None, ""), ("2026-03-09", ""), ("2026-03-09", "")]
