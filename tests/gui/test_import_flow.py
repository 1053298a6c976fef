from PySide6.QtWidgets import QApplication

from newsdesk.core.errors import FileError
from newsdesk.gui.import_flow import add_files
from newsdesk.gui.import_preview import PreviewDialog
from newsdesk.gui.import_report import ReportDialog
from newsdesk.workflows.importing import ImportReport


def shown(qtbot, kind):
    qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), kind), timeout=60_000)
    dialog = QApplication.activeModalWidget()
    with qtbot.waitActive(dialog):
        dialog.activateWindow()
    return dialog


def test_clear_files_go_in_doubtful_ones_are_asked_about_and_bad_ones_reported(
    qtbot, project, open_window, press, tmp_path
):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "clear.csv").write_text("start,end,speaker\n0,1,Ann\n")
    (folder / "&lt;bad.srt").write_text("")
    for name in ("one", "two"):
        (folder / f"{name}.txt").write_text("0\t5\tFlood\n5\t9\tSport\n")
    (folder / "unwanted.csv").write_text("0,5,Ann,x\n5,9,Bob,y\n")
    window = open_window(project)
    add_files(window.session, [folder], window)

    dialog = shown(qtbot, PreviewDialog)
    assert project.broadcast_ids() == ["clear", "monday"]
    assert (dialog.confirm.text(), dialog.status.text()) == ("Import 2 files", "2 turns, 2 speakers")
    press("Tab", "Tab", "Down", "Down")
    qtbot.waitUntil(lambda: "'Flood' is not a role" in dialog.status.text(), timeout=20_000)
    assert not dialog.confirm.isEnabled()
    press("Down")
    qtbot.waitUntil(dialog.confirm.isEnabled, timeout=20_000)
    assert dialog.turns.topLevelItem(1).text(4) == "Sport"
    press("Return")

    assert shown(qtbot, PreviewDialog).confirm.text() == "Import"
    press("Escape")

    assert "&lt;bad.srt: the file is empty" in shown(qtbot, ReportDialog).details.toPlainText()
    press("Return")
    assert project.broadcast_ids() == ["clear", "monday", "one", "two"]
    assert window.session.desk.id == "one"
    assert [turn.topic for turn in window.session.turns] == ["Flood", "Sport"]


def test_a_long_report_opens_on_the_files_that_were_refused(qtbot, tmp_path):
    report = ImportReport(notes=["a repair"] * 60, faults=[FileError(tmp_path / "bad.srt", "the file is empty")])
    qtbot.addWidget(dialog := ReportDialog(report, None))
    with qtbot.waitExposed(dialog):
        dialog.show()
    bar = dialog.details.verticalScrollBar()
    assert bar.value() == 0 < bar.maximum()
